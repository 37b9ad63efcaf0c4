package io.ebbfs.namenode.commands;

import io.ebbfs.common.config.Config;
import io.ebbfs.namenode.admission.AppliedHosts;
import io.ebbfs.namenode.decommission.AdminEdits;
import io.ebbfs.namenode.decommission.ReplicationSettings;
import io.ebbfs.namenode.decommission.ShortfallRefusal;
import io.ebbfs.proto.ControlDrainRequest;
import io.ebbfs.proto.LimitRequest;
import io.ebbfs.proto.MaintenanceRequest;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.StartDrainRequest;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** Runs the commands that one edit decides. Each blocks, and costs O(nodes). */
public final class DrainCommands {
  private final AdminEdits edits;
  private final AppliedHosts applied;
  private final ShortfallRefusal refusal;
  private final ReplicationSettings replication;

  public DrainCommands(
      AdminEdits edits, AppliedHosts applied, ShortfallRefusal refusal, Config config) {
    this.edits = edits;
    this.applied = applied;
    this.refusal = refusal;
    this.replication = ReplicationSettings.from(config);
  }

  public Outcome start(StartDrainRequest request, String who) throws IOException {
    return edits.audited(
        who,
        "drain start",
        request.getTargetsList(),
        () -> {
          DrainStart.Decision decision =
              edits.submit(
                  (tx, census) -> DrainStart.decide(tx, census, replication, request, who));
          if (decision.shortfall().isPresent()) {
            throw refusal.of(decision.shortfall().get(), "--force");
          }
          return AdminEdits.logged(decision.outcome());
        });
  }

  public Outcome control(ControlDrainRequest request, String who) throws IOException {
    return run(
        who,
        "drain " + request.getAction().name().toLowerCase(Locale.ROOT),
        request.getTargetsList(),
        (tx, census) -> DrainControl.decide(tx, census, applied.in(tx), request, who));
  }

  public Outcome limit(LimitRequest request, String who) throws IOException {
    return run(
        who,
        "drain limit",
        request.getTargetsList(),
        (tx, census) -> DrainLimits.decide(tx, request, who));
  }

  public Outcome maintenance(MaintenanceRequest request, String who) throws IOException {
    return run(
        who,
        "node maintenance",
        request.getTargetsList(),
        (tx, census) -> MaintenanceStart.decide(tx, census, replication, request, who));
  }

  private Outcome run(
      String who, String command, List<String> targets, AdminEdits.Decision<Outcome> decision)
      throws IOException {
    return edits.audited(who, command, targets, () -> AdminEdits.logged(edits.submit(decision)));
  }
}
