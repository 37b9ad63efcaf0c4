package io.ebbfs.namenode.mirroring;

import io.ebbfs.namenode.editlog.OutboxKey;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.Lane;
import io.ebbfs.namenode.history.LastWriter;
import io.ebbfs.namenode.history.Stacks;
import io.ebbfs.namenode.namespace.BucketPath;
import io.ebbfs.namenode.namespace.VersionQueries;
import io.ebbfs.proto.MirrorTask;
import io.ebbfs.proto.OfferRequest;
import io.ebbfs.proto.TaskId;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.rows.OutboxRow;
import io.ebbfs.proto.rows.RuleRow;
import io.ebbfs.proto.rows.VersionRow;

/** Makes a worker's task of an entry in the outbox. */
final class Tasks {
  private Tasks() {}

  static MirrorTask of(View view, RuleRow rule, long position) {
    OutboxRow entry = view.require(Schema.OUTBOX, new OutboxKey(rule.getId(), position));
    VersionRow row =
        view.require(Schema.VERSIONS, Stacks.keyOf(rule.getBucket(), entry.getVersion()));
    BucketPath at = BucketPath.of(view, rule.getBucket(), entry.getVersion().getPath());
    return MirrorTask.newBuilder()
        .setId(
            TaskId.newBuilder()
                .setRule(rule.getId())
                .setPosition(position)
                .setRevision(entry.getRevision()))
        .setPath(at.toString())
        .setBackground(Lane.of(position).isBackground())
        .setOffer(
            OfferRequest.newBuilder()
                .setIntent(intentOf(entry, row))
                .setVersion(versionOf(rule, row))
                .addAllParents(VersionQueries.parentsOf(view, at)))
        .build();
  }

  /** A purge lifts locks, but not by changes made to a replica if those are to stay here. */
  private static Version versionOf(RuleRow rule, VersionRow row) {
    Version version = row.getVersion();
    return row.getPurging() && row.getReplica() && !rule.getRule().getReplicaMetadata()
        ? version.toBuilder()
            .setMetadata(LastWriter.withStampsOfSite(version.getMetadata(), version.getId()))
            .build()
        : version;
  }

  private static OfferRequest.Intent intentOf(OutboxRow entry, VersionRow row) {
    if (row.getPurging()) {
      return OfferRequest.Intent.PURGE;
    }
    if (!entry.getWhole()) {
      return OfferRequest.Intent.UPDATE;
    }
    return entry.getResetId().isEmpty() ? OfferRequest.Intent.STORE : OfferRequest.Intent.RESYNC;
  }
}
