package io.afterimage.tracker.login;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.afterimage.core.state.StateDatabase;
import io.afterimage.core.state.Transaction;
import java.util.Map;

/**
 * Decides which logins are recorded under their own names: the first twenty of each family, and
 * 2,000 in all. So neither the registry nor the findings grow with each lease.
 */
final class NamedLogins {
  static final int PER_FAMILY = 20;
  private static final int IN_ALL = 2000;

  record NamedLogin(String family, String login) {}

  private final StateDatabase state;

  /** What the state held when it was last read. Rows are never deleted. */
  private final SetMultimap<String, String> byFamily = HashMultimap.create();

  NamedLogins(StateDatabase state) {
    this.state = state;
  }

  /** Names as many of these logins, given with their families, as there is room for. */
  synchronized void admit(Map<String, String> families) {
    if (families.entrySet().stream()
        .anyMatch(one -> admits(byFamily, one.getValue(), one.getKey()))) {
      byFamily.putAll(state.write(transaction -> store(transaction, families)));
    }
  }

  private static SetMultimap<String, String> store(
      Transaction transaction, Map<String, String> families) {
    SetMultimap<String, String> stored = HashMultimap.create();
    transaction
        .sql()
        .select("SELECT family, login FROM named_login")
        .mapTo(NamedLogin.class)
        .forEach(row -> stored.put(row.family(), row.login()));
    families.forEach(
        (login, family) -> {
          if (admits(stored, family, login)) {
            transaction.execute(
                "INSERT INTO named_login (family, login) VALUES (?, ?)", family, login);
            stored.put(family, login);
          }
        });
    return stored;
  }

  private static boolean admits(SetMultimap<String, String> named, String family, String login) {
    return !named.containsEntry(family, login)
        && named.get(family).size() < PER_FAMILY
        && named.size() < IN_ALL;
  }

  synchronized boolean isNamed(String login, String family) {
    return byFamily.containsEntry(family, login);
  }

  synchronized boolean knows(String family) {
    return byFamily.containsKey(family);
  }
}
