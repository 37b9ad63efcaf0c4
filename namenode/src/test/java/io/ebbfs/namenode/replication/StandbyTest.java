package io.ebbfs.namenode.replication;

import static io.ebbfs.proto.Command.Action.DNA_INVALIDATE;
import static io.ebbfs.proto.Command.Action.DNA_TRANSFER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.monitor.MonitoredBlocks;
import io.ebbfs.namenode.replication.ScriptedCluster.Node;
import io.ebbfs.proto.ErrorCode;
import java.io.IOException;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** A standby's monitor, and the moments after it takes over. */
class StandbyTest {
  private final ScriptedCluster cluster = new ScriptedCluster();
  private final MonitorCore core = cluster.core;
  private final MonitoredBlocks blocks =
      new MonitoredBlocks(core, new MonitorInbox(), new Random(1), 2);
  private final Node one;
  private final Node two;

  StandbyTest() throws IOException {
    core.standBy();
    one = cluster.join("default");
    two = cluster.join("default");
  }

  private void takeOver() {
    core.epochBegan(2);
    core.takeOver();
    cluster.run();
  }

  private void assertWriteIsRefusedAs(ErrorCode code) {
    assertThatThrownBy(() -> blocks.choosePipeline(new BlockId(9), 2, 0, 1, node -> true))
        .isInstanceOfSatisfying(EbbException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  @Test
  void aNodeThatDiesBeforeItReportsToTheNewActiveAnswersForEveryBlock() {
    cluster.store(1, 0, two);
    one.drain(0);
    two.drain(0);

    core.epochBegan(2);
    core.takeOver();
    core.linkBroke(one);
    cluster.run();

    assertThat(one.progress().left().blocks()).isOne();
    assertThat(cluster.proofs).isEmpty();
  }

  @Test
  void aLiveNodeThatTheOtherNamenodeGaveUpOnIsRevivedWithTheTakeover() {
    core.nodeChanged(one.id, core.nodes().find(one.id).row().toBuilder().setDead(true).build());
    cluster.run();
    assertThat(cluster.revived).isEmpty();

    core.epochBegan(2);
    core.takeOver();

    assertThat(cluster.revived).containsExactly(one.id);
  }

  @Test
  void itOrdersAndProvesNothingUntilItTakesOver() {
    Node leaving = cluster.join("default");
    Node empty = cluster.join("default");
    cluster.store(1, 0, one, two);
    cluster.store(2, 0, leaving);
    leaving.drain(0);
    empty.drain(0);

    assertThat(one.told(DNA_INVALIDATE)).isEmpty();
    assertThat(two.told(DNA_INVALIDATE)).isEmpty();
    assertThat(leaving.told(DNA_TRANSFER)).isEmpty();
    assertThat(cluster.proofs).isEmpty();
    takeOver();
    assertThat(one.told(DNA_INVALIDATE).size() + two.told(DNA_INVALIDATE).size()).isOne();
    assertThat(leaving.told(DNA_TRANSFER)).hasSize(1);
    assertThat(cluster.proofs).extracting(Proof::node).containsOnly(empty.id);
  }

  @Test
  void noTrimRestsOnACopyThatWasReportedBeforeTheTakeover() {
    cluster.store(1, 0, one, two);
    cluster.run();
    two.withholdsReports = true;

    takeOver();
    cluster.run();

    assertThat(one.told(DNA_INVALIDATE)).isEmpty();
    assertThat(two.told(DNA_INVALIDATE)).isEmpty();
  }

  @Test
  void reportsThatComeBeforeTheirEditWaitForItAndKeepTheirOrder() {
    one.gain(1);
    two.gain(1);
    two.lose(1);

    cluster.store(1, 0);
    cluster.run();

    assertThat(core.safeMode().isOutOfDate()).isFalse();
    assertThat(blocks.locate(new BlockId(1))).extracting(node -> node.getId()).containsOnly("dn1");
  }

  @Test
  void aLackOfNodesIsNoFinalAnswerUntilTheyHaveHadTimeToConnect() throws EbbException {
    core.linkBroke(two);

    takeOver();

    blocks.checkWritable();
    assertWriteIsRefusedAs(ErrorCode.NOT_READY);
    assertThatThrownBy(blocks::checkStarted).hasMessageContaining("just taken over");
    for (int i = 0; i < 6; i++) {
      cluster.run();
    }
    assertWriteIsRefusedAs(ErrorCode.NOT_ENOUGH_NODES);
    blocks.checkStarted();
  }

  @Test
  void aNodeThatItLostTouchWithMayHoldAnyBlockThatIsShort() {
    core.linkBroke(two);
    cluster.store(1, 0); // The active has copied it to the second node.
    takeOver();

    two.drain(0);
    cluster.run();

    assertThat(cluster.proofs).isEmpty();
  }
}
