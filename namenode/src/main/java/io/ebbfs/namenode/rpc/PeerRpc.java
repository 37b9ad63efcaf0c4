package io.ebbfs.namenode.rpc;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Replies;
import io.ebbfs.common.security.RollingBlockKeys;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.mirroring.Greetings;
import io.ebbfs.namenode.namespace.BlockLayer;
import io.ebbfs.namenode.namespace.Buckets;
import io.ebbfs.namenode.namespace.Grants;
import io.ebbfs.namenode.namespace.Queries;
import io.ebbfs.namenode.namespace.VersionQueries;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.Greeting;
import io.ebbfs.proto.LocateResponse;
import io.ebbfs.proto.PeerLocateRequest;
import io.ebbfs.proto.PeerServiceGrpc;
import io.ebbfs.proto.rows.GrantRow;
import io.grpc.stub.StreamObserver;

/** Other sites' questions, each about the one bucket that its token was granted. */
public final class PeerRpc extends PeerServiceGrpc.PeerServiceImplBase {
  private final RowStore store;
  private final VersionQueries versions;
  private final BlockTokens tokens;

  public PeerRpc(RowStore store, BlockLayer blocks, RollingBlockKeys blockKeys) {
    this.store = store;
    this.versions = new VersionQueries(new Queries(store, blocks));
    this.tokens = new BlockTokens(blockKeys, store);
  }

  @Override
  public void greet(Empty request, StreamObserver<Greeting> call) {
    Replies.now(
        call,
        () -> store.read(rows -> Greetings.of(rows, Buckets.named(rows, grant(rows).getBucket()))));
  }

  @Override
  public void locateForPeer(PeerLocateRequest request, StreamObserver<LocateResponse> call) {
    Replies.now(
        call,
        () ->
            tokens.forReader(
                store.read(rows -> versions.locateForPeer(rows, request, grant(rows)))));
  }

  private static GrantRow grant(View rows) throws EbbException {
    return Grants.of(rows, Caller.principal().tokenId());
  }
}
