package io.ebbfs.testcluster.chaos;

import static io.ebbfs.proto.ErrorCode.REFUSED;

import com.google.common.base.Ascii;
import com.google.common.base.Stopwatch;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.ControlDrainRequest;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.StartDrainRequest;
import io.ebbfs.testcluster.Polling;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;

/**
 * Drains one datanode after another, and wipes each the moment that it is called decommissioned.
 */
final class Drainer implements Actor {
  private static final String CHECKED = "proofs checked";
  private static final int MOST_AFTER_FAULTS = 20;

  private final Supervisor supervisor;
  private final EbbAdmin admin;
  private final Rot rot;
  private final Findings findings;
  private final Random random;
  private final List<Member> candidates;

  Drainer(
      Lab lab,
      Supervisor supervisor,
      EbbAdmin admin,
      Rot rot,
      Findings findings,
      Random random,
      Set<Member> veterans) {
    this.supervisor = supervisor;
    this.admin = admin;
    this.rot = rot;
    this.findings = findings;
    this.random = random;
    this.candidates =
        lab.members(Member.Kind.DATANODE).stream()
            .filter(member -> !veterans.contains(member))
            .toList();
  }

  @Override
  public void step() throws IOException, InterruptedException {
    Member node = Actor.pick(random, candidates);
    Optional<DatanodeReport> report = supervisor.reportOf(node);
    if (report.isEmpty()) {
      return;
    }
    List<String> target = List.of(report.get().getAddress().getId());
    try {
      admin.startDrain(
          StartDrainRequest.newBuilder()
              .addAllTargets(target)
              .setLimit(random.nextBoolean() ? 0 : 8 << 20)
              .setVerify(random.nextInt(4) == 0)
              .build());
    } catch (EbbException e) {
      if (e.code() != REFUSED) {
        throw e;
      }
      findings.did("drains refused", e.getMessage());
      return;
    }
    findings.did("drains started", node + " " + target);

    int fate = random.nextInt(5);
    if (fate < 2 && !isDoneWithin(target, Duration.ofMillis(random.nextInt(1000)))) {
      control(
          fate == 0 ? ControlDrainRequest.Action.CANCEL : ControlDrainRequest.Action.PAUSE, target);
      if (fate == 0 && !isDone(target)) {
        return;
      }
      isDoneWithin(target, Duration.ofMillis(random.nextInt(2000)));
      control(ControlDrainRequest.Action.RESUME, target);
    }
    Polling.until("the drain of " + node, () -> isDone(target));
    replace(node, target);
  }

  /** In a short campaign, the faults may have spoilt every chance to check a proof. */
  @Override
  public void finish() throws IOException, InterruptedException {
    for (int more = 0; more < MOST_AFTER_FAULTS && !findings.counts().contains(CHECKED); more++) {
      step();
    }
  }

  private void control(ControlDrainRequest.Action action, List<String> target) throws EbbException {
    try {
      admin.controlDrain(action, target);
      findings.did("drains told to " + Ascii.toLowerCase(action.name()), target.toString());
    } catch (EbbException e) {
      if (!isDone(target)) {
        throw e;
      }
      // It finished first.
    }
  }

  private boolean isDoneWithin(List<String> target, Duration time)
      throws IOException, InterruptedException {
    Stopwatch waiting = Stopwatch.createStarted();
    Polling.until("some time", () -> isDone(target) || waiting.elapsed().compareTo(time) > 0);
    return isDone(target);
  }

  /** A node whose drain was cancelled is not listed. */
  private boolean isDone(List<String> target) throws EbbException {
    return admin.drains(target).getDrainsList().stream()
        .anyMatch(drain -> drain.getState() == AdminState.DECOMMISSIONED);
  }

  private void replace(Member node, List<String> target) throws IOException, InterruptedException {
    node.wipe();
    findings.did("drains finished, and wiped", node.name);
    checkProof(target.get(0));
    node.startIfDown();
    supervisor.awaitDatanode(node);
  }

  /**
   * Repair would soon hide a false proof, so the node's blocks are counted at once. That tells
   * something only if every other node is live, and has reported, throughout.
   */
  private void checkProof(String wiped) throws EbbException {
    long beganMillis = System.currentTimeMillis();
    List<String> lacking = new ArrayList<>();
    try {
      admin.checkTree(
          EbbPath.ROOT,
          file ->
              file.getBlocksList().stream()
                  .filter(block -> reliedOn(block, wiped))
                  .forEach(
                      block ->
                          lacking.add(
                              new BlockId(block.getId()) + " of " + file.getStatus().getPath())));
    } catch (EbbException cutShort) {
      return;
    }

    if (othersReportedBefore(beganMillis, wiped) == Lab.DATANODES - 1) {
      findings.count(CHECKED);
      if (!lacking.isEmpty()) {
        findings.broke(
            Findings.Check.DECOMMISSIONED_IS_SAFE,
            "%s had fewer than %d other copies, as %s",
            Units.count(lacking.size(), "block"),
            Campaign.REPLICATION,
            lacking.get(0));
      }
    }
  }

  private boolean reliedOn(CheckedBlock block, String wiped) {
    return !rot.hasHit(block.getId())
        && block.getReplicasList().stream()
            .anyMatch(replica -> replica.getNode().getId().equals(wiped))
        && block.getReplicasList().stream()
                .filter(
                    replica -> replica.getAdminState() == AdminState.NORMAL && !replica.getBad())
                .count()
            < Campaign.REPLICATION;
  }

  private long othersReportedBefore(long millis, String wiped) throws EbbException {
    return admin.report().getDatanodesList().stream()
        .filter(
            node ->
                !node.getAddress().getId().equals(wiped)
                    && node.getLiveness() == Liveness.LIVE
                    && node.getReported()
                    && node.getLastReportMillis() < millis
                    && node.getFailedDisks() == 0)
        .count();
  }
}
