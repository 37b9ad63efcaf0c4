package io.ebbfs.cli.dfs;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.function.LongConsumer;

/** Tells how many bytes pass, and hands them on in pieces that suit the file's size. */
final class MeteredInput extends InputStream {
  private static final int LEAST_PIECE_BYTES = 8 << 10;
  private static final int MOST_PIECE_BYTES = 256 << 10;

  private final InputStream in;
  private final int pieceBytes;
  private final LongConsumer meter;
  private long count;

  MeteredInput(InputStream in, long likelyLength, LongConsumer meter) {
    this.in = in;
    this.pieceBytes = (int) Math.max(LEAST_PIECE_BYTES, Math.min(likelyLength, MOST_PIECE_BYTES));
    this.meter = meter;
  }

  long count() {
    return count;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    int read = in.read(into, offset, length);
    if (read > 0) {
      count += read;
      meter.accept(read);
    }
    return read;
  }

  @Override
  public long transferTo(OutputStream out) throws IOException {
    long before = count;
    byte[] piece = new byte[pieceBytes];
    for (int read; (read = read(piece)) >= 0; ) {
      out.write(piece, 0, read);
    }
    return count - before;
  }
}
