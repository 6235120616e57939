package io.afterimage.detector.format;

import io.afterimage.detector.store.EntryField;
import io.afterimage.tracker.change.Row;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Values that are searched together, such as a row or a stretch of text. Never stored, never
 * printed. Neighbours may overlap, so two records can have the same position.
 */
public final class FileRecord implements FileItem {
  private final FilePosition position;
  private final List<EntryField> fields;
  private final @Nullable Supplier<List<FileRecord>> lines;
  private final boolean paths;

  FileRecord(FilePosition position, List<EntryField> fields) {
    this(position, fields, null, false);
  }

  FileRecord(FilePosition position, List<EntryField> fields, Supplier<List<FileRecord>> lines) {
    this(position, fields, lines, false);
  }

  private FileRecord(
      FilePosition position,
      List<EntryField> fields,
      @Nullable Supplier<List<FileRecord>> lines,
      boolean paths) {
    this.position = position;
    this.fields = fields;
    this.lines = lines;
    this.paths = paths;
  }

  /** The path of a file, and where it points if it is a link, each as a field of this name. */
  public static FileRecord ofPaths(FilePosition position, String field, List<String> paths) {
    List<EntryField> fields =
        paths.stream()
            .filter(path -> !path.isEmpty())
            .map(path -> new EntryField(field, path))
            .toList();
    return new FileRecord(position, fields, null, true);
  }

  /** About how much text and binary data it holds. */
  public long bytes() {
    long bytes = 0;
    for (EntryField field : fields) {
      bytes += Row.bytesOf(field.value());
    }
    return bytes;
  }

  /** Whether it is several lines of text. */
  public boolean hasLines() {
    return lines != null;
  }

  /** Whether its fields are the paths of files. */
  public boolean holdsPaths() {
    return paths;
  }

  @Override
  public FilePosition position() {
    return position;
  }

  public List<EntryField> fields() {
    return fields;
  }

  /**
   * Text is searched many lines at a time. If somebody is found in it, search these for the exact
   * line. Whoever is in none of them is spread over several, and belongs to this record's position.
   *
   * @return empty unless this record is several lines of text
   */
  public List<FileRecord> lines() {
    return lines == null ? List.of() : lines.get();
  }
}
