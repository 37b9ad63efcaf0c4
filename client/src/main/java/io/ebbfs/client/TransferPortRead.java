package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.UNREACHABLE;
import static io.ebbfs.proto.ErrorCode.VERSION_MISMATCH;
import static java.util.Objects.requireNonNull;

import com.google.common.net.HostAndPort;
import io.ebbfs.client.TransferPorts.Connection;
import io.ebbfs.common.Checksums;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Frames;
import io.ebbfs.common.text.Causes;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.FramedRead;
import io.ebbfs.proto.NodeAddress;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A read in {@link Frames}, which costs a fraction of one through gRPC. If the datanode's transfer
 * port is not to be had, it becomes a {@link GrpcRead}, which also has the words for why a node
 * cannot be reached or trusted.
 */
final class TransferPortRead implements PacketSource {
  private final Datanodes datanodes;
  private final TransferPorts ports;
  private final NodeAddress node;
  private final FramedRead read;

  /** Bytes that have come and have not been given out. */
  private ByteBuffer received = ByteBuffer.allocate(0);

  private @Nullable Connection connection;
  private @Nullable PacketSource instead;

  // What is left of the present piece.
  private ByteBuffer checksums = ByteBuffer.allocate(0);
  private long offset;
  private int dataLeft;

  /** Nothing is sent before the first {@link #next}. */
  TransferPortRead(Datanodes datanodes, TransferPorts ports, NodeAddress node, FramedRead read) {
    this.datanodes = datanodes;
    this.ports = ports;
    this.node = node;
    this.read = read;
  }

  @Override
  public @Nullable Chunks next() throws EbbException {
    try {
      if (connection == null && instead == null && !begin()) {
        instead = new GrpcRead(datanodes, node, read.getToken(), read.getRequest());
      }
      return instead != null ? instead.next() : nextChunks();
    } catch (EbbException e) {
      throw e;
    } catch (SocketTimeoutException e) {
      throw new EbbException(
              UNREACHABLE,
              "No answer came from %s in %s.",
              Datanodes.describe(node),
              Units.time(datanodes.timeout()))
          .causedBy(e);
    } catch (IOException e) {
      Waits.checkNotInterrupted();
      throw new EbbException(
              UNREACHABLE, "Cannot reach %s (%s).", Datanodes.describe(node), Causes.of(e))
          .causedBy(e);
    }
  }

  /** Returns whether the port has begun to answer. */
  private boolean begin() throws IOException {
    HostAndPort port = HostAndPort.fromParts(node.getHost(), node.getTransferPort());
    ByteBuffer buffer = ports.bufferFor(port);
    if (buffer == null) {
      return false;
    }
    received = buffer;
    // The datanode may have restarted since a connection was last used.
    if (ask(ports.takeIdle(port)) || ask(connectTo(port))) {
      return true;
    }
    ports.avoid(port);
    return false;
  }

  private @Nullable Connection connectTo(HostAndPort port) throws EbbException {
    try {
      return ports.connect(port);
    } catch (IOException e) {
      Waits.checkNotInterrupted();
      return null;
    }
  }

  /** A node that is silent is not waited for a second time through gRPC, so that is thrown. */
  private boolean ask(@Nullable Connection candidate) throws IOException {
    if (candidate == null) {
      return false;
    }
    connection = candidate;
    received.clear().limit(0);
    try {
      ByteBuffer body = ByteBuffer.wrap(read.toByteArray());
      candidate
          .wire()
          .write(
              Frames.withBody(Unpooled.buffer(), Frames.READ, Frames.PROTOCOL, body).nioBuffer());
      Frames.Header first = awaitHeader();
      if (first.type() != Frames.FAILED || failureIn(first).getCode() != VERSION_MISMATCH) {
        return true;
      }
    } catch (InterruptedIOException e) {
      throw e;
    } catch (IOException e) {
      Waits.checkNotInterrupted();
    }
    connection = null;
    ports.discard(candidate);
    return false;
  }

  private Chunks nextChunks() throws IOException {
    if (dataLeft == 0) {
      beginPiece();
    }
    await(Math.min(dataLeft, Checksums.CHUNK_BYTES));
    int bytes =
        received.remaining() >= dataLeft
            ? dataLeft
            : (int) Checksums.chunkStart(received.remaining());
    Chunks chunks =
        new Chunks(offset, take(received, bytes), take(checksums, Checksums.sizeFor(bytes)));
    offset += bytes;
    dataLeft -= bytes;
    return chunks;
  }

  private void beginPiece() throws IOException {
    Frames.Header header = awaitHeader();
    if (header.type() == Frames.FAILED) {
      throw new EbbException(failureIn(header));
    } else if (header.type() != Frames.PIECE
        || header.bodyBytes() != Checksums.sizeFor(header.dataBytes())) {
      throw Frames.unexpected(header.type());
    }
    take(received, Frames.HEADER_BYTES);
    checksums = ByteBuffer.allocate(header.bodyBytes());
    checksums.put(take(received, header.bodyBytes())).flip();
    offset = header.id();
    dataLeft = header.dataBytes();
  }

  /** Waits for the next frame's header and body, and leaves both in {@link #received}. */
  private Frames.Header awaitHeader() throws IOException {
    await(Frames.HEADER_BYTES);
    Frames.Header header = Frames.Header.at(received);
    await(Frames.HEADER_BYTES + header.bodyBytes());
    return header;
  }

  private Failure failureIn(Frames.Header frame) throws IOException {
    return Failure.parseFrom(
        received.slice(received.position() + Frames.HEADER_BYTES, frame.bodyBytes()));
  }

  private void await(int bytes) throws IOException {
    while (received.remaining() < bytes) {
      requireNonNull(connection).wire().read(received.compact());
      received.flip();
    }
  }

  private static ByteBuffer take(ByteBuffer from, int bytes) {
    ByteBuffer taken = from.slice(from.position(), bytes);
    from.position(from.position() + bytes);
    return taken;
  }

  @Override
  public void close(boolean readToEnd) {
    if (instead != null) {
      instead.close(readToEnd);
    } else if (connection != null && readToEnd && dataLeft == 0 && !received.hasRemaining()) {
      ports.keep(connection);
    } else if (connection != null) {
      ports.discard(connection);
    }
    if (received.isDirect()) {
      ports.giveBack(received);
    }
  }
}
