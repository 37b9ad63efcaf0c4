package io.ebbfs.namenode.replication;

import static io.ebbfs.proto.AdminState.ENTERING_MAINTENANCE;
import static io.ebbfs.proto.AdminState.READ_ONLY;
import static io.ebbfs.proto.Blocked.Reason.NOT_ENOUGH_NODES;
import static io.ebbfs.proto.Command.Action.DNA_INVALIDATE;
import static io.ebbfs.proto.Command.Action.DNA_TRANSFER;
import static io.ebbfs.proto.Command.Action.DNA_WITHDRAW;
import static io.ebbfs.proto.JudgeRequest.Question.SAFE_TO_REMOVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.replication.DrainProgress.Obstacle;
import io.ebbfs.namenode.replication.ScriptedCluster.Node;
import io.ebbfs.namenode.status.NamenodeReadings;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.JudgeRequest.Question;
import io.ebbfs.proto.Refusals;
import io.ebbfs.proto.Transfer;
import io.ebbfs.proto.Verdict.Answer;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.PolicyRow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Things that change in the middle of a drain, a copy or a verdict. */
class MidwayTest {
  private static final long CRAWL = 1024;

  private ScriptedCluster cluster;
  private Node first;

  @BeforeEach
  void start() throws IOException {
    cluster = new ScriptedCluster();
    first = cluster.join("old");
  }

  @AfterEach
  void theAuditFoundNothing() {
    assertThat(cluster.core.tally().auditFindings.sum()).isZero();
  }

  @Test
  void maintenanceDoesNotWaitForBlocksThatItsNodeHasLost() {
    cluster.store(1, 0, first);
    cluster.store(2, 0, first);
    first.become(ENTERING_MAINTENANCE);
    assertThat(first.progress().left().blocks()).isEqualTo(2);

    first.lose(1);
    assertThat(first.progress().left().blocks()).isOne();
    first.swapDisk();

    assertThat(cluster.proofs).extracting(Proof::node).contains(first.id);
  }

  @Test
  void aNodeThatIsRemovedAndAtOnceDrainedAgainStillAnswersForItsBlocks() {
    cluster.store(1, 0, first);
    cluster.join("new");
    first.drain(CRAWL);
    assertThat(first.told(DNA_TRANSFER)).hasSize(1);

    first.isRemoved();
    first.drain(CRAWL);

    assertThat(cluster.proofs).isEmpty();
    assertThat(first.progress().left().blocks()).isOne();
  }

  @Test
  void blocksThatOnlyWaitTheirTurnAreNoLongerBlocked() {
    for (long block = 1; block <= 5; block++) {
      cluster.store(block, 0, first);
    }
    first.drain(CRAWL);
    assertThat(first.progress().obstacles())
        .extracting(Obstacle::reason)
        .containsExactly(NOT_ENOUGH_NODES);

    cluster.join("new");

    assertThat(first.told(DNA_TRANSFER)).hasSize(1);
    assertThat(first.progress().obstacles()).isEmpty();
  }

  @Test
  void aCopyIsCalledOffWhenAStrictPolicyRulesOutItsTarget() {
    PolicyRow.Builder policy = PolicyRow.newBuilder();
    policy.getPolicyBuilder().addSharesBuilder().setPool("old").setWeight(1);
    cluster.core.policyChanged(1, policy.build());
    cluster.store(1, 1, first);
    cluster.join("new");
    first.drain(CRAWL);
    assertThat(first.told(DNA_TRANSFER)).hasSize(1);

    policy.getPolicyBuilder().setStrict(true);
    cluster.core.policyChanged(1, policy.build());
    cluster.run();

    assertThat(first.told(DNA_WITHDRAW)).hasSize(1);
  }

  @Test
  void aNodeIsNotSafeToRemoveWhileItsCopyMayJustifyATrim() {
    Node second = cluster.join("old");
    first.become(READ_ONLY);
    cluster.store(1, 0, second);
    cluster.core.safeModeHeld(true);
    cluster.store(2, 0, first, second);
    assertThat(cluster.ask(SAFE_TO_REMOVE, first).answer()).isEqualTo(Answer.CANNOT_TELL);

    cluster.core.safeModeHeld(false);

    // The fuller node loses its copy, which leaves the only one on the node in question.
    assertThat(cluster.ask(SAFE_TO_REMOVE, first).answer()).isEqualTo(Answer.NO);
    assertThat(second.told(DNA_INVALIDATE)).hasSize(1);
  }

  @Test
  void aNodeIsNotOkToStopWhileTheOnlyOtherCopyMayBeTrimmed() {
    Node second = cluster.join("old");
    cluster.join("old");
    cluster.core.safeModeHeld(true);
    cluster.store(1, 0, first, second);

    assertThat(cluster.ask(Question.OK_TO_STOP, first).answer()).isEqualTo(Answer.CANNOT_TELL);
  }

  @Test
  void aLimitedCopyGivesItsStreamUpToRepair() throws IOException {
    cluster.core.setCeilings(
        Ceilings.from(Config.of(Path.of(""), Map.of(Settings.MAX_STREAMS.key(), "1"))));
    cluster.store(1, 0, first);
    cluster.store(2, 0, first);
    cluster.join("new");
    first.drain(CRAWL);
    long waiting = 3 - first.told(DNA_TRANSFER).get(0).getTransfers(0).getBlockId();

    cluster.core.blockChanged(
        new BlockId(waiting),
        BlockRow.newBuilder().setLength(ScriptedCluster.BLOCK).setReplication(2).build());
    cluster.run();
    assertThat(first.told(DNA_WITHDRAW)).hasSize(1);
    first.isRefused(ErrorCode.REFUSED);

    assertThat(first.told(DNA_TRANSFER).get(1).getTransfers(0))
        .returns(waiting, Transfer::getBlockId)
        .returns(0L, Transfer::getBytesPerSecond);
  }

  @Test
  void nothingIsTrimmedUntilTheLastRemovalHasEnded() {
    Node second = cluster.join("old");
    cluster.store(1, 0, second);
    cluster.store(2, 0, first, second);
    cluster.core.turn(cluster.now(), MonitorCore.BUDGET); // The holders are challenged.
    cluster.core.holdTrims();
    cluster.core.holdTrims();

    cluster.core.releaseTrims();
    cluster.run();
    assertThat(second.told(DNA_INVALIDATE)).isEmpty();
    cluster.core.releaseTrims();
    cluster.run();
    assertThat(second.told(DNA_INVALIDATE)).hasSize(1);
  }

  @Test
  void refusedCopiesAreCountedByReasonAndNotAsFailures() {
    cluster.store(1, 0, first);
    Node target = cluster.join("new");
    first.drain(0);

    first.isRefused(ErrorCode.NO_SPACE);
    first.isRefused(ErrorCode.NODE_LEAVING);
    target.become(READ_ONLY);

    assertThat(NamenodeReadings.of(cluster.core.tally()).numbers())
        .containsEntry(
            "copies.refused",
            Map.of(Map.of("reason", "full"), 1.0, Map.of("reason", "leaving"), 2.0))
        .containsEntry("copies.failed", Map.of(Map.of(), 0.0));
    assertThat(first.progress().tally().getRefusals())
        .isEqualTo(Refusals.newBuilder().setTargetFull(1).setTargetLeaving(2).build());
  }
}
