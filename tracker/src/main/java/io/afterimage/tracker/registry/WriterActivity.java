package io.afterimage.tracker.registry;

import io.afterimage.tracker.change.Evidence;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one writer has done to one table.
 *
 * @param writer null for all the writes that nobody can be named for
 * @param candidates who those may have been
 * @param logins after twenty that are alike, a pattern stands for the rest
 * @param clients the ten that wrote last
 * @param evidence the best that any of the writes had
 * @param registered whether the ownership file now allows everything counted here
 * @param owner the owner of the table's dataset
 * @param hourly writes in each of the last 24 hours, oldest first
 * @param daily writes on each of the last 30 days, in UTC, oldest first
 */
public record WriterActivity(
    String table,
    @Nullable String writer,
    List<String> candidates,
    List<String> logins,
    List<ClientActivity> clients,
    Evidence evidence,
    boolean registered,
    @Nullable String dataset,
    @Nullable String owner,
    long inserts,
    long updates,
    long deletes,
    long truncates,
    Instant firstSeen,
    Instant lastSeen,
    List<ColumnActivity> columns,
    List<Long> hourly,
    List<Long> daily) {

  /**
   * One client's share.
   *
   * @param name what it claims to be, cut down to the program; null if it was not seen
   * @param addresses the latest five
   * @param registered false if the writer's {@code clients} exclude it
   * @param checked false if the writer has {@code clients}, and too little was seen to compare
   */
  public record ClientActivity(
      @Nullable String name,
      List<String> addresses,
      long writes,
      boolean registered,
      boolean checked,
      Instant lastSeen) {}

  /** One column's share. */
  public record ColumnActivity(String name, long writes, boolean registered, Instant lastSeen) {}
}
