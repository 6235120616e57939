package io.afterimage.detector.subject;

import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.ImmutableLongArray;
import io.afterimage.rules.IdentifierKind;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One value that a person had, as the fingerprints of all its spellings.
 *
 * @param identifier its name in the ownership file, or that of the column for a link
 * @param kind null for a link: a value by which rows refer to the person, such as their key. A link
 *     matches only in the columns that refer to the subject
 * @param words the fingerprints of its single words, which are masked and never looked for
 */
public record KnownValue(
    String identifier,
    @Nullable IdentifierKind kind,
    Status status,
    Source source,
    ImmutableLongArray fingerprints,
    ImmutableLongArray words) {
  /** The {@code identifier} of a subject's own key. */
  public static final String KEY = "(key)";

  /** The {@code identifier} of the link that tells a person's tenant. It is never looked for. */
  public static final String TENANT = "(tenant)";

  /** Whether the value was the person's at the erasure. The order of the constants is stored. */
  public enum Status {
    CURRENT,
    /** The person had changed or deleted it before the erasure. */
    FORMER,
    /** Another person has taken it since. */
    REASSIGNED
  }

  /** Where the value was learnt, the surest first. The order of the constants is stored. */
  public enum Source {
    /** Or a request. */
    OWN_ROW,
    REFERENCED_ROW,
    /** A column that is declared as one that may hold somebody else's value. */
    UNSURE_COLUMN
  }

  private static final List<Source> SOURCES = List.of(Source.values());
  private static final List<IdentifierKind> KINDS =
      List.of(
          IdentifierKind.EMAIL, IdentifierKind.PHONE, IdentifierKind.TOKEN, IdentifierKind.NAME);
  private static final List<Status> STATUSES = List.of(Status.values());

  /** The flag of a stored value whose words follow its fingerprints. */
  private static final int HAS_WORDS = 0x80;

  /** One without words. */
  public KnownValue(
      String identifier,
      @Nullable IdentifierKind kind,
      Status status,
      Source source,
      ImmutableLongArray fingerprints) {
    this(identifier, kind, status, source, fingerprints, ImmutableLongArray.of());
  }

  public static KnownValue link(String name, long fingerprint) {
    return new KnownValue(
        name, null, Status.CURRENT, Source.OWN_ROW, ImmutableLongArray.of(fingerprint));
  }

  public boolean isLink() {
    return kind == null;
  }

  public boolean isKey() {
    return identifier.equals(KEY);
  }

  /** Whether it is an e-mail or phone, which can pass to another person. */
  public boolean isReassignable() {
    return kind == IdentifierKind.EMAIL || kind == IdentifierKind.PHONE;
  }

  /** The fingerprint of its plain spelling. */
  public long canonical() {
    return fingerprints.get(0);
  }

  /** Whether both are one value of one identifier, however each was learnt. */
  public boolean isSameAs(KnownValue other) {
    return identifier.equals(other.identifier) && canonical() == other.canonical();
  }

  public KnownValue withStatus(Status other) {
    return new KnownValue(identifier, kind, other, source, fingerprints, words);
  }

  /** As a row that only refers to the person gave it. */
  KnownValue referenced() {
    return source == Source.OWN_ROW
        ? new KnownValue(identifier, kind, status, Source.REFERENCED_ROW, fingerprints, words)
        : this;
  }

  /** Whether it shows better than the other, which has the same spelling, whose value it is. */
  public boolean isSurerThan(KnownValue other) {
    return source.compareTo(other.source) < 0 && other.status != Status.REASSIGNED;
  }

  public void writeTo(ByteArrayDataOutput out) {
    out.writeUTF(identifier);
    out.writeByte(
        (kind == null ? KINDS.size() : KINDS.indexOf(kind)) << 4
            | SOURCES.indexOf(source) << 2
            | STATUSES.indexOf(status)
            | (words.isEmpty() ? 0 : HAS_WORDS));
    writeAll(fingerprints, out);
    if (!words.isEmpty()) {
      writeAll(words, out);
    }
  }

  private static void writeAll(ImmutableLongArray fingerprints, ByteArrayDataOutput out) {
    out.writeByte(fingerprints.length());
    fingerprints.forEach(out::writeLong);
  }

  private static ImmutableLongArray readAll(ByteArrayDataInput in) {
    long[] fingerprints = new long[in.readUnsignedByte()];
    Arrays.setAll(fingerprints, i -> in.readLong());
    return ImmutableLongArray.copyOf(fingerprints);
  }

  private static @Nullable IdentifierKind kindIn(int flags) {
    int kind = flags >> 4 & 7;
    return kind < KINDS.size() ? KINDS.get(kind) : null;
  }

  public static KnownValue readFrom(ByteArrayDataInput in) {
    String identifier = in.readUTF();
    int flags = in.readUnsignedByte();
    return new KnownValue(
        identifier,
        kindIn(flags),
        STATUSES.get(flags & 3),
        SOURCES.get(flags >> 2 & 3),
        readAll(in),
        (flags & HAS_WORDS) == 0 ? ImmutableLongArray.of() : readAll(in));
  }

  public static byte[] pack(List<KnownValue> values) {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    out.writeInt(values.size());
    values.forEach(value -> value.writeTo(out));
    return out.toByteArray();
  }

  public static List<KnownValue> unpack(byte[] packed) {
    ByteArrayDataInput in = ByteStreams.newDataInput(packed);
    List<KnownValue> values = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      values.add(readFrom(in));
    }
    return values;
  }

  /** Hands over the fingerprints in packed values, without the cost of unpacking them. */
  public static void fingerprintsIn(byte[] packed, LongConsumer identifiers, LongConsumer links) {
    ByteBuffer in = ByteBuffer.wrap(packed);
    for (int left = in.getInt(); left > 0; left--) {
      int nameLength = Short.toUnsignedInt(in.getShort());
      in.position(in.position() + nameLength);
      int flags = in.get();
      LongConsumer taker = kindIn(flags) == null ? links : identifiers;
      for (int count = Byte.toUnsignedInt(in.get()); count > 0; count--) {
        taker.accept(in.getLong());
      }
      int words = (flags & HAS_WORDS) == 0 ? 0 : Byte.toUnsignedInt(in.get());
      in.position(in.position() + words * Long.BYTES);
    }
  }
}
