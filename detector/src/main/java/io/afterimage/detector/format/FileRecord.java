package io.afterimage.detector.format;

import io.afterimage.detector.store.EntryField;
import java.util.List;
import java.util.function.Supplier;

/**
 * Values that are searched together, such as a row or a stretch of text. Never stored, never
 * printed. Neighbours may overlap, so two records can have the same position.
 */
public final class FileRecord implements FileItem {
  private final FilePosition position;
  private final List<EntryField> fields;
  private final Supplier<List<FileRecord>> lines;
  private final boolean paths;

  FileRecord(FilePosition position, List<EntryField> fields) {
    this(position, fields, List::of);
  }

  FileRecord(FilePosition position, List<EntryField> fields, Supplier<List<FileRecord>> lines) {
    this(position, fields, lines, false);
  }

  private FileRecord(
      FilePosition position,
      List<EntryField> fields,
      Supplier<List<FileRecord>> lines,
      boolean paths) {
    this.position = position;
    this.fields = fields;
    this.lines = lines;
    this.paths = paths;
  }

  /** The path of a file in an archive, and where it points if it is a link. */
  static FileRecord ofNames(FilePosition position, List<String> names) {
    List<EntryField> fields =
        names.stream()
            .filter(name -> !name.isEmpty())
            .map(name -> new EntryField("name", name))
            .toList();
    return new FileRecord(position, fields, List::of, true);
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
    return lines.get();
  }
}
