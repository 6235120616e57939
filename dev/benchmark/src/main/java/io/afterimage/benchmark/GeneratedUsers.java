package io.afterimage.benchmark;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.afterimage.scenarios.TestApiClient;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Made-up users by number. The first {@link #LIVING} have rows, and later ones get erased. */
final class GeneratedUsers {
  static final int LIVING = 1000;

  private static final int BATCH = 1000;

  private GeneratedUsers() {}

  static String email(int person) {
    return "user." + person + "@example.org";
  }

  static String phone(int person) {
    return "+86" + (13_800_000_000L + person);
  }

  static String nickname(int person) {
    return "otter_" + Integer.toString(person, 36);
  }

  /** The statements that create and fill the subjects' table. */
  static String[] table() {
    return new String[] {
      "CREATE TABLE users (id bigint PRIMARY KEY, email varchar(80), phone varchar(20), nickname varchar(40))",
      IntStream.rangeClosed(1, LIVING)
          .mapToObj(
              person ->
                  "(%d,'%s','%s','%s')"
                      .formatted(person, email(person), phone(person), nickname(person)))
          .collect(joining(",", "INSERT INTO users VALUES ", ""))
    };
  }

  /** Imports past erasures of {@code count} people, numbered from {@code first}. */
  static void erase(TestApiClient api, int first, int count) {
    for (int start = first; start < first + count; start += BATCH) {
      String body =
          IntStream.range(start, Math.min(start + BATCH, first + count))
              .mapToObj(
                  person ->
                      """
              {"key": "%d", "identifiers": {"email": ["%s"], "phone": ["%s"], "nickname": ["%s"]}}"""
                          .formatted(person, email(person), phone(person), nickname(person)))
              .collect(joining(",", "{\"subject\": \"user\", \"people\": [", "]}"));
      JsonNode reply = api.post("/api/v1/erasures/import", body).json();
      if (!reply.path("refused").isEmpty()) {
        throw new IllegalStateException("The import refused people: " + reply);
      }
    }
  }

  /** The same people as {@link #erase} takes, as the lines of a CSV file. */
  static Iterable<String> csv(int first, int count) {
    return () ->
        Stream.concat(
                Stream.of("key,email,phone,nickname"),
                IntStream.range(first, first + count)
                    .mapToObj(
                        person ->
                            String.join(
                                ",", "" + person, email(person), phone(person), nickname(person))))
            .iterator();
  }

  /** Waits until every erasure has its verdict, which may be {@code inconclusive}. */
  static void awaitVerdicts(TestApiClient api) {
    Testbed.longWait()
        .alias("every erasure to be verified")
        .until(
            () ->
                api.get("/api/v1/erasures?limit=1&state=processing")
                        .json()
                        .required("items")
                        .isEmpty()
                    && api.get("/api/v1/sweep").json().required("waiting").asInt() == 0);
  }
}
