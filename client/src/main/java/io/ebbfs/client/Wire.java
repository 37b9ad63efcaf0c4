package io.ebbfs.client;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A connection on which the calling thread itself waits, which saves two wake-ups for each read. A
 * silence of its timeout gives a {@link java.net.SocketTimeoutException}, and an interrupt an
 * {@link java.io.InterruptedIOException}.
 */
interface Wire {
  void write(ByteBuffer bytes) throws IOException;

  /** Reads at least one byte, or throws. */
  void read(ByteBuffer into) throws IOException;

  /** For the thread that has the wire. Any other may only close the socket below it. */
  void close();
}
