package io.afterimage.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import io.afterimage.testservers.Engine;
import io.afterimage.testservers.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** A privacy officer's day in a real browser, over MySQL, a cache and a service that polls. */
@Tag("long")
class PrivacyOfficerTest {
  private static final String EMAIL = "odile.planted@example.org";

  @AutoClose private final RedisServer cache = new RedisServer();
  @AutoClose private final Browser browser = new Browser();
  @AutoClose private TestInstallation site;

  @Test
  void goesFromARequestByEmailToItsReport(@TempDir Path folder) throws IOException {
    startEmpty(folder);

    isStoppedAtAMistypedKey();
    choosesAmongTwoAccountsAndPlacesAHold();
    opensTheErasureAndReleasesTheHold();
    findsItAgainAndDismissesWhatIsLeft();
    readsTheReportAndCancels();
    importsAList(folder);
    readsTheFiguresAndTheOpenQuestions();

    assertThat(browser.complaints()).isEmpty();
    assertThat(site.cli("erasures", "history", "--json").out())
        .contains("previewed", "searched", "a lawsuit", "it is settled", "a test record")
        .doesNotContain("planted");
    assertThat(site.cli("erasures", "--state", "cancelled").out()).contains("er-1");
    assertThat(site.cli("holds").out()).doesNotContain("lawsuit");
  }

  private void startEmpty(Path folder) {
    site = new TestInstallation(folder, Engine.MYSQL);
    site.database.execute(
        "ALTER TABLE users ADD email varchar(80), ADD phone varchar(30)",
        "CREATE TABLE posts (id int PRIMARY KEY, user_id int, poster int)",
        "INSERT INTO users VALUES (71, 'a', '%s', '+44 7911 102137'), (72, 'b', '%<s', NULL), (73, 'c', NULL, NULL)"
            .formatted(EMAIL),
        "INSERT INTO posts VALUES (1, 71, 73), (2, 71, 72), (3, 72, 73)");
    cache.run("SET sms:last +447911102137");
    site.configure("stores: {cache: {url: '%s'}}".formatted(cache.url()));
    site.write(
        "ownership.yml",
        """
        services: {identity: {logins: [%s], erase_via: poll, stores: [cache]}}
        datasets: {all: {owner: identity, mode: observe, tables: [$.*]}}
        subjects:
          user: {table: $.users, key: id, identifiers: {email: email, phone: phone}, references: [$.posts.user_id]}
        """
            .formatted(site.owner.name())
            .replace("$", "accounts." + site.database.name()));
    site.start();
    browser.start(site.daemon.uri() + "/#token=" + TestInstallation.ADMIN);
    browser.sees("h1", "Overview");
    press("Erasures", "Nobody has been erased yet");
  }

  private void isStoppedAtAMistypedKey() {
    press("New request", "Who is it about?");
    browser.find("[name=email]").sendKeys(EMAIL);
    browser.find("[name=key]").sendKeys("73", Keys.ENTER);
    browser.sees("main", "fits user 71, 72, but the key is 73");
    assertThat(browser.find("main").getText()).doesNotContain("Open erasure");
    press("Erasures", "Nobody has been erased yet");
  }

  private void choosesAmongTwoAccountsAndPlacesAHold() {
    lookUp();
    assertThat(browser.find("fieldset").getText()).doesNotContain("legal hold");
    press("Place legal hold", "Last day");
    browser.type("a lawsuit", Keys.ENTER);
    browser.sees("#toast", "The hold is placed.");
    press("Erasures", "Nobody has been erased yet");
    press("Legal holds", "user 71", "a lawsuit");
    press("Erasures", "Nobody has been erased yet");
  }

  private void lookUp() {
    press("New request", "Who is it about?");
    browser.find("[name=email]").sendKeys(EMAIL, Keys.ENTER);
    browser.sees("main", "Choose whose request this is", "user 71", "user 72");
    assertThat(browser.find("main").getText()).doesNotContain("Open erasure");
    browser.find("[type=radio]").sendKeys(Keys.SPACE);
    browser.sees("tbody", "posts\n2 rows, by user_id", "A task for identity");
    assertThat(browser.driver.getCurrentUrl()).doesNotContain("planted");
  }

