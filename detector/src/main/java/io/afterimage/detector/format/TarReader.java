package io.afterimage.detector.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Opens the files of a tar one after another, and has their names searched. */
final class TarReader implements FormatReader {
  private final OpenFile file;
  private final ArchiveInput input;
  private final TarArchiveInputStream tar;
  private InputStream content = InputStream.nullInputStream();
  private boolean sawEnd;

  TarReader(OpenFile file) {
    this.file = file;
    input = new ArchiveInput(file);
    tar =
        new TarArchiveInputStream(input, UTF_8.name()) {
          @Override
          protected boolean isEOFRecord(byte[] record) {
            boolean end = super.isEOFRecord(record);
            sawEnd |= end && record != null;
            return end;
          }
        };
  }

  @Override
  public boolean step() throws IOException {
    ByteStreams.exhaust(content);
    input.allowMore();
    TarArchiveEntry entry = tar.getNextEntry();
    if (entry == null) {
      Unreadable.damagedUnless(sawEnd);
      input.openRest();
      return false;
    }
    file.add(
        FileRecord.ofPaths(
            file.inner(entry.getName()), "name", List.of(entry.getName(), entry.getLinkName())));
    if (!entry.isCheckSumOK()) {
      file.unread(Unreadable.DAMAGED);
    }
    content = InputStream.nullInputStream();
    if (!entry.isDirectory()) {
      content = entry.isSparse() ? file.counted(input.entryOf(tar)) : input.entryOf(tar);
      file.openInner(entry.getName(), content, Formats::readerOf);
    }
    return true;
  }
}
