package io.ebbfs.client;

import static io.ebbfs.client.NamenodeLink.about;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.BucketServiceGrpc;
import io.ebbfs.proto.BucketStatus;
import io.ebbfs.proto.CreateBucketRequest;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.LabelVersionRequest;
import io.ebbfs.proto.Lifecycle;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.PurgeRequest;
import io.ebbfs.proto.RestoreRequest;
import io.ebbfs.proto.SetLifecycleRequest;
import io.ebbfs.proto.VersionPage;
import io.ebbfs.proto.VersionStatus;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Calls on buckets and their versions; {@code buckets.proto} says what each does. Thread-safe. */
public final class EbbBuckets {
  /** Gets each version of a listing. */
  @FunctionalInterface
  public interface Visitor {
    void visit(VersionStatus version) throws IOException;
  }

  private final NamenodeLink namenode;

  EbbBuckets(NamenodeLink namenode) {
    this.namenode = namenode;
  }

  public Outcome create(EbbPath path) throws EbbException {
    return namenode.call(
        BucketServiceGrpc.getCreateBucketMethod(),
        CreateBucketRequest.newBuilder()
            .setCall(namenode.nextCallId())
            .setPath(path.toString())
            .build());
  }

  public List<BucketStatus> list() throws EbbException {
    return namenode
        .call(BucketServiceGrpc.getListBucketsMethod(), Empty.getDefaultInstance())
        .getBucketsList();
  }

  /** With none, no version expires. */
  public Outcome setLifecycle(EbbPath bucket, Optional<Lifecycle> lifecycle) throws EbbException {
    SetLifecycleRequest.Builder request =
        SetLifecycleRequest.newBuilder().setCall(namenode.nextCallId()).setPath(bucket.toString());
    lifecycle.ifPresent(request::setLifecycle);
    return namenode.call(BucketServiceGrpc.getSetLifecycleMethod(), request.build());
  }

  /** Goes through the versions at and below a path, a page at a time, newest first within each. */
  public void versions(EbbPath path, Visitor visitor) throws IOException {
    namenode.receive(
        BucketServiceGrpc.getListVersionsMethod(),
        about(path),
        VersionPage::getVersionsList,
        visitor::visit);
  }

  /** Returns the new version. */
  public VersionStatus restore(EbbPath path, String versionId) throws EbbException {
    return namenode.call(
        BucketServiceGrpc.getRestoreVersionMethod(),
        RestoreRequest.newBuilder()
            .setCall(namenode.nextCallId())
            .setPath(path.toString())
            .setId(versionId)
            .build());
  }

  public Outcome purge(EbbPath path, String versionId) throws EbbException {
    return namenode.call(
        BucketServiceGrpc.getPurgeVersionMethod(),
        PurgeRequest.newBuilder()
            .setCall(namenode.nextCallId())
            .setPath(path.toString())
            .setId(versionId)
            .build());
  }

  /** Other tags stay. An empty value removes its tag. */
  public VersionStatus tag(EbbPath path, String versionId, Map<String, String> tags)
      throws EbbException {
    return label(path, versionId, LabelVersionRequest.newBuilder().putAllTags(tags));
  }

  public VersionStatus retain(EbbPath path, String versionId, Instant until) throws EbbException {
    return label(
        path,
        versionId,
        LabelVersionRequest.newBuilder().setRetainUntilMillis(until.toEpochMilli()));
  }

  public VersionStatus hold(EbbPath path, String versionId, boolean on) throws EbbException {
    return label(path, versionId, LabelVersionRequest.newBuilder().setLegalHold(on));
  }

  private VersionStatus label(EbbPath path, String versionId, LabelVersionRequest.Builder change)
      throws EbbException {
    return namenode.call(
        BucketServiceGrpc.getLabelVersionMethod(),
        change.setCall(namenode.nextCallId()).setPath(path.toString()).setId(versionId).build());
  }
}
