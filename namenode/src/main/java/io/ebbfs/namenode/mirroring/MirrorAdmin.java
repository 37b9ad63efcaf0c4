package io.ebbfs.namenode.mirroring;

import static io.ebbfs.namenode.editlog.Answers.await;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.security.Claims;
import io.ebbfs.common.security.Keyring;
import io.ebbfs.common.security.Principal;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.namespace.BucketPath;
import io.ebbfs.namenode.namespace.Buckets;
import io.ebbfs.namenode.namespace.FirstAnswers;
import io.ebbfs.namenode.namespace.Grants;
import io.ebbfs.namenode.namespace.User;
import io.ebbfs.namenode.tokens.TokenAdmin;
import io.ebbfs.proto.Access;
import io.ebbfs.proto.AddMirrorRequest;
import io.ebbfs.proto.ChangeMirrorsRequest;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.Grant;
import io.ebbfs.proto.GrantRequest;
import io.ebbfs.proto.Greeting;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.Peer;
import io.ebbfs.proto.PeerServiceGrpc;
import io.ebbfs.proto.Site;
import java.util.List;
import java.util.Map;

/** Runs operators' changes of mirrors. The methods block. */
public final class MirrorAdmin {
  private final RowStore store;
  private final NamespaceWriter writer;
  private final FirstAnswers answers;
  private final Keyring keys;
  private final Peers peers;

  public MirrorAdmin(
      RowStore store, NamespaceWriter writer, FirstAnswers answers, Keyring keys, Peers peers) {
    this.store = store;
    this.writer = writer;
    this.answers = answers;
    this.keys = keys;
    this.peers = peers;
  }

  /** All the tokens of one source cluster have one user, so that they can be revoked together. */
  public Grant grant(GrantRequest request, String who) throws EbbException {
    EbbPath.of(request.getSource().getBucket());
    Principal asked =
        Principal.of(
            "mirror/" + request.getSource().getClusterId(),
            List.of(),
            Access.Role.MIRROR,
            Claims.LONGEST_LIFETIME);
    Map.Entry<Site, Principal> granted =
        await(
            writer.submit(
                tx -> {
                  BucketPath bucket = Buckets.named(tx, request.getBucket());
                  Buckets.checkCaughtUp(tx, bucket);
                  RuleEdits.checkNotItself(request.getSource(), Buckets.siteOf(tx, bucket));
                  Grants.add(tx, asked.tokenId(), bucket, request.getSource());
                  return Map.entry(Buckets.siteOf(tx, bucket), TokenAdmin.issue(tx, asked, who));
                }));
    return Grant.newBuilder()
        .setTarget(granted.getKey())
        .setToken(keys.sign(granted.getValue()))
        .build();
  }

  public Outcome add(AddMirrorRequest request, User user, String who) throws EbbException {
    try (Snapshot rows = store.snapshot()) {
      Buckets.named(rows, request.getBucket());
    }
    Greeting peer = greet(request.getPeer());
    return await(
        answers.once(
            request.getCall(),
            request,
            user,
            Outcome.parser(),
            tx -> new RuleEdits(tx, request.getBucket(), who).add(request, peer)));
  }

  private Greeting greet(Peer peer) throws EbbException {
    try {
      return await(peers.call(peer, PeerServiceGrpc.getGreetMethod(), Empty.getDefaultInstance()));
    } catch (EbbException e) {
      // With its own code, the caller would take the failure for this namenode's.
      throw new EbbException(
              REFUSED, "This cluster's namenode cannot use the target. %s", e.getMessage())
          .causedBy(e);
    }
  }

  public Outcome change(ChangeMirrorsRequest request, User user, String who) throws EbbException {
    return await(
        answers.once(
            request.getCall(),
            request,
            user,
            Outcome.parser(),
            tx -> new RuleEdits(tx, request.getBucket(), who).change(request)));
  }
}
