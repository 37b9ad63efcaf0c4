package io.ebbfs.datanode.transfer;

import com.codahale.metrics.Counter;
import io.ebbfs.common.Checksums;
import io.ebbfs.common.rpc.Frames;
import io.ebbfs.datanode.store.ReplicaReader;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.DefaultMessageSizeEstimator;
import io.netty.channel.FileRegion;
import io.netty.channel.MessageSizeEstimator;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.AbstractReferenceCounted;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.regex.Pattern;

/** Puts stretches of one replica on a connection as PIECE frames, on that connection's thread. */
final class Pieces {
  /** Netty counts a file region as nothing, which would leave a sender without back-pressure. */
  static final MessageSizeEstimator SIZES =
      () -> {
        MessageSizeEstimator.Handle buffers = DefaultMessageSizeEstimator.DEFAULT.newHandle();
        return message -> message instanceof FileRegion f ? (int) f.count() : buffers.size(message);
      };

  /** Below this, a copy in memory costs less than a second write to the socket. */
  private static final int LEAST_SENDFILE_BYTES = 32 << 10;

  private static final Pattern PEER_GONE = Pattern.compile("Broken pipe|Connection reset");

  private final ReplicaReader reader;
  private final Counter bytesSent;

  /** The file stays open until {@link #close}, and for each piece that waits in the channel. */
  private int holds = 1;

  private boolean diskFailed;

  Pieces(ReplicaReader reader, Counter bytesSent) {
    this.reader = reader;
    this.bytesSent = bytesSent;
  }

  /** TLS needs the bytes in memory. */
  static boolean canSendFiles(Channel channel) {
    return !(channel.pipeline().first() instanceof SslHandler);
  }

  /** Whether {@code sendfile} failed, and not plainly because the peer had gone. */
  boolean diskFailed() {
    return diskFailed;
  }

  /** Whether, after {@link #close}, some are still in the channel. */
  boolean areWaiting() {
    return holds > 0;
  }

  /** Queues a piece, unflushed. If it throws, nothing was queued. */
  // A failed write closes the channel, which its handler deals with.
  @SuppressWarnings("FutureReturnValueIgnored")
  void write(Channel channel, long id, long offset, int bytes) throws IOException {
    ByteBuffer checksums = reader.checksums(offset, bytes);
    boolean inMemory = bytes < LEAST_SENDFILE_BYTES || !canSendFiles(channel);
    int size = Frames.HEADER_BYTES + Checksums.sizeFor(bytes) + (inMemory ? bytes : 0);
    ByteBuf out = channel.alloc().directBuffer(size);
    Frames.header(out, Frames.PIECE, id, checksums.remaining(), bytes).writeBytes(checksums);
    try {
      if (inMemory) {
        reader.read(offset, out.nioBuffer(out.writerIndex(), bytes));
        bytesSent.inc(bytes);
      } else {
        // Found out in the middle of a frame, this would cost the connection.
        reader.requireUpTo(offset + bytes);
      }
    } catch (IOException e) {
      out.release();
      throw e;
    }
    channel.write(out.writerIndex(size), channel.voidPromise());
    if (!inMemory) {
      channel.write(new Region(offset, bytes), channel.voidPromise());
    }
  }

  /** Call it once, after the last {@link #write}. */
  void close() {
    releaseHold();
  }

  private void releaseHold() {
    if (--holds == 0) {
      reader.close();
    }
  }

  private final class Region extends AbstractReferenceCounted implements FileRegion {
    private final long start;
    private final int bytes;
    private long sent;

    Region(long start, int bytes) {
      this.start = start;
      this.bytes = bytes;
      holds++;
    }

    @Override
    public long transferTo(WritableByteChannel target, long position) throws IOException {
      try {
        long more = reader.transferTo(start + position, bytes - position, target);
        sent += more;
        bytesSent.inc(more);
        return more;
      } catch (IOException e) {
        // Java gives no error number, only its words.
        diskFailed = !PEER_GONE.matcher(String.valueOf(e.getMessage())).find();
        throw e;
      }
    }

    @Override
    public long position() {
      return start;
    }

    @Override
    public long count() {
      return bytes;
    }

    @Override
    public long transferred() {
      return sent;
    }

    @Deprecated
    @Override
    public long transfered() {
      return sent;
    }

    @Override
    protected void deallocate() {
      releaseHold();
    }

    @Override
    public Region retain() {
      super.retain();
      return this;
    }

    @Override
    public Region retain(int increment) {
      super.retain(increment);
      return this;
    }

    @Override
    public Region touch() {
      return this;
    }

    @Override
    public Region touch(Object hint) {
      return this;
    }
  }
}