  private void opensTheErasureAndReleasesTheHold() {
    lookUp();
    browser.sees("fieldset", "It is under a legal hold");
    press("Open erasure", "Erase user 71", "delete at once");
    browser.type("ticket 12", Keys.ENTER);
    browser.sees("main", "Erasure of user 71", "On legal hold, until platform releases it.");
    press("Erasures", "On legal hold");
    press("Stuck", "Nearest deadline first", "user 71");
    press("user 71", "Timeline");
    assertThat(site.cli("tasks", "--service", "identity").out()).doesNotContain("er-1");

    press("Release hold", "services may then delete");
    browser.type("it is settled", Keys.ENTER);
    browser.sees("main", "Waiting for identity to delete.", "released by platform\nit is settled");
    site.cli("tasks", "pause", "--reason", "a migration").orThrow();
    browser.sees("main", "Tasks are paused, so nobody is deleting.");
    assertThat(browser.find("main").getText()).doesNotContain("Replay");
    assertThat(site.cli("tasks", "replay", "identity").err()).contains("Tasks are paused");
    site.cli("tasks", "resume", "--reason", "it is over").orThrow();
    assertThat(site.cli("tasks", "--service", "identity").out()).contains("er-1");
    site.database.execute(
        "DELETE FROM posts WHERE user_id = 71", "DELETE FROM users WHERE id = 71");
    site.cli("tasks", "done", "identity", "er-1").orThrow();
  }

  private void findsItAgainAndDismissesWhatIsLeft() {
    press("Erasures", "Still in 1 place. Waiting for identity to remove it.");
    browser.type("/", "nobody@example.org", Keys.ENTER);
    browser.sees("main", "No erasure fits");
    browser.find("[name=text]").clear();
    browser.find("[name=text]").sendKeys("+44 (7911) 102-137", Keys.ENTER);
    browser.sees("tbody", "user 71");
    press("user 71", "Still there", "Owned by identity");
    press("cache still holds", "Evidence");
    press("Dismiss", "Reason", "the report says that it was dismissed");
    browser.find("dialog [name=reason]").sendKeys("a test record", Keys.ENTER);
    browser.sees("main", "a test record");
    press("Erasures", "dismissed by hand");
    press("user 71", "Found, and dismissed", "dismissed by platform");
    assertThat(browser.find("main").getText()).doesNotContain("Gone from", "Still there");
  }

  private void readsTheReportAndCancels() {
    press("Cancel erasure", "no longer notice if they are written back");
    browser.type("asked by the court", Keys.ENTER);
    browser.sees("main", "Cancelled. Nothing is looked for.", "Public key for reports");
    press("Report", "cancelled after it was done", "identity was reported done", ", on request");
    browser.sees("body", ".posts");
    assertThat(browser.find("body").getText()).doesNotContain("task_done", "planted");
    browser.driver.navigate().back();
    browser.sees("main", "Timeline");
  }

  private void importsAList(Path folder) throws IOException {
    Path list = Files.writeString(folder.resolve("old.csv"), "Key;E-mail\n5;old@example.org\nx;\n");
    press("Erasures", "Newest first");
    press("Import", "The list");
    browser.find("[type=file]").sendKeys(list.toString());
    press("Check the file", "1 person can be imported.", "Line 3: key must be a whole number");
    press("Import 1 person", "1 erasure was opened.");
    press("Follow the search", "user 5");
  }

  private void readsTheFiguresAndTheOpenQuestions() {
    press("Monthly figures", " 1 1 0 0 0", "Download as CSV");
    press("Erasures", "Newest first");
    press("Open questions", "posts.poster", "Can hold up an erasure");
  }

  /** Reaches a link or button by keyboard, and waits for what it should show. */
  private void press(String label, String... shown) {
    browser.sees("body", label);
    browser.tabToAndPress(label);
    browser.sees("body", shown);
  }
}
