package io.ebbfs.namenode.mirroring;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.history.Rules;
import io.ebbfs.namenode.namespace.BucketPath;
import io.ebbfs.namenode.namespace.User;
import io.ebbfs.namenode.namespace.VersionQueries;
import io.ebbfs.proto.LocateRequest;
import io.ebbfs.proto.LocateResponse;
import io.ebbfs.proto.MirrorRule;
import io.ebbfs.proto.Peer;
import io.ebbfs.proto.PeerLocateRequest;
import io.ebbfs.proto.PeerServiceGrpc;
import io.ebbfs.proto.Site;
import io.ebbfs.proto.rows.RuleRow;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;

/**
 * Finds a version that has not arrived yet at the sites that mirror to this one and back. The
 * reader gets that site's datanodes and block tokens, so no byte passes through a namenode.
 */
public final class PeerReads {
  private final RowStore store;
  private final Peers peers;
  private final Executor threads;

  public PeerReads(RowStore store, Peers peers, Executor threads) {
    this.store = store;
    this.peers = peers;
    this.threads = threads;
  }

  /** Fails with {@code notHere} if no peer has anything newer than what is known here. */
  public CompletableFuture<LocateResponse> locate(
      LocateRequest request, User user, EbbException notHere) throws EbbException {
    List<CompletableFuture<LocateResponse>> answers = new ArrayList<>();
    try (Snapshot rows = store.snapshot()) {
      BucketPath at =
          VersionQueries.reach(rows, request.getPath(), user).orElseThrow(() -> notHere);
      List<Site> sources = rows.require(Schema.BUCKETS, at.bucket()).getSourcesList();
      for (RuleRow row : Rules.of(rows, at.bucket())) {
        MirrorRule rule = row.getRule();
        if (sources.contains(rule.getTarget())
            && (request.getPeer().isEmpty() || request.getPeer().equals(rule.getName()))) {
          answers.add(
              ask(rule.getName(), rows.require(Schema.PEERS, row.getId()), at, request, user));
        }
      }
    }
    if (answers.isEmpty()) {
      throw notHere;
    }
    return Peers.firstOf(answers)
        .exceptionallyCompose(failure -> CompletableFuture.failedFuture(notHere));
  }

  private CompletableFuture<LocateResponse> ask(
      String name, Peer peer, BucketPath at, LocateRequest request, User user) {
    PeerLocateRequest question =
        PeerLocateRequest.newBuilder()
            .setPath(at.path())
            .setVersionId(request.getVersionId())
            .setOffset(request.getOffset())
            .setUser(user.name())
            .addAllGroups(user.groups())
            .setAdmin(user.isSuperuser())
            .build();
    // The first call to a site sets up TLS, which is too slow for a network thread.
    return CompletableFuture.completedFuture(question)
        .thenComposeAsync(
            asked -> peers.call(peer, PeerServiceGrpc.getLocateForPeerMethod(), asked), threads)
        .thenApply(
            found -> {
              checkReadable(at, found.getVersionId(), request.getVersionId().isEmpty(), user);
              return found.toBuilder()
                  .setStatus(found.getStatus().toBuilder().setPath(at.toString()))
                  .setPeer(name)
                  .setPeerRoute(peer.getRoute())
                  .build();
            });
  }

  /** The peer may not have heard yet of a delete, a purge or a change of mode at this site. */
  private void checkReadable(BucketPath at, String id, boolean asNewest, User user) {
    try (Snapshot rows = store.snapshot()) {
      VersionQueries.checkReadableFromPeer(rows, at, id, asNewest, user);
    } catch (EbbException e) {
      throw new CompletionException(e);
    }
  }
}
