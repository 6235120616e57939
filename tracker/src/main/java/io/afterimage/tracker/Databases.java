package io.afterimage.tracker;

import com.google.common.base.Ascii;
import io.afterimage.core.DatabaseUrl;
import io.afterimage.core.Problem;
import io.afterimage.core.state.Keyring;
import io.afterimage.core.state.Transaction;
import io.afterimage.core.state.postgres.PostgresEndpoint;
import io.afterimage.tracker.capture.kafka.KafkaReadableDatabase;
import io.afterimage.tracker.mysql.MySqlDatabase;
import io.afterimage.tracker.postgres.PostgresDatabase;
import io.afterimage.tracker.source.Database;
import io.afterimage.tracker.source.KindSetting;
import io.afterimage.tracker.source.SourceConfig;
import java.util.List;
import java.util.function.Function;

/** The kinds of database that can be watched. Nothing else lists them. */
public final class Databases {
  private record Kind(
      DatabaseUrl.Form urlForm,
      List<KindSetting<?>> settings,
      String passwordVariable,
      Function<DatabaseUrl, List<String>> adminClient,
      Function<SourceConfig, KafkaReadableDatabase> factory) {}

  private static final List<Kind> KINDS =
      List.of(
          new Kind(
              PostgresEndpoint.URL_FORM,
              List.of(PostgresDatabase.ALLOW_UNBOUNDED_WAL),
              "PGPASSWORD",
              PostgresDatabase::adminClient,
              PostgresDatabase::new),
          new Kind(
              MySqlDatabase.URL_FORM,
              List.of(MySqlDatabase.STAMP),
              "MYSQL_PWD",
              MySqlDatabase::adminClient,
              MySqlDatabase::new));

  private Databases() {}

  /** Throws a {@link Problem} that does not quote the text, since it may hold a password. */
  public static DatabaseUrl parseUrl(String text) {
    return DatabaseUrl.parse(text, KINDS.stream().map(Kind::urlForm).toList());
  }

  /** Whether the text begins as the URL of one of these kinds does. */
  public static boolean isUrl(String text) {
    return KINDS.stream()
        .flatMap(kind -> kind.urlForm().schemes().stream())
        .anyMatch(scheme -> Ascii.toLowerCase(text).startsWith(scheme + "://"));
  }

  /** The environment variable from which the database's own client takes a password. */
  public static String passwordVariable(DatabaseUrl url) {
    return kindOf(url).passwordVariable();
  }

  /** The settings of a source that only one kind of database takes, for all kinds. */
  public static List<KindSetting<?>> kindSettings() {
    return KINDS.stream().flatMap(kind -> kind.settings().stream()).toList();
  }

  public static boolean takes(DatabaseUrl url, KindSetting<?> setting) {
    return kindOf(url).settings().contains(setting);
  }

  /** Connects to nothing. */
  public static KafkaReadableDatabase of(SourceConfig config) {
    return kindOf(config.url()).factory().apply(config);
  }

  /** The words of the command that an administrator pipes {@link Database#setupSql} into. */
  public static List<String> adminClient(DatabaseUrl url) {
    return kindOf(url).adminClient().apply(url);
  }

  /** The steps of an upgrade that need the secret, and so cannot be a migration. */
  static void upgradeState(Transaction transaction, Keyring keyring) {
    MySqlDatabase.upgradeState(transaction, keyring);
  }

  private static Kind kindOf(DatabaseUrl url) {
    return KINDS.stream().filter(kind -> url.hasForm(kind.urlForm())).findFirst().orElseThrow();
  }
}
