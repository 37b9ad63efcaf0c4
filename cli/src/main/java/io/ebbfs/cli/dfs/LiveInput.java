package io.ebbfs.cli.dfs;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;

import com.google.common.base.Stopwatch;
import com.google.protobuf.ByteString;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Causes;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Copies a stream that comes in fits and starts, and flushes it for readers as it goes. */
final class LiveInput {
  private static final Duration PAUSE = Duration.ofMillis(100);

  /** For a stream that trickles without ever pausing. */
  private static final Duration LONGEST_UNFLUSHED = Duration.ofSeconds(1);

  private static final int PIECE_BYTES = 64 << 10;
  private static final int PIECES_AHEAD = 16;

  /** The last piece has no bytes. */
  private record Piece(ByteString bytes, @Nullable IOException failure) {}

  private LiveInput() {}

  static void copy(InputStream in, EbbOutputStream out) throws IOException, InterruptedException {
    BlockingQueue<Piece> pieces = new ArrayBlockingQueue<>(PIECES_AHEAD);
    Thread reader = new Thread(() -> read(in, pieces), "standard-input");
    reader.setDaemon(true);
    reader.start();
    try {
      write(pieces, out);
    } finally {
      reader.interrupt();
    }
  }

  private static void write(BlockingQueue<Piece> pieces, EbbOutputStream out)
      throws IOException, InterruptedException {
    while (true) {
      Piece piece = pieces.take();
      Stopwatch unflushed = Stopwatch.createStarted();
      while (piece != null) {
        if (piece.bytes().isEmpty()) {
          if (piece.failure() == null) {
            return;
          }
          out.hflush();
          throw new EbbException(
              IO_ERROR, "Cannot read standard input: %s.", Causes.of(piece.failure()));
        }
        piece.bytes().writeTo(out);
        boolean overdue = unflushed.elapsed().compareTo(LONGEST_UNFLUSHED) >= 0;
        piece = overdue ? null : pieces.poll(PAUSE.toNanos(), TimeUnit.NANOSECONDS);
      }
      out.hflush();
    }
  }

  private static void read(InputStream in, BlockingQueue<Piece> pieces) {
    byte[] buffer = new byte[PIECE_BYTES];
    try {
      try {
        for (int count; (count = in.read(buffer)) > 0; ) {
          pieces.put(new Piece(ByteString.copyFrom(buffer, 0, count), null));
        }
        pieces.put(new Piece(ByteString.EMPTY, null));
      } catch (IOException e) {
        pieces.put(new Piece(ByteString.EMPTY, e));
      }
    } catch (InterruptedException e) {
      // The write has ended.
    }
  }
}
