package io.afterimage.detector.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteStreams;
import io.afterimage.detector.document.OfficeText;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.apache.commons.compress.archivers.zip.UnsupportedZipFeatureException;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Opens the files of a zip one after another, and has their names searched. It does not need the
 * index at the end, so it also reads a zip that is cut short, or lies in another archive.
 */
final class ZipReader implements FormatReader {
  /** An Office file's picture of its own first page. */
  private static final Pattern THUMBNAIL =
      Pattern.compile("(docProps|Thumbnails)/thumbnail\\.\\w+");

  private final OpenFile file;
  private final ArchiveInput input;
  private final TailKeepingStream kept;
  private final ZipArchiveInputStream zip;
  private final CRC32 checksum = new CRC32();
  private final InputStream content;
  private @Nullable ZipArchiveEntry opened;

  ZipReader(OpenFile file) {
    this.file = file;
    input = new ArchiveInput(file);
    kept = new TailKeepingStream(input);
    zip = new ZipArchiveInputStream(kept, UTF_8.name(), true, true, true);
    content = new CheckedInputStream(file.counted(input.entryOf(zip)), checksum);
  }

  @Override
  public boolean step() throws IOException {
    ZipArchiveEntry entry = next();
    if (entry == null) {
      ZipIndex index = ZipIndex.in(kept.tail());
      file.add("", index.comments());
      // The library reads ahead, and so may reach the end of a small zip that is whole.
      Unreadable.damagedUnless(!input.hasEnded() || index.complete());
      input.openRest();
      return false;
    }
    String name = nameOf(entry);
    file.add(FileRecord.ofPaths(file.inner(name), "name", List.of(name)));
    if (entry.getGeneralPurposeBit().usesEncryption()) {
      file.add(new UnreadContent(file.inner(name), Unreadable.ENCRYPTED));
    } else if (!zip.canReadEntryData(entry)) {
      file.add(new UnreadContent(file.inner(name), Unreadable.UNKNOWN_COMPRESSION));
    } else {
      opened = entry;
      if (!THUMBNAIL.matcher(name).matches()) {
        file.openInner(
            name,
            content,
            OfficeText.isPart(name) ? DocumentReader::ofOfficePart : Formats::readerOf);
      }
    }
    return true;
  }

  /** A file's checksum may follow its content, and is then known only on the way to the next. */
  private @Nullable ZipArchiveEntry next() throws IOException {
    ZipArchiveEntry last = opened;
    opened = null;
    if (last != null) {
      ByteStreams.exhaust(content);
    }
    input.allowMore();
    ZipArchiveEntry entry;
    try {
      entry = zip.getNextEntry();
    } catch (UnsupportedZipFeatureException e) {
      throw new Unreadable("the rest of it lies behind a file that cannot be unpacked");
    }
    if (last != null && last.getCrc() != checksum.getValue()) {
      file.add(new UnreadContent(file.inner(nameOf(last)), Unreadable.DAMAGED));
    }
    checksum.reset();
    return entry;
  }

  private static String nameOf(ZipArchiveEntry entry) {
    return entry.getNameSource() == ZipArchiveEntry.NameSource.NAME
        ? TextBytes.decode(entry.getRawName())
        : entry.getName();
  }

  @Override
  public void close() throws IOException {
    zip.close();
  }
}
