package io.afterimage.tracker.ownership;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.afterimage.core.state.Transaction;
import io.afterimage.rules.Client;
import io.afterimage.rules.ClientList;
import io.afterimage.rules.Dataset;
import io.afterimage.rules.Ownership;
import io.afterimage.rules.Service;
import io.afterimage.rules.WriterIdentity;
import io.afterimage.tracker.change.Change;
import io.afterimage.tracker.change.Evidence;
import io.afterimage.tracker.change.Origin;
import io.afterimage.tracker.finding.FindingKind;
import io.afterimage.tracker.finding.Severity;
import io.afterimage.tracker.finding.Sighting;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Notices a write that a service may make, but that another program made with its login. */
final class ClientCheck {
  private static final String CLOSED =
      "The connection had closed, and the client was recognised by its first statement. That fails while other programs connect, so it may have made more writes than are counted here.";
  private static final String POOLED =
      "Behind a pooler, a client that gives no name can get that of the one before it.";

  /** The keys of {@code program_login} that are known to be there. */
  private final Cache<String, Boolean> usedByPrograms =
      Caffeine.newBuilder().maximumSize(10_000).executor(Runnable::run).build();

  /**
   * Critical if every service that may have written excludes the client. Else a warning for an
   * interactive tool that none of them lists, unless one is a migrator.
   */
  static Optional<Severity> severityOf(Client client, WriterIdentity writer, Ownership ownership) {
    List<Service> services =
        writer.suspects().stream().map(ownership.services()::get).filter(Objects::nonNull).toList();
    if (services.isEmpty() || services.size() < writer.suspects().size()) {
      return Optional.empty();
    }
    List<ClientList.ClientDecision> verdicts =
        services.stream().map(service -> service.clients().verdictOn(client)).toList();
    if (verdicts.stream().allMatch(ClientList.ClientDecision.UNLISTED::equals)) {
      return Optional.of(Severity.CRITICAL);
    }
    return client.interactive()
            && !verdicts.contains(ClientList.ClientDecision.LISTED)
            && services.stream().noneMatch(Service::migrator)
        ? Optional.of(Severity.WARNING)
        : Optional.empty();
  }

  /**
   * The same, but a tool is no surprise on a login that no program has used, which is a person's.
   * It must see every origin, to learn which those are.
   */
  Optional<Severity> judge(
      Transaction transaction, Origin origin, WriterIdentity writer, Ownership ownership) {
    Client client = origin.client();
    Optional<Severity> severity = severityOf(client, writer, ownership);
    if (origin.logins().size() != 1 || client.name() == null) {
      return severity;
    }
    String key = keyOf(origin, writer, ownership);
    if (!client.interactive()) {
      if (!isUsedByProgram(transaction, key)) {
        transaction.execute("INSERT INTO program_login (login) VALUES (?)", key);
      }
      return severity;
    }
    return severity.filter(
        level -> level == Severity.CRITICAL || isUsedByProgram(transaction, key));
  }

  /** A service's leases count as one login, since each is new. */
  private static String keyOf(Origin origin, WriterIdentity writer, Ownership ownership) {
    String login = origin.logins().get(0);
    return writer.suspects().stream()
        .map(ownership.services()::get)
        .filter(service -> service != null && !service.logins().contains(login))
        .map(service -> "(leases of " + requireNonNull(service).name() + ")")
        .findFirst()
        .orElse(origin.accountOf(login).recordedAs());
  }

  private boolean isUsedByProgram(Transaction transaction, String key) {
    if (usedByPrograms.getIfPresent(key) != null) {
      return true;
    }
    String query = "SELECT login FROM program_login WHERE login = ?";
    boolean used = transaction.sql().select(query, key).mapTo(String.class).findOne().isPresent();
    if (used) {
      transaction.afterCommit(() -> usedByPrograms.put(key, true));
    }
    return used;
  }

  /**
   * Each interactive tool has a finding of its own, and all other clients share one, since their
   * names are without number.
   */
  static Sighting sighting(
      Change change, WriterIdentity writer, Severity severity, Dataset dataset) {
    Client client = requireNonNull(change.origin().client().labelled());
    String table = change.table().toString();
    String service = String.join(" or ", writer.suspects());
    String about = service + "\0" + (client.interactive() ? client.name() : "");
    String what =
        "%s wrote %s, with the login of %s"
            .formatted(client.describe(), OwnerChanges.owned(table, dataset.owner()), service);
    return new Sighting(FindingKind.UNREGISTERED_WRITER, table, about)
        .unexpectedClient()
        .severity(severity)
        .detail("The login is proven. A client only claims its name, so that is not.")
        .detail(change.origin().evidence() == Evidence.ACCOUNTING ? CLOSED : POOLED)
        .says(
            what
                + (severity == Severity.CRITICAL
                    ? ", and is not among its clients."
                    : ", and is an interactive tool."),
            "Find out who has the password of %s, and change it; or list the client under the clients of that service."
                .formatted(service));
  }
}
