package io.afterimage.detector.file;

import io.afterimage.core.Problem;
import io.afterimage.core.job.JobContext;
import io.afterimage.detector.format.FileBytes;
import io.afterimage.detector.format.FileItem;
import io.afterimage.detector.format.FilePosition;
import io.afterimage.detector.format.FileRecord;
import io.afterimage.detector.format.FileRecords;
import io.afterimage.detector.format.UnreadContent;
import io.afterimage.detector.inspect.ParallelSearch;
import io.afterimage.detector.store.StoredFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Searches the name and the content of one file. */
final class FileSearch {
  /** The field that a file's path is searched as. */
  static final String PATH = "path";

  static final FilePosition NAME = new FilePosition(List.of(), "its name");

  private final StoredFile file;
  private final String path;
  private final RecordSearch search;
  private final FilePlaces places;
  private final JobContext context;
  private final FileMatchTally holdings = new FileMatchTally();
  private boolean weighed;
  private @Nullable UnreadContent firstUnread;
  private long unreadParts;
  private boolean images;
  private boolean opened;
  private @Nullable IOException failure;

  /** {@code path} is the file's whole path. */
  FileSearch(
      StoredFile file, String path, RecordSearch search, FilePlaces places, JobContext context) {
    this.file = file;
    this.path = path;
    this.search = search;
    this.places = places;
    this.context = context;
  }

  /** Masking a path is slow, so {@code nameIfUnread} says whether anybody would see it. */
  FileResult run(boolean nameIfUnread) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    String own = file.path().isEmpty() ? name : file.path();
    ParallelSearch<FileRecord, RecordSearch.Outcome> searched =
        new ParallelSearch<>(bundle -> search.search(own, bundle), this::add);
    searched.add(FileRecord.ofPaths(NAME, PATH, List.of(own)), own.length());
    StoredFile.Content content = file.content();
    if (content != null) {
      try (StoredFile.Bytes bytes = content.open();
          FileRecords records = FileRecords.open(name, adapt(bytes))) {
        opened = true;
        for (FileItem item = records.next(); item != null; item = records.next()) {
          context.checkStopped();
          if (item instanceof FileRecord record) {
            searched.add(record, record.bytes());
          } else if (item instanceof UnreadContent part) {
            searched.flush();
            noteUnread(part);
          }
        }
      } catch (IOException e) {
        context.checkStopped();
        failure = e;
      }
    }
    searched.flush();
    if (holdings.isOverfull()) {
      noteUnread(
          new UnreadContent(
              new FilePosition(List.of(), ""),
              "it holds more than " + FileMatchTally.MOST + " erased people"));
    }
    if (!weighed && firstUnread == null && failure == null) {
      return images ? FileResult.ONLY_IMAGES : FileResult.NOTHING;
    }
    if (!nameIfUnread && !weighed && !moved()) {
      return FileResult.unnamed(images);
    }
    Set<Long> words = places.wordsOf(holdings.matches());
    String place = places.placeOf(path, words);
    return new FileResult(
        place, holdings.toList(position -> show(position, words)), whyUnread(place, words), images);
  }

  /** Whether the file could not be got at, which may be different the next time. */
  boolean failed() {
    return failure != null;
  }

  boolean moved() {
    return failure instanceof StoredFile.Moved;
  }

  private void add(RecordSearch.Outcome outcome) {
    weighed |= outcome.weighed();
    for (RecordSearch.Found found : outcome.found()) {
      found.matches().forEach(match -> holdings.add(found.position(), match));
      if (found.unopened()) {
        noteUnread(
            new UnreadContent(
                found.position(),
                "a value is too large or too deeply encoded, or is a document that does not open"));
      }
    }
  }

  private void noteUnread(UnreadContent part) {
    if (part.isImage()) {
      images = true;
    } else if (unreadParts++ == 0) {
      firstUnread = part;
    }
  }

  private @Nullable String whyUnread(String place, Set<Long> words) {
    String where = file.version();
    String reason;
    if (failure instanceof StoredFile.Refused) {
      reason = String.valueOf(failure.getMessage());
    } else if (moved()) {
      return null;
    } else if (failure != null) {
      reason = "reading it failed (" + Problem.describe(failure) + ")";
    } else if (firstUnread != null) {
      reason = firstUnread.reason();
      where = show(firstUnread.position(), words);
    } else {
      return null;
    }
    return "%s%s was not %s, because %s.%s Mend that, or list it under the store's ignore."
        .formatted(
            place,
            where.isEmpty() ? "" : " (" + where + ")",
            opened ? "fully read" : "read",
            reason,
            unreadParts > 1 ? " Nor were other parts of it." : "");
  }

  private String show(FilePosition position, Set<Long> words) {
    String inFile =
        new FilePosition(
                position.innerPath().stream().map(inner -> places.show(inner, words)).toList(),
                position.within())
            .describe();
    return file.version().isEmpty() || inFile.isEmpty()
        ? file.version() + inFile
        : file.version() + ", " + inFile;
  }

  private static FileBytes adapt(StoredFile.Bytes bytes) {
    return new FileBytes() {
      @Override
      public long size() {
        return bytes.size();
      }

      @Override
      public InputStream open(long from, long to) throws IOException {
        return bytes.range(from, to);
      }
    };
  }
}
