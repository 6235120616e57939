package io.afterimage.detector.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Comparator.comparingInt;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.afterimage.detector.store.EntryField;
import io.afterimage.detector.subject.NameHeuristics;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** Reads CSV and its kin by column. From a row that does not parse on, it reads text. */
final class CsvFileReader implements FormatReader {
  private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');
  private static final int LONGEST_ROW = 2 << 20;

  /** A title, or Excel's {@code sep=;}, may stand above the header. */
  private static final int LAST_HEADER_ROW = 10;

  private final OpenFile file;
  private final ByteWindow window;
  private final long base;
  private final Iterator<CSVRecord> rows;
  private final RecordBuilder record;
  private List<String> names = List.of();
  private boolean hasHeader;
  private long mostFilled;
  private @Nullable TextReader rest;

  CsvFileReader(OpenFile file, ByteWindow window, char separator) throws IOException {
    this.file = file;
    this.window = window;
    base = window.start();
    record = new RecordBuilder(file);
    // With one character for each byte, the parser's positions are the window's.
    rows =
        CSVParser.parse(
                window.stream(LONGEST_ROW),
                ISO_8859_1,
                CSVFormat.RFC4180.builder().setDelimiter(separator).get())
            .iterator();
  }

  /** Null unless the name says that it is a table, or the first line is plainly a header. */
  static @Nullable Character separatorOf(OpenFile file, String start) {
    char usual = file.hasExtension("tsv") ? '\t' : ',';
    if (Stream.of("csv", "tsv", "psv").anyMatch(file::hasExtension)) {
      return start
          .lines()
          .limit(LAST_HEADER_ROW)
          .max(comparingInt(line -> widthAsHeader(cellsOf(line, separatorIn(line, usual)))))
          .map(line -> separatorIn(line, usual))
          .orElse(usual);
    }
    String line = start.lines().findFirst().orElse("");
    char separator = separatorIn(line, usual);
    List<String> cells = cellsOf(line, separator);
    boolean table =
        cells.size() > 1
            && line.length() < start.length()
            && cells.stream().allMatch(cell -> EntryField.isSchemaName(asName(cell)))
            && isHeader(cells);
    return table ? separator : null;
  }

  private static char separatorIn(String line, char usual) {
    char separator = usual;
    for (char other : SEPARATORS) {
      if (CharMatcher.is(other).countIn(line) > CharMatcher.is(separator).countIn(line)) {
        separator = other;
      }
    }
    return separator;
  }

  private static List<String> cellsOf(String line, char separator) {
    return Splitter.on(separator).trimResults(CharMatcher.is('"')).splitToList(line);
  }

  @Override
  public boolean step() throws IOException {
    if (rest != null) {
      return rest.step();
    }
    CSVRecord row;
    try {
      if (!rows.hasNext()) {
        return false;
      }
      row = rows.next();
    } catch (UncheckedIOException brokenOrTooLong) {
      rest = new TextReader(file, window);
      return true;
    }
    window.release(base + row.getCharacterPosition());
    for (int at = 0; at < row.size(); at++) {
      record.addUntyped(
          at < names.size() ? names.get(at) : RecordBuilder.numbered(at),
          TextBytes.valueOf(row.get(at).getBytes(ISO_8859_1)));
    }
    if (!hasHeader || row.size() != names.size()) {
      record.addAsText();
    }
    record.flush("line " + window.line());
    if (row.getRecordNumber() <= LAST_HEADER_ROW) {
      List<String> cells =
          row.stream().map(cell -> TextBytes.decode(cell.getBytes(ISO_8859_1))).toList();
      long filled = cells.stream().filter(cell -> !cell.isBlank()).count();
      if (row.getRecordNumber() == 1 || (filled > mostFilled && isHeader(cells))) {
        takeNames(cells);
      }
      mostFilled = Math.max(mostFilled, filled);
    }
    return true;
  }

  private void takeNames(List<String> cells) {
    hasHeader = isHeader(cells);
    names = new ArrayList<>();
    for (String cell : cells) {
      boolean shown =
          isColumnName(cell)
              || (hasHeader
                  && EntryField.isSchemaName(cell)
                  && !Character.isUpperCase(cell.charAt(0)));
      names.add(shown ? asName(cell) : RecordBuilder.numbered(names.size()));
    }
  }

  private static int widthAsHeader(List<String> cells) {
    return cells.size() > 1 && isHeader(cells) ? cells.size() : 0;
  }

  private static boolean isHeader(List<String> cells) {
    return 2 * cells.stream().filter(CsvFileReader::isColumnName).count() >= cells.size();
  }

  /** The first row may be a person's. Its cells are shown only if they are named like columns. */
  private static boolean isColumnName(String cell) {
    return EntryField.isSchemaName(asName(cell))
        && Splitter.on('_')
            .splitToStream(NameHeuristics.words(cell.strip()))
            .anyMatch(EntryField::isUsualWord);
  }

  private static String asName(String cell) {
    return cell.strip().replace(' ', '_');
  }
}
