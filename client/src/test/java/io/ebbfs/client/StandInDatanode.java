package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.REPLICA_CLOSED;
import static io.ebbfs.proto.ErrorCode.UNREACHABLE;

import com.google.protobuf.ByteString;
import io.ebbfs.client.StandInCluster.WriteFault;
import io.ebbfs.common.Checksums;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.Limits;
import io.ebbfs.common.rpc.Headers;
import io.ebbfs.common.rpc.Replies;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.proto.DataServiceGrpc;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.Packet;
import io.ebbfs.proto.PipelineFailure;
import io.ebbfs.proto.ReadBlockRequest;
import io.ebbfs.proto.ReplicaLength;
import io.ebbfs.proto.ReplicaRef;
import io.ebbfs.proto.WriteAck;
import io.ebbfs.proto.WriteBlockRequest;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import io.ebbfs.proto.WriteHeader;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * A datanode in memory that checks what it is sent and misbehaves on request. At the head of a
 * pipeline it stores the bytes for every member.
 */
final class StandInDatanode extends DataServiceGrpc.DataServiceImplBase {
  static final int READ_PACKET_BYTES = 16 * Checksums.CHUNK_BYTES;

  enum ReadFault {
    NONE,
    DIES,
    HANGS,
    SHORT,
    WRONG_CHECKSUM
  }

  final Map<Long, ByteString> replicas = new ConcurrentHashMap<>();
  final List<ReadBlockRequest> reads = new CopyOnWriteArrayList<>();
  final List<Long> suspected = new CopyOnWriteArrayList<>();
  final AtomicLong bytesServed = new AtomicLong();

  /** Strikes the packets that reach past {@link #goodBytes} of a block. */
  volatile ReadFault readFault = ReadFault.NONE;

  volatile long goodBytes;

  /** So many calls from now on are told that their token is stale. */
  final AtomicInteger staleTokens = new AtomicInteger();

  /** The authorization header of each call. */
  final List<String> shown = new CopyOnWriteArrayList<>();

  private final StandInCluster cluster;
  private final String id;
  private final Server server;
  final StandInTransferPort transferPort;

  StandInDatanode(StandInCluster cluster, String id) throws IOException {
    this.cluster = cluster;
    this.id = id;
    this.server = cluster.serve(0, () -> ServerInterceptors.intercept(this, new Gate()));
    this.transferPort = new StandInTransferPort(this);
  }

