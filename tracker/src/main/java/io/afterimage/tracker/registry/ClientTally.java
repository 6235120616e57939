package io.afterimage.tracker.registry;

import com.google.common.base.Strings;
import com.google.common.collect.Iterables;
import com.google.common.collect.Ordering;
import io.afterimage.rules.Client;
import io.afterimage.rules.ClientLabel;
import io.afterimage.rules.ClientList;
import io.afterimage.tracker.change.WriteGroup;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One client's share of a writer's writes to a table.
 *
 * @param name its label; null for the writes whose client was not seen
 * @param addresses the latest few, oldest first
 */
record ClientTally(@Nullable String name, List<String> addresses, long writes, Instant lastSeen) {
  static final int MOST_CLIENTS = 10;
  private static final int MOST_ADDRESSES = 5;

  /** Interactive tools stay longest, so that no flood of other names pushes them out. */
  private static final Comparator<ClientTally> FIRST_TO_GO =
      Comparator.comparing((ClientTally tally) -> new Client(tally.name, null).interactive())
          .thenComparing(ClientTally::lastSeen);

  static List<ClientTally> of(List<WriteGroup> groups) {
    Map<Client, ClientTally> byClient = new LinkedHashMap<>();
    for (WriteGroup group : groups) {
      Client client = group.last().origin().client();
      ClientTally earlier = byClient.get(client);
      String label =
          earlier != null
              ? earlier.name
              : client.name() == null ? null : ClientLabel.of(client.name());
      List<String> address = Stream.ofNullable(client.address()).toList();
      byClient.merge(
          client,
          new ClientTally(label, address, group.count(), group.last().time()),
          ClientTally::plus);
    }
    return sum(List.copyOf(byClient.values()), List.of());
  }

  /** One for each name, and no more than {@link #MOST_CLIENTS}. */
  static List<ClientTally> sum(List<ClientTally> some, List<ClientTally> more) {
    Map<String, ClientTally> byName = new TreeMap<>();
    for (ClientTally tally : Iterables.concat(some, more)) {
      byName.merge(Strings.nullToEmpty(tally.name), tally, ClientTally::plus);
    }
    if (byName.size() > MOST_CLIENTS) {
      byName
          .values()
          .retainAll(Ordering.from(FIRST_TO_GO).greatestOf(byName.values(), MOST_CLIENTS));
    }
    return List.copyOf(byName.values());
  }

  private ClientTally plus(ClientTally other) {
    if (other.lastSeen.isBefore(lastSeen)) {
      return other.plus(this);
    }
    List<String> all = new ArrayList<>(addresses);
    all.removeAll(other.addresses);
    all.addAll(other.addresses);
    List<String> latest = all.subList(Math.max(0, all.size() - MOST_ADDRESSES), all.size());
    return new ClientTally(name, List.copyOf(latest), writes + other.writes, other.lastSeen);
  }

  /** Whether the list excludes it, at any of its addresses. */
  boolean isExcludedBy(ClientList list) {
    return atEachAddress().anyMatch(list::excludes);
  }

  /** Whether the list needs a name or an address that was not seen. */
  boolean escapes(ClientList list) {
    return !list.isEmpty()
        && atEachAddress().map(list::verdictOn).anyMatch(ClientList.ClientDecision.UNKNOWN::equals);
  }

  private Stream<Client> atEachAddress() {
    return addresses.isEmpty()
        ? Stream.of(new Client(name, null))
        : addresses.stream().map(address -> new Client(name, address));
  }
}
