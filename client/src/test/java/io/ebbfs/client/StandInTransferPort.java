package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Frames;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.proto.FramedRead;
import io.ebbfs.proto.Packet;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;

/** Gives a stand-in datanode's answers to reads, faults included, in frames. */
final class StandInTransferPort {
  final AtomicInteger reads = new AtomicInteger();
  final List<Socket> connections = new CopyOnWriteArrayList<>();

  /** If set, every read is refused for this reason. */
  volatile EbbException refusal;

  private final StandInDatanode node;
  private final ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());

  private interface Loop {
    void run() throws IOException;
  }

  StandInTransferPort(StandInDatanode node) throws IOException {
    this.node = node;
    repeat(
        () -> {
          Socket client = listener.accept();
          client.setTcpNoDelay(true);
          client.setSendBufferSize(64 << 10);
          connections.add(client);
          repeat(() -> serve(client));
        });
  }

  private static void repeat(Loop loop) {
    new Thread(
            () -> {
              try {
                while (true) {
                  loop.run();
                }
              } catch (IOException | UncheckedIOException closed) {
                // That is how each of these threads ends.
              }
            })
        .start();
  }

  int number() {
    return listener.getLocalPort();
  }

  private void serve(Socket client) throws IOException {
    DataInputStream in = new DataInputStream(client.getInputStream());
    byte[] header = new byte[Frames.HEADER_BYTES];
    in.readFully(header);
    FramedRead read =
        FramedRead.parseFrom(in.readNBytes(Frames.Header.at(ByteBuffer.wrap(header)).bodyBytes()));
    reads.incrementAndGet();
    node.shown.add("Bearer " + read.getToken());
    Answer answer =
        new Answer(client, read.getRequest().getOffset() + read.getRequest().getLength());
    if (refusal != null || node.findsTokenStale()) {
      answer.fail(refusal != null ? refusal : StandInDatanode.staleToken());
      return;
    }
    BooleanSupplier sendNext = node.answer(read.getRequest(), answer);
    while (sendNext.getAsBoolean()) {}
  }

  private static final class Answer implements StreamObserver<Packet> {
    private final Socket client;
    private final long wanted;
    private long reached;

    Answer(Socket client, long wanted) {
      this.client = client;
      this.wanted = wanted;
    }

    @Override
    public void onNext(Packet packet) {
      int bytes = packet.getData().size();
      reached = packet.getOffset() + bytes;
      send(
          Frames.header(
                  Unpooled.buffer(),
                  Frames.PIECE,
                  packet.getOffset(),
                  packet.getChecksums().size(),
                  bytes)
              .writeBytes(packet.getChecksums().toByteArray())
              .writeBytes(packet.getData().toByteArray()));
    }

    @Override
    public void onError(Throwable failure) {
      if (Status.fromThrowable(failure).getCode() == Status.Code.UNAVAILABLE) {
        hangUp(client);
      } else {
        fail(RpcErrors.fromStatus(failure, "the stand-in"));
      }
    }

    @Override
    public void onCompleted() {
      if (reached < wanted) {
        fail(new EbbException(INVALID_ARGUMENT, "The replica is too short."));
      }
    }

    void fail(EbbException why) {
      send(Frames.failed(Unpooled.buffer(), Frames.PROTOCOL, why));
      hangUp(client);
    }

    private void send(ByteBuf frame) {
      try {
        client.getOutputStream().write(ByteBufUtil.getBytes(frame));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static void hangUp(Closeable socket) {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** As when the datanode restarts. */
  void dropConnections() {
    connections.forEach(StandInTransferPort::hangUp);
  }

  void close() {
    hangUp(listener);
    dropConnections();
  }
}
