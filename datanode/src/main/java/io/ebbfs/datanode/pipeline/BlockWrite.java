package io.ebbfs.datanode.pipeline;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import com.codahale.metrics.Counter;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.Limits;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.datanode.store.OpenReplica;
import io.ebbfs.datanode.store.ReplicaStore;
import io.ebbfs.proto.PipelineFailure;
import io.ebbfs.proto.WriteAck;
import io.ebbfs.proto.WriteBlockRequest;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import io.ebbfs.proto.WriteHeader;
import io.grpc.SynchronizationContext;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * This node's part in one write pipeline: it stores each packet, passes it on, and acknowledges it
 * when both are done. Events from the writer, the disk and the next member run one at a time in
 * {@link #context}, on the thread that brought them, and none blocks.
 */
final class BlockWrite implements StreamObserver<WriteBlockRequest> {
  /** No more is taken from the writer while this much is unacknowledged. */
  private static final int WINDOW_BYTES = 8 << 20;

  private static final int WINDOW_PACKETS = 1024;

  private static final class Unacked {
    final int bytes;

    /** The replica's length with this packet, once that is stored. */
    long storedLength = -1;

    Unacked(int bytes) {
      this.bytes = bytes;
    }
  }

  private final ReplicaStore store;
  private final Peers peers;
  private final Bearer writer;
  private final ServerCallStreamObserver<WriteAck> upstream;
  private final Counter bytesWritten;
  private final SynchronizationContext context =
      new SynchronizationContext((thread, bug) -> failHere(bug));
  private final Queue<Unacked> unacked = new ArrayDeque<>();
  private @Nullable OpenReplica replica;
  private @Nullable Downstream downstream;

  /** The member that the writer means by this node, which may be one that had its address. */
  private String memberId;

  private long unackedBytes;
  private long ackedPackets;
  private long ackedLength;
  private boolean awaitingRequest;

  /** No packet is to come, and the replica's close has begun. */
  private boolean closing;

  private boolean closed;
  private boolean ended;

  BlockWrite(
      ReplicaStore store,
      Peers peers,
      Bearer writer,
      ServerCallStreamObserver<WriteAck> upstream,
      Counter bytesWritten) {
    this.store = store;
    this.memberId = store.disks().identity().id().value();
    this.peers = peers;
    this.writer = writer;
    this.upstream = upstream;
    this.bytesWritten = bytesWritten;
  }

  void start() {
    upstream.disableAutoRequest();
    upstream.setOnCancelHandler(() -> context.execute(this::end));
    upstream.setOnReadyHandler(() -> context.execute(this::advance));
  }

  @Override
  public void onNext(WriteBlockRequest request) {
    context.execute(
        () -> {
          awaitingRequest = false;
          try {
            if (!ended) {
              receive(request);
              advance();
            }
          } catch (IOException e) {
            failHere(e);
          }
        });
  }

  @Override
  public void onError(Throwable failure) {
    context.execute(this::end);
  }

  @Override
  public void onCompleted() {
    context.execute(
        () -> {
          if (downstream != null) {
            downstream.halfClose();
          }
          closeReplica();
          advance();
        });
  }

  private void receive(WriteBlockRequest request) throws IOException {
    if (request.hasHeader() != (replica == null)) {
      throw new EbbException(
          INVALID_ARGUMENT, "The first message of a write, and no other, must have a header.");
    }
    OpenReplica target = replica != null ? replica : open(request.getHeader());
    boolean expectsAck = request.hasPacket() || request.getDurability() != Durability.BUFFER;
    if (expectsAck) {
      CompletionStage<Long> stored = target.append(request.getPacket(), request.getDurability());
      Unacked packet = new Unacked(request.getPacket().getData().size());
      unacked.add(packet);
      unackedBytes += packet.bytes;
      bytesWritten.inc(packet.bytes);
      if (request.getDurability() == Durability.CLOSE) {
        closing = true;
        stored = stored.thenCombine(store.close(target), (length, done) -> length);
      }
      boolean last = closing;
      stored.whenComplete(
          (length, failure) -> context.execute(() -> stored(packet, last, length, failure)));
    }
    if (downstream != null) {
      downstream.forward(request, expectsAck);
    }
  }

  private OpenReplica open(WriteHeader header) throws IOException {
    memberId = header.getReplica().getNodeId();
    writer.check(permit -> permit.requireWrite(header));
    if (header.getDownstreamCount() >= Limits.MAX_REPLICATION) {
      throw new EbbException(
          INVALID_ARGUMENT, "A pipeline may have up to %d members.", Limits.MAX_REPLICATION);
    }
    OpenReplica created = store.create(store.blockOf(header.getReplica()), header.getMaxLength());
    replica = created;
    created.interrupted().thenAccept(cause -> context.execute(() -> interrupted(cause)));
    if (header.getDownstreamCount() > 0) {
      String token = writer.permit().passOn(header);
      downstream = new Downstream(header, token, peers, context, this::advance, this::fail);
    }
    return created;
  }

  private void interrupted(EbbException cause) {
    if (!closing) {
      failHere(cause);
    }
  }

  private void stored(Unacked packet, boolean last, Long length, @Nullable Throwable failure) {
    if (failure != null) {
      failHere(failure);
      return;
    }
    packet.storedLength = length;
    closed |= last;
    advance();
  }

  /** Sends the acks that are due, and then ends the call or asks for another packet. */
  private void advance() {
    if (ended) {
      return;
    }
    while (!unacked.isEmpty()
        && unacked.element().storedLength >= 0
        && (downstream == null || downstream.ackedPackets() > ackedPackets)) {
      Unacked packet = unacked.remove();
      unackedBytes -= packet.bytes;
      ackedPackets++;
      ackedLength = packet.storedLength;
      upstream.onNext(WriteAck.newBuilder().setLength(ackedLength).build());
    }
    if (closed && unacked.isEmpty()) {
      end();
      upstream.onCompleted();
    } else if (!closing
        && !awaitingRequest
        && unackedBytes < WINDOW_BYTES
        && unacked.size() < WINDOW_PACKETS
        && upstream.isReady()) {
      awaitingRequest = true;
      upstream.request(1);
    }
  }

  private void closeReplica() {
    if (closing) {
      return;
    }
    closing = true;
    if (replica == null) {
      closed = true;
      return;
    }
    store.close(replica).whenComplete((done, failure) -> context.execute(() -> closed(failure)));
  }

  private void closed(@Nullable Throwable failure) {
    if (failure != null) {
      failHere(failure);
    } else {
      closed = true;
      advance();
    }
  }

  private void failHere(Throwable cause) {
    fail(
        PipelineFailure.newBuilder()
            .setNodeId(memberId)
            .setCause(RpcErrors.toFailure(cause))
            .build());
  }

  /** Does not wait for the replica's sync, lest the member before this one blame it for silence. */
  private void fail(PipelineFailure failure) {
    if (!ended) {
      end();
      upstream.onNext(WriteAck.newBuilder().setLength(ackedLength).setFailure(failure).build());
      upstream.onCompleted();
    }
  }

  private void end() {
    ended = true;
    closeReplica();
    if (downstream != null) {
      downstream.end();
    }
  }
}