  private final class Gate implements ServerInterceptor {
    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
        ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
      headers.getAll(Headers.AUTHORIZATION).forEach(shown::add);
      return findsTokenStale()
          ? RpcErrors.refuse(call, staleToken())
          : next.startCall(call, headers);
    }
  }

  boolean findsTokenStale() {
    return staleTokens.getAndUpdate(left -> Math.max(0, left - 1)) > 0;
  }

  static EbbException staleToken() {
    return new EbbException(ErrorCode.STALE_TOKEN, "The token is stale.");
  }

  NodeAddress address() {
    return NodeAddress.newBuilder()
        .setId(id)
        .setName(id)
        .setHost("127.0.0.1")
        .setPort(server.getPort())
        .setTransferPort(cluster.servesFrames ? transferPort.number() : 0)
        .build();
  }

  @Override
  public void readBlock(ReadBlockRequest request, StreamObserver<Packet> observer) {
    ServerCallStreamObserver<Packet> call = (ServerCallStreamObserver<Packet>) observer;
    BooleanSupplier sendNext = answer(request, call);
    AtomicBoolean ended = new AtomicBoolean();
    call.setOnCancelHandler(() -> ended.set(true));
    call.setOnReadyHandler(
        () -> {
          while (!ended.get() && call.isReady()) {
            ended.set(!sendNext.getAsBoolean());
          }
        });
  }

  /** Each call of the result takes a step of the answer, and says whether there are more. */
  BooleanSupplier answer(ReadBlockRequest request, StreamObserver<Packet> to) {
    reads.add(request);
    ByteString replica = replicas.get(request.getReplica().getBlockId());
    if (replica == null) {
      to.onError(RpcErrors.toStatus(new EbbException(NOT_FOUND, "No such replica.")));
      return () -> false;
    }
    long wanted = request.getOffset() + request.getLength() + Checksums.CHUNK_BYTES - 1;
    int end = (int) Math.min(replica.size(), Checksums.chunkStart(wanted));
    AtomicInteger next = new AtomicInteger((int) Checksums.chunkStart(request.getOffset()));
    return () -> {
      int start = next.getAndAdd(READ_PACKET_BYTES);
      return sendPacket(to, replica, start, Math.min(end, start + READ_PACKET_BYTES));
    };
  }

  private boolean sendPacket(StreamObserver<Packet> call, ByteString replica, int start, int end) {
    ReadFault fault = end > goodBytes ? readFault : ReadFault.NONE;
    if (start >= end || fault == ReadFault.SHORT) {
      call.onCompleted();
      return false;
    } else if (fault == ReadFault.DIES) {
      call.onError(Status.UNAVAILABLE.asException());
      return false;
    } else if (fault == ReadFault.HANGS) {
      return false;
    }
    byte[] data = replica.substring(start, end).toByteArray();
    ByteString checksums = ByteString.copyFrom(Checksums.compute(ByteBuffer.wrap(data)));
    if (fault == ReadFault.WRONG_CHECKSUM) {
      // How many good chunks before a later one get through would depend on the socket.
      data[0] ^= 1;
    }
    bytesServed.addAndGet(data.length);
    call.onNext(
        Packet.newBuilder()
            .setOffset(start)
            .setData(ByteString.copyFrom(data))
            .setChecksums(checksums)
            .build());
    return true;
  }

  @Override
  public void getReplicaLength(ReplicaRef replica, StreamObserver<ReplicaLength> call) {
    Replies.now(
        call,
        () -> {
          ByteString bytes = replicas.get(replica.getBlockId());
          if (readFault == ReadFault.DIES) {
            throw new EbbException(UNREACHABLE, "It died.");
          } else if (bytes == null) {
            throw new EbbException(NOT_FOUND, "No such replica.");
          }
          return ReplicaLength.newBuilder().setLength(bytes.size()).build();
        });
  }

  @Override
  public void suspectReplica(ReplicaRef replica, StreamObserver<Empty> call) {
    suspected.add(replica.getBlockId());
    Replies.now(call, Empty::getDefaultInstance);
  }

  @Override
  public StreamObserver<WriteBlockRequest> writeBlock(StreamObserver<WriteAck> acks) {
    ((ServerCallStreamObserver<WriteAck>) acks).setOnCancelHandler(() -> {});
    return new Write(acks);
  }

  private final class Write implements StreamObserver<WriteBlockRequest> {
    private final StreamObserver<WriteAck> acks;
    private final List<String> members = new ArrayList<>(List.of(id));
    private WriteHeader header = WriteHeader.getDefaultInstance();
    private ByteString held = ByteString.EMPTY;
    private boolean ended;

    Write(StreamObserver<WriteAck> acks) {
      this.acks = acks;
    }

    @Override
    public void onNext(WriteBlockRequest request) {
      cluster.packets.add(request);
      if (ended) {
        return;
      }
      if (request.hasHeader()) {
        header = request.getHeader();
        header.getDownstreamList().forEach(node -> members.add(node.getId()));
      }
      Packet packet = request.getPacket();
      ByteString grown =
          held.substring(0, (int) Checksums.chunkStart(held.size())).concat(packet.getData());
      if (!isWellFormed(packet, grown)) {
        cluster.violations.add("bad packet at " + packet.getOffset() + " after " + held.size());
      }
      WriteFault fault = cluster.nextWriteFault();
      ended = fault != WriteFault.NONE || request.getDurability() == Durability.CLOSE;
      switch (fault) {
        case NONE -> {
          store(grown);
          acks.onNext(WriteAck.newBuilder().setLength(held.size()).build());
          if (ended) {
            acks.onCompleted();
          }
        }
        case HEAD_DIES -> acks.onError(Status.UNAVAILABLE.asException());
        case HEAD_HANGS -> store(grown);
        case HEAD_ENDS_THE_CALL -> acks.onCompleted();
        case TAIL_FAILS -> {
          store(grown);
          refuse(members.get(members.size() - 1), IO_ERROR);
        }
        case SEALED_INSIDE_THE_PACKET -> {
          store(grown.substring(0, (held.size() + grown.size() + 1) / 2));
          cluster.namenode.recovered.put(header.getReplica().getBlockId(), (long) held.size());
          refuse(id, REPLICA_CLOSED);
        }
      }
    }

    private boolean isWellFormed(Packet packet, ByteString grown) {
      ByteString repeated = held.substring((int) Checksums.chunkStart(held.size()));
      return packet.getOffset() == Checksums.chunkStart(held.size())
          && packet.getData().startsWith(repeated)
          && packet.getData().size() <= Limits.MAX_PACKET_BYTES
          && grown.size() <= header.getMaxLength()
          && Checksums.match(
              packet.getData().asReadOnlyByteBuffer(),
              packet.getChecksums().asReadOnlyByteBuffer());
    }

    private void store(ByteString bytes) {
      held = bytes;
      members.forEach(
          member ->
              cluster.datanodes.get(member).replicas.put(header.getReplica().getBlockId(), bytes));
    }

    private void refuse(String node, ErrorCode code) {
      PipelineFailure.Builder failure =
          PipelineFailure.newBuilder()
              .setNodeId(node)
              .setCause(new EbbException(code, "Refused by %s.", node).toFailure());
      acks.onNext(WriteAck.newBuilder().setFailure(failure).build());
      acks.onCompleted();
    }

    @Override
    public void onError(Throwable cancelled) {}

    @Override
    public void onCompleted() {}
  }
}
