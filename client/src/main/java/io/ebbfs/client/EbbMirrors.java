package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.NOT_FOUND;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.security.Routes;
import io.ebbfs.proto.AddMirrorRequest;
import io.ebbfs.proto.BucketStatus;
import io.ebbfs.proto.ChangeMirrorsRequest;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.GrantRequest;
import io.ebbfs.proto.MirrorList;
import io.ebbfs.proto.MirrorPace;
import io.ebbfs.proto.MirrorRule;
import io.ebbfs.proto.MirrorServiceGrpc;
import io.ebbfs.proto.MirrorsRequest;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.Peer;
import io.ebbfs.proto.Site;
import java.time.Duration;

/** An operator's calls on mirrors; {@code mirroring.proto} says what each does. Thread-safe. */
public final class EbbMirrors {
  private final NamenodeLink namenode;

  EbbMirrors(NamenodeLink namenode) {
    this.namenode = namenode;
  }

  /**
   * Has an admin of the target grant its bucket, and adds the rule with that grant. The credential
   * itself is shown to the target alone, and kept nowhere.
   *
   * @param rule its target needs only the path of the bucket
   */
  public Outcome add(
      EbbPath bucket, MirrorRule rule, boolean existing, Config target, Credential targetAdmin)
      throws EbbException {
    GrantRequest asked =
        GrantRequest.newBuilder()
            .setBucket(rule.getTarget().getBucket())
            .setSource(siteOf(bucket))
            .build();
    Peer.Builder peer = Peer.newBuilder();
    try (Channels channels = new Channels(target, targetAdmin)) {
      peer.setRoute(Routes.to(target))
          .setToken(
              NamenodeLink.callByCall(channels, target)
                  .call(MirrorServiceGrpc.getGrantMirrorMethod(), asked)
                  .getToken());
    } catch (EbbException e) {
      throw e.reworded("Cannot mirror to %s. %s", rule.getName(), e.getMessage());
    }

    return namenode.call(
        MirrorServiceGrpc.getAddMirrorMethod(),
        AddMirrorRequest.newBuilder()
            .setCall(namenode.nextCallId())
            .setBucket(bucket.toString())
            .setRule(rule)
            .setPeer(peer)
            .setExisting(existing)
            .build());
  }

  private Site siteOf(EbbPath bucket) throws EbbException {
    return new EbbBuckets(namenode)
        .list().stream()
            .map(BucketStatus::getSite)
            .filter(site -> site.getBucket().equals(bucket.toString()))
            .findAny()
            .orElseThrow(
                () ->
                    new EbbException(
                        NOT_FOUND,
                        "%s: Is not a bucket; 'ebb bucket list' shows them, and 'ebb bucket create'"
                            + " makes one.",
                        bucket));
  }

  /** An empty bucket stands for all of them, as an empty target does here and below. */
  public MirrorList status(String bucket, String target) throws EbbException {
    return namenode.call(
        MirrorServiceGrpc.getGetMirrorsMethod(),
        MirrorsRequest.newBuilder().setBucket(bucket).setTarget(target).build());
  }

  public Outcome setPaused(EbbPath bucket, String target, boolean paused) throws EbbException {
    return change(bucket, target, ChangeMirrorsRequest.newBuilder().setPaused(paused));
  }

  public Outcome setPace(EbbPath bucket, String target, MirrorPace pace) throws EbbException {
    return change(bucket, target, ChangeMirrorsRequest.newBuilder().setPace(pace));
  }

  public Outcome remove(EbbPath bucket, String target) throws EbbException {
    return change(
        bucket, target, ChangeMirrorsRequest.newBuilder().setRemove(Empty.getDefaultInstance()));
  }

  public Outcome startResync(EbbPath bucket, String target, Duration olderThan)
      throws EbbException {
    return change(
        bucket, target, ChangeMirrorsRequest.newBuilder().setResyncOlderThan(olderThan.toMillis()));
  }

  public Outcome cancelResync(EbbPath bucket, String target) throws EbbException {
    return change(
        bucket,
        target,
        ChangeMirrorsRequest.newBuilder().setCancelResync(Empty.getDefaultInstance()));
  }

  private Outcome change(EbbPath bucket, String target, ChangeMirrorsRequest.Builder change)
      throws EbbException {
    return namenode.call(
        MirrorServiceGrpc.getChangeMirrorsMethod(),
        change
            .setCall(namenode.nextCallId())
            .setBucket(bucket.toString())
            .setTarget(target)
            .build());
  }
}
