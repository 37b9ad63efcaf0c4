package io.ebbfs.namenode.mirroring;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.Limits;
import io.ebbfs.common.text.Lifecycles;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.namenode.history.Rules;
import io.ebbfs.namenode.namespace.BucketPath;
import io.ebbfs.namenode.namespace.Buckets;
import io.ebbfs.namenode.namespace.User;
import io.ebbfs.proto.BucketList;
import io.ebbfs.proto.BucketStatus;
import io.ebbfs.proto.CreateBucketRequest;
import io.ebbfs.proto.Event;
import io.ebbfs.proto.Lifecycle;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.SetLifecycleRequest;
import io.ebbfs.proto.rows.BucketRow;

/** The decisions on operators' calls about buckets. */
public final class BucketAdmin {
  private BucketAdmin() {}

  public static Outcome create(Transaction tx, CreateBucketRequest request, User user, String who)
      throws EbbException {
    EbbPath path = EbbPath.of(request.getPath());
    return Buckets.create(tx, path, user)
        ? changed(tx, who, path.toString(), "Created the bucket %s.".formatted(path))
        : Outcome.getDefaultInstance();
  }

  public static Outcome setLifecycle(Transaction tx, SetLifecycleRequest request, String who)
      throws EbbException {
    BucketPath at = Buckets.named(tx, request.getPath());
    BucketRow.Builder bucket = tx.require(Schema.BUCKETS, at.bucket()).toBuilder().clearLifecycle();
    if (request.hasLifecycle()) {
      bucket.setLifecycle(checked(request.getLifecycle()));
    }
    tx.put(Schema.BUCKETS, at.bucket(), bucket.build());
    return changed(
        tx, who, at.root(), "In %s, %s.".formatted(at, Lifecycles.describe(bucket.getLifecycle())));
  }

  private static Lifecycle checked(Lifecycle lifecycle) throws EbbException {
    if (lifecycle.getExpireNoncurrentMillis() <= 0) {
      throw new EbbException(INVALID_ARGUMENT, "Versions must expire after a time above 0.");
    }
    if (lifecycle.getKeep() < 0 || lifecycle.getKeep() > Limits.MAX_KEPT_VERSIONS) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "A lifecycle keeps from 0 to %,d versions, not %d.",
          Limits.MAX_KEPT_VERSIONS,
          lifecycle.getKeep());
    }
    return lifecycle;
  }

  private static Outcome changed(Transaction tx, String who, String bucket, String what) {
    EventLog.append(tx, who, Event.Kind.BUCKET_CHANGED, bucket, what);
    return Outcome.newBuilder().addChanges(what).build();
  }

  public static BucketList list(View view, User user) {
    BucketList.Builder list = BucketList.newBuilder();
    for (BucketPath at : Buckets.all(view, user)) {
      BucketRow bucket = view.require(Schema.BUCKETS, at.bucket());
      BucketStatus.Builder status =
          list.addBucketsBuilder()
              .setSite(Buckets.siteOf(view, at))
              .setVersions(bucket.getVersions())
              .setBytes(bucket.getBytes())
              .setCatchingUp(bucket.getUnfinished() > 0);
      if (bucket.hasLifecycle()) {
        status.setLifecycle(bucket.getLifecycle());
      }
      Rules.of(view, at.bucket()).forEach(rule -> status.addTargets(rule.getRule().getName()));
    }
    return list.build();
  }
}
