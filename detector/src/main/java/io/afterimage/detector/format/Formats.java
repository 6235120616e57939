package io.afterimage.detector.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.afterimage.detector.document.PdfReader;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;

/** Tells a file's format from its first bytes, and from its name only where they leave it open. */
final class Formats {
  /** The name that pg_dump gives a table's rows, in a directory or a tar. */
  private static final Pattern TABLE_DATA = Pattern.compile("\\d+\\.dat(\\.(gz|zst|lz4))?");

  private Formats() {}

  static FormatReader readerOf(OpenFile file) throws IOException {
    byte[] head = file.head();
    String start = new String(head, ISO_8859_1);
    Codec codec = Codec.of(head);
    if (codec != Codec.NONE) {
      file.openContent("", codec.open(file.stream(), file), Formats::readerOf);
      return () -> false;
    } else if (ZipArchiveInputStream.matches(head, head.length)) {
      return new ZipReader(file);
    } else if (TarArchiveInputStream.matches(head, head.length)) {
      return new TarReader(file);
    } else if (PdfReader.isPdf(head)) {
      return DocumentReader.ofPdf(file);
    } else if (start.startsWith("PGDMP\1")) {
      return new PgArchiveReader(file);
    } else if (start.startsWith("Obj\1")) {
      return new AvroReader(file);
    } else if (start.startsWith("PAR1") && head.length > 4 && head[4] < ' ') {
      return ParquetFileReader.of(file);
    }
    Charset wide = TextBytes.wideCharsetOf(head);
    if (wide != null) {
      file.openContent("", TextBytes.toUtf8(file.stream(), wide), Formats::readerOf);
      return () -> false;
    }
    if (TextBytes.endsLinesInReturns(head)) {
      file.openContent("", TextBytes.withLineFeeds(file.stream()), Formats::readerOf);
      return () -> false;
    }
    OpaqueFiles.reasonOf(head).ifPresent(file::unread);
    return plainReaderOf(file, head, start);
  }

  private static FormatReader plainReaderOf(OpenFile file, byte[] head, String start)
      throws IOException {
    ByteWindow window = new ByteWindow(file.stream());
    if (window.has(0, TextBytes.UTF8_MARK)) {
      window.release(TextBytes.UTF8_MARK.length());
    }
    String text = start.substring((int) window.start());
    if (SqlDumpReader.recognises(text)) {
      return new SqlDumpReader(file, window, null);
    } else if (!TextBytes.isText(head)) {
      return new BinaryReader(file, window);
    } else if (file.hasExtension("sql")) {
      return new SqlDumpReader(file, window, null);
    } else if (TABLE_DATA.matcher(file.baseName()).matches()) {
      return new SqlDumpReader(file, window, DumpedTable.UNKNOWN);
    } else if (JsonFileReader.recognises(text)) {
      return new JsonFileReader(file, window);
    }
    Character separator = CsvFileReader.separatorOf(file, text);
    return separator == null
        ? new TextReader(file, window)
        : new CsvFileReader(file, window, separator);
  }
}
