package io.ebbfs.namenode.history;

import static java.util.stream.Collectors.toMap;

import io.ebbfs.namenode.editlog.OutboxKey;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.VersionStatus;
import io.ebbfs.proto.rows.Delivery;
import io.ebbfs.proto.rows.OutboxRow;
import io.ebbfs.proto.rows.RuleRow;
import io.ebbfs.proto.rows.VersionRow;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Tells how far a version has come at each target. */
public final class Deliveries {
  /** Over all targets, a version is in the first of these states that it has at any. */
  private static final List<VersionStatus.State> WORST_FIRST =
      List.of(
          VersionStatus.State.FAILED, VersionStatus.State.PENDING, VersionStatus.State.COMPLETED);

  private Deliveries() {}

  /** {@code root} is the bucket's path, and {@code rules} are its. */
  public static VersionStatus status(View view, String root, List<RuleRow> rules, VersionRow row) {
    List<VersionStatus.AtTarget> targets =
        rules.stream().flatMap(rule -> at(view, rule, row).stream()).toList();
    VersionStatus.State overall =
        WORST_FIRST.stream()
            .filter(state -> targets.stream().anyMatch(target -> target.getState() == state))
            .findFirst()
            .orElse(VersionStatus.State.NOT_MIRRORED);
    return VersionStatus.newBuilder()
        .setPath(root + row.getVersion().getPath())
        .setVersion(row.getVersion())
        .setState(row.getReplica() ? VersionStatus.State.REPLICA : overall)
        .addAllTargets(targets)
        .setPendingPurge(row.getPurging())
        .build();
  }

  /** Empty if the rule has not shipped it and is not going to. */
  public static Optional<VersionStatus.AtTarget> at(View view, RuleRow rule, VersionRow row) {
    Delivery delivery = Outbox.deliveryOf(row, rule.getId());
    VersionStatus.AtTarget.Builder target =
        VersionStatus.AtTarget.newBuilder()
            .setName(rule.getRule().getName())
            .setResetId(delivery.getResetId())
            .setResyncedMillis(delivery.getResyncedMillis());

    OutboxRow entry =
        delivery.getPosition() == 0
            ? null
            : view.require(Schema.OUTBOX, new OutboxKey(rule.getId(), delivery.getPosition()));
    // The entry of a version from before the rule is only in case the target has it by other ways.
    if (entry != null
        && (entry.getWhole() || delivery.getConfirmed() || row.getReplica() || row.getPurging())) {
      String failure = rule.getOutage().isEmpty() ? entry.getFailure() : rule.getOutage();
      target
          .setFailure(failure)
          .setState(failure.isEmpty() ? VersionStatus.State.PENDING : VersionStatus.State.FAILED);
    } else if (Passes.willShip(view, rule, row)) {
      target.setState(VersionStatus.State.PENDING);
    } else if (delivery.getConfirmed()) {
      target.setState(VersionStatus.State.COMPLETED);
    } else {
      return Optional.empty();
    }
    return Optional.of(target.build());
  }

  /** The positions of its entries that a close must wait for, by rule. */
  public static Map<Long, Long> synchronous(View view, long bucket, VersionRow row) {
    return Rules.of(view, bucket).stream()
        .filter(rule -> rule.getRule().getSync() && row.containsDeliveries(rule.getId()))
        .collect(toMap(RuleRow::getId, rule -> Outbox.deliveryOf(row, rule.getId()).getPosition()));
  }
}
