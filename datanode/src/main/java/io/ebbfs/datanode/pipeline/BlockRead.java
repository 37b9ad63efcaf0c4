package io.ebbfs.datanode.pipeline;

import com.codahale.metrics.Counter;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.protobuf.UnsafeByteOperations;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.datanode.store.ReplicaRange;
import io.ebbfs.datanode.store.ReplicaReader;
import io.ebbfs.datanode.store.ReplicaStore;
import io.ebbfs.proto.Packet;
import io.ebbfs.proto.ReadBlockRequest;
import io.grpc.stub.ServerCallStreamObserver;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** One ReadBlock call. It reads only as fast as the client does, and holds no thread meanwhile. */
final class BlockRead {
  private static final int PACKET_BYTES = 256 << 10;

  /** How far the disk may run ahead of the network. */
  private static final int READ_AHEAD_BYTES = 1 << 20;

  /** Both the packet and the read-ahead of a short read, and of any while many are open. */
  private static final int FRUGAL_BYTES = 64 << 10;

  private final ReplicaStore store;
  private final ReadBlockRequest request;
  private final long block;
  private final ServerCallStreamObserver<Packet> call;
  private final Semaphore readAheads;
  private final boolean readsAhead;
  private final int packetBytes;
  private final Counter bytesRead;
  private final Executor inOrder;
  private @Nullable ReplicaReader reader;
  private ByteBuffer buffer = ByteBuffer.allocate(0);
  private @Nullable ReplicaRange range;
  private boolean ended;

  BlockRead(
      ReplicaStore store,
      ReadBlockRequest request,
      ServerCallStreamObserver<Packet> call,
      Semaphore readAheads,
      Counter bytesRead) {
    this.store = store;
    this.request = request;
    this.block = request.getReplica().getBlockId();
    this.call = call;
    this.readAheads = readAheads;
    this.readsAhead = request.getLength() > FRUGAL_BYTES && readAheads.tryAcquire();
    this.packetBytes = readsAhead ? PACKET_BYTES : FRUGAL_BYTES;
    this.bytesRead = bytesRead;
    this.inOrder = MoreExecutors.newSequentialExecutor(store.readers());
  }

  void start() {
    call.setOnReadyThreshold(readsAhead ? READ_AHEAD_BYTES : FRUGAL_BYTES);
    call.setOnCancelHandler(() -> inOrder.execute(this::end));
    call.setOnReadyHandler(() -> inOrder.execute(this::sendWhileReady));
  }

  private void sendWhileReady() {
    if (ended) {
      return;
    }
    try {
      if (reader == null || range == null) {
        reader = store.read(block);
        range = new ReplicaRange(request, reader.length());
        buffer = ByteBuffer.allocate(range.nextBytes(packetBytes));
      }
      while (range.hasMore() && call.isReady() && !call.isCancelled()) {
        sendPacket(reader, range);
      }
      if (!range.hasMore()) {
        range.requireAnswered();
        end();
        call.onCompleted();
      }
    } catch (IOException | RuntimeException e) {
      end();
      if (!(e instanceof EbbException)) {
        store.recheck(block);
      }
      call.onError(RpcErrors.toStatus(e));
    }
  }

  private void sendPacket(ReplicaReader replica, ReplicaRange rest) throws IOException {
    long next = rest.nextOffset();
    int bytes = rest.nextBytes(packetBytes);
    replica.read(next, buffer.clear().limit(bytes));
    // gRPC has serialized the packet when onNext returns, so one buffer serves them all.
    call.onNext(
        Packet.newBuilder()
            .setOffset(next)
            .setData(UnsafeByteOperations.unsafeWrap(buffer.flip()))
            .setChecksums(UnsafeByteOperations.unsafeWrap(replica.checksums(next, bytes)))
            .build());
    rest.advance(bytes);
    bytesRead.inc(bytes);
  }

  private void end() {
    if (readsAhead && !ended) {
      readAheads.release();
    }
    ended = true;
    if (reader != null) {
      reader.close();
    }
  }
}
