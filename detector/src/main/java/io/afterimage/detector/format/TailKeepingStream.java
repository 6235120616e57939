package io.afterimage.detector.format;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;

/** Keeps the last 128 kB or more of what is read through it. */
final class TailKeepingStream extends BlockStream {
  private static final int KEPT = 128 << 10;

  private final InputStream in;
  private final ByteArrayOutputStream tail = new ByteArrayOutputStream();

  TailKeepingStream(InputStream in) {
    this.in = in;
  }

  @Override
  public int read(byte[] buffer, int offset, int most) throws IOException {
    int count = in.read(buffer, offset, most);
    if (tail.size() > 2 * KEPT) {
      byte[] all = tail.toByteArray();
      tail.reset();
      tail.write(all, all.length - KEPT, KEPT);
    }
    tail.write(buffer, offset, Math.max(0, count));
    return count;
  }

  byte[] tail() {
    return tail.toByteArray();
  }
}
