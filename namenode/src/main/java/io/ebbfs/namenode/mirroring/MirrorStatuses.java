package io.ebbfs.namenode.mirroring;

import com.google.common.collect.Lists;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.Limits;
import io.ebbfs.common.security.Routes;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.Passes;
import io.ebbfs.namenode.history.Rules;
import io.ebbfs.namenode.namespace.BucketPath;
import io.ebbfs.namenode.namespace.Buckets;
import io.ebbfs.namenode.namespace.User;
import io.ebbfs.proto.MirrorList;
import io.ebbfs.proto.MirrorStatus;
import io.ebbfs.proto.MirrorsRequest;
import io.ebbfs.proto.rows.BacklogRow;
import io.ebbfs.proto.rows.OutboxRow;
import io.ebbfs.proto.rows.RuleRow;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Tells how each mirror is doing, from its totals and the heads of its lanes. */
public final class MirrorStatuses {
  private static final int FAILURES_SHOWN = 10;

  /** Entries that have failed stay at the head of their lane, among those that are under way. */
  private static final int HEAD_ENTRIES = Limits.MAX_MIRROR_WORKERS + FAILURES_SHOWN;

  private final Dispatcher dispatcher;

  public MirrorStatuses(Dispatcher dispatcher) {
    this.dispatcher = dispatcher;
  }

  public MirrorList get(MirrorsRequest request) throws EbbException {
    MirrorList.Builder list = MirrorList.newBuilder();
    // One at a time, so that the dispatcher's steps pass in between.
    for (RuleRow rule : dispatcher.observe((state, rows, nowNanos) -> chosen(rows, request))) {
      dispatcher
          .observe((state, rows, nowNanos) -> statusOf(state, rows, rule.getId(), nowNanos))
          .ifPresent(list::addMirrors);
    }
    return list.setWorkers(dispatcher.observe((state, rows, nowNanos) -> state.workers(nowNanos)))
        .build();
  }

  private static List<RuleRow> chosen(View view, MirrorsRequest request) throws EbbException {
    if (request.getBucket().isEmpty()) {
      return Buckets.all(view, User.SYSTEM).stream()
          .flatMap(at -> Rules.of(view, at.bucket()).stream())
          .toList();
    }
    BucketPath bucket = Buckets.named(view, request.getBucket());
    return request.getTarget().isEmpty()
        ? Rules.of(view, bucket.bucket())
        : RuleEdits.select(view, bucket, request.getTarget());
  }

  private static Optional<MirrorStatus> statusOf(
      Dispatch state, View view, long id, long nowNanos) {
    RuleRow rule = view.get(Schema.RULES, id);
    if (rule == null) {
      return Optional.empty();
    }

    BacklogRow totals = view.require(Schema.BACKLOGS, id);
    String outage = rule.getOutage();
    MirrorStatus.Builder status =
        MirrorStatus.newBuilder()
            .setBucket(BucketPath.of(view, rule.getBucket(), "").root())
            .setRule(rule.getRule())
            .setAddress(Routes.addresses(view.require(Schema.PEERS, id).getRoute()))
            .setPending(totals.getPending())
            .setPendingBytes(totals.getPendingBytes())
            .setShipped(totals.getShipped())
            .setShippedBytes(totals.getShippedBytes())
            .setFailed(outage.isEmpty() ? totals.getFailed() : totals.getPending())
            .setOutage(outage)
            .setCaughtUp(
                totals.getPending() == 0
                    && !Passes.isWalking(rule)
                    && view.require(Schema.BUCKETS, rule.getBucket()).getUnfinished() == 0);
    if (totals.hasExisting()) {
      status.setExisting(totals.getExisting());
    }
    if (totals.hasResync()) {
      status.setResync(totals.getResync());
    }
    state.queueOf(id).ifPresent(queue -> addActivity(status, view, queue, totals, nowNanos));
    return Optional.of(status.build());
  }

  private static void addActivity(
      MirrorStatus.Builder status, View view, RuleQueue queue, BacklogRow totals, long nowNanos) {
    status
        .setInFlight((int) queue.inFlight(any -> true))
        .setBytesPerSecond(queue.sent(0, nowNanos));
    long nowMillis = System.currentTimeMillis();
    queue
        .ready
        .readers()
        .forEach(
            (lane, reader) -> {
              for (OutboxRow entry :
                  Lists.transform(
                      reader.head(view, totals.getFailed() == 0 ? 1 : HEAD_ENTRIES),
                      Map.Entry::getValue)) {
                if (!lane.isBackground()) {
                  status.setLagMillis(
                      Math.max(status.getLagMillis(), nowMillis - entry.getQueuedMillis()));
                }
                if (!entry.getFailure().isEmpty() && status.getFailuresCount() < FAILURES_SHOWN) {
                  status
                      .addFailuresBuilder()
                      .setPath(status.getBucket() + entry.getVersion().getPath())
                      .setVersionId(entry.getVersion().getId())
                      .setCause(entry.getFailure());
                }
              }
            });
  }
}
