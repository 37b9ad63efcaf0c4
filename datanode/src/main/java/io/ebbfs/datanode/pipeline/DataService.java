package io.ebbfs.datanode.pipeline;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.rpc.Replies;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.datanode.store.ReplicaStore;
import io.ebbfs.proto.BlockGrant.Mode;
import io.ebbfs.proto.DataServiceGrpc;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.Packet;
import io.ebbfs.proto.ReadBlockRequest;
import io.ebbfs.proto.ReplicaLength;
import io.ebbfs.proto.ReplicaLocation;
import io.ebbfs.proto.ReplicaRef;
import io.ebbfs.proto.WriteAck;
import io.ebbfs.proto.WriteBlockRequest;
import io.grpc.stub.ServerCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.io.Closeable;
import java.time.Duration;
import java.util.concurrent.Semaphore;

/** What clients, and the members before this one in a pipeline, call. */
public final class DataService extends DataServiceGrpc.DataServiceImplBase implements Closeable {
  /** So many reads at a time get large buffers; stalled ones cannot take more memory than that. */
  private static final int MAX_READ_AHEADS = 64;

  private final Semaphore readAheads = new Semaphore(MAX_READ_AHEADS);
  private final ReplicaStore store;
  private final Peers peers;
  private final Counter bytesRead;
  private final Counter bytesWritten;

  public DataService(
      ReplicaStore store, Network network, Duration clientTimeout, MetricRegistry metrics) {
    this.store = store;
    this.peers = new Peers(network, clientTimeout);
    this.bytesRead = metrics.counter("read.bytes");
    this.bytesWritten = metrics.counter("written.bytes");
  }

  @Override
  public void readBlock(ReadBlockRequest request, StreamObserver<Packet> call) {
    try {
      Bearer.current().check(permit -> permit.requireRead(request));
      store.blockOf(request.getReplica());
      new BlockRead(store, request, (ServerCallStreamObserver<Packet>) call, readAheads, bytesRead)
          .start();
    } catch (EbbException e) {
      call.onError(RpcErrors.toStatus(e));
    }
  }

  @Override
  public StreamObserver<WriteBlockRequest> writeBlock(StreamObserver<WriteAck> call) {
    BlockWrite write =
        new BlockWrite(
            store,
            peers,
            Bearer.current(),
            (ServerCallStreamObserver<WriteAck>) call,
            bytesWritten);
    write.start();
    return write;
  }

  @Override
  public void getReplicaLength(ReplicaRef replica, StreamObserver<ReplicaLength> call) {
    Bearer bearer = Bearer.current();
    Replies.on(
        store.readers(),
        call,
        () ->
            ReplicaLength.newBuilder()
                .setLength(store.readableLength(granted(bearer, Mode.READ, replica)))
                .build());
  }

  @Override
  public void suspectReplica(ReplicaRef replica, StreamObserver<Empty> call) {
    Replies.later(
        call,
        () ->
            store
                .recheck(granted(Bearer.current(), Mode.READ, replica))
                .thenApply(bad -> Empty.getDefaultInstance()));
  }

  @Override
  public void locateReplica(ReplicaRef replica, StreamObserver<ReplicaLocation> call) {
    Bearer bearer = Bearer.current();
    Replies.on(store.readers(), call, () -> store.locate(granted(bearer, Mode.INSPECT, replica)));
  }

  private long granted(Bearer bearer, Mode mode, ReplicaRef replica) throws EbbException {
    bearer.check(permit -> permit.require(mode, replica.getBlockId()));
    return store.blockOf(replica);
  }

  @Override
  public void close() {
    peers.close();
  }
}
