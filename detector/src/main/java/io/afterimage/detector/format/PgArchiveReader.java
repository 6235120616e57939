package io.afterimage.detector.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Strings;
import com.google.common.io.ByteStreams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.afterimage.detector.store.EntryField;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads pg_dump's custom format: a table of contents, and then each table's rows, compressed and
 * cut into chunks. The {@code toc.dat} of its directory and tar formats is the first part alone.
 */
final class PgArchiveReader implements FormatReader {
  /** The versions that PostgreSQL 9.0 to 18 write. */
  private static final int OLDEST = 12;

  private static final int NEWEST = 16;
  private static final int CUSTOM = 1;
  private static final int TABLE_BLOCK = 1;
  private static final int OBJECTS_BLOCK = 3;
  private static final int NO_DATA = 3;
  private static final int MOST_LISTED_BYTES = 32 << 20;
  private static final Pattern COPY = Pattern.compile("COPY " + DumpedTable.WITH_COLUMNS);

  private final OpenFile file;
  private final DataInputStream in;
  private final int version;
  private final int intBytes;
  private final int offsetBytes;
  private final boolean custom;
  private final Codec codec;

  /** The COPY statement of each entry whose data is still to come; empty if it has none. */
  private final Map<Integer, String> awaited = new HashMap<>();

  private long listedBytes;
  private int entriesLeft;
  private boolean inObjects;
  private InputStream chunks = InputStream.nullInputStream();

  PgArchiveReader(OpenFile file) throws IOException {
    this.file = file;
    in = new DataInputStream(file.stream());
    in.skipNBytes("PGDMP\1".length());
    version = in.readUnsignedByte();
    if (version < OLDEST || version > NEWEST) {
      throw new Unreadable("it is from a version of pg_dump that is not supported");
    }
    in.skipNBytes(1);
    intBytes = in.readUnsignedByte();
    offsetBytes = in.readUnsignedByte();
    custom = in.readUnsignedByte() == CUSTOM;
    int compression = version >= 15 ? in.readUnsignedByte() : readInt() == 0 ? 0 : 1;
    codec = List.of(Codec.NONE, Codec.ZLIB, Codec.LZ4_FRAMES, Codec.ZSTD).get(compression);
    // The time of the dump, then the database's name and two versions.
    in.skipNBytes(7L * (1 + intBytes));
    file.add("", List.of(new EntryField("text", readStrings(3))));
    entriesLeft = readInt();
  }

  @Override
  public boolean step() throws IOException {
    if (entriesLeft > 0) {
      entriesLeft--;
      readEntry();
      return true;
    }
    ByteStreams.exhaust(chunks);
    if (inObjects) {
      int oid = readInt();
      inObjects = oid != 0;
      if (inObjects) {
        open("large object " + Integer.toUnsignedString(oid), Formats::readerOf);
      }
      return true;
    }
    int block = in.read();
    if (block < 0) {
      Unreadable.damagedUnless(awaited.isEmpty());
      return false;
    }
    if (block == 0 && awaited.isEmpty()) {
      // pg_dump ends by seeking back to write the table of contents again, now with offsets
      // (_CloseArchive in pg_backup_custom.c). In a file opened with >>, that lands at the end.
      file.openContent("", in, Formats::readerOf);
      return false;
    }
    Unreadable.damagedUnless(block == TABLE_BLOCK || block == OBJECTS_BLOCK);
    int id = readInt();
    Matcher copy = COPY.matcher(Strings.nullToEmpty(awaited.remove(id)));
    inObjects = block == OBJECTS_BLOCK;
    if (!inObjects) {
      DumpedTable table = copy.lookingAt() ? DumpedTable.of(copy.group(1), copy.group(2)) : null;
      open("entry " + id, rows -> new SqlDumpReader(rows, new ByteWindow(rows.stream()), table));
    }
    return true;
  }

  private void readEntry() throws IOException {
    int id = readInt();
    // Whether it has data, two object ids, its name and kind, its section, its SQL and its DROP.
    in.skipNBytes(1L + intBytes);
    readStrings(2);
    String name = readStrings(2);
    in.skipNBytes(1L + intBytes);
    String definition = readStrings(2);
    String copy = Strings.nullToEmpty(readString());
    // Its schema, tablespace, access method, kind of relation, owner, and what it depends on.
    readStrings(version >= 14 ? 3 : 2);
    in.skipNBytes(version >= 16 ? 1L + intBytes : 0);
    String owner = readStrings(2);
    while (readString() != null) {}
    file.add("entry " + id, List.of(new EntryField("text", name + definition + owner)));
    if (!custom) {
      readStrings(1);
      return;
    }
    if (in.readUnsignedByte() != NO_DATA) {
      listedBytes += copy.length() + 100;
      if (listedBytes > MOST_LISTED_BYTES) {
        throw new Unreadable("its list of tables is over 32 MB");
      }
      awaited.put(id, copy);
    }
    in.skipNBytes(offsetBytes);
  }

  private void open(String within, FormatReader.Factory format) throws IOException {
    chunks = new Chunks();
    file.openContent(within, codec.open(new BufferedInputStream(chunks), file), format);
  }

  private int readInt() throws IOException {
    boolean negative = in.readUnsignedByte() != 0;
    int value = 0;
    for (int at = 0; at < intBytes; at++) {
      value |= in.readUnsignedByte() << (8 * at);
    }
    return negative ? -value : value;
  }

  /** One character for each byte. */
  private @Nullable String readString() throws IOException {
    int length = readInt();
    if (length < 0) {
      return null;
    }
    Unreadable.damagedUnless(length <= ByteWindow.MOST_BYTES);
    byte[] bytes = in.readNBytes(length);
    Unreadable.damagedUnless(bytes.length == length);
    return new String(bytes, ISO_8859_1);
  }

  /** As lines of text. */
  @CanIgnoreReturnValue
  private String readStrings(int count) throws IOException {
    StringBuilder lines = new StringBuilder();
    for (int left = count; left > 0; left--) {
      lines.append(Strings.nullToEmpty(readString())).append('\n');
    }
    return TextBytes.decode(lines.toString().getBytes(ISO_8859_1));
  }

  /** Each chunk has its length before it, and an empty one ends them. */
  private final class Chunks extends BlockStream {
    private int left;
    private boolean ended;

    @Override
    public int read(byte[] buffer, int offset, int most) throws IOException {
      if (left == 0 && !ended) {
        left = readInt();
        ended = left == 0;
      }
      if (ended) {
        return -1;
      }
      int count = in.read(buffer, offset, Math.min(most, left));
      Unreadable.damagedUnless(count >= 0);
      left -= count;
      return count;
    }
  }
}
