package io.ebbfs.testcluster.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.Verdict.Answer;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VerdictsTest extends Story {
  private Answer okToStop(String... names) {
    return sim.await(sim.operator.okToStop(nodes(names))).answer();
  }

  private Answer safeToRemove(String... names) {
    return sim.await(sim.operator.safeToRemove(nodes(names))).answer();
  }

  @Test
  void nodesMayStopOnlyIfDataStaysReadableAndWritable() {
    sim = cluster(5).start();
    sim.put("/f", 2, 1, BLOCK, "dn1", "dn2");

    assertThat(okToStop("dn1", "dn3", "dn4")).isEqualTo(Answer.YES);
    assertThat(okToStop("dn1", "dn2")).isEqualTo(Answer.NO);
    assertThat(okToStop("dn1", "dn3", "dn4", "dn5")).isEqualTo(Answer.NO);
  }

  @Test
  void aHolderThatHasSilentlyDiedGetsNoYes() {
    sim = cluster(4).start();
    sim.put("/f", 2, 1, BLOCK, "dn1", "dn2");
    sim.drain("dn1");
    sim.awaitDecommissioned(SOON, "dn1");
    assertThat(safeToRemove("dn1")).isEqualTo(Answer.YES);

    sim.node("dn2").destroy();

    assertThat(safeToRemove("dn1")).isEqualTo(Answer.CANNOT_TELL);
    assertThat(okToStop(sim.copies().get(0).target().name)).isEqualTo(Answer.CANNOT_TELL);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeadNodeWithAnOnlyCopyIsNotSafeToRemoveAndAskingChangesNothing(boolean namenodeRestarts) {
    sim = cluster(4).start();
    sim.put("/f", 1, 1, BLOCK, "dn1");
    sim.node("dn1").kill();
    awaitDead("dn1");
    if (namenodeRestarts) {
      sim.namenode.restart();
    }
    sim.run(SOON);
    int edits = sim.world.commits.count();

    assertThat(safeToRemove("dn1")).isEqualTo(namenodeRestarts ? Answer.CANNOT_TELL : Answer.NO);

    assertThat(sim.world.commits.count()).isEqualTo(edits);
    assertThatThrownBy(() -> sim.await(sim.operator.remove(nodes("dn1"), false)))
        .hasMessageContaining("not proven safe");
    assertThat(sim.await(sim.operator.remove(nodes("dn1"), true))).isPresent();
  }

  @Test
  void aMemberThatHasNotReportedASealedBlockIsNotCountedOn() {
    sim = cluster(4).start();
    open("/f", 1000, Durability.SYNC, "dn1", "dn2");
    sim.node("dn2").storage.lose(sim.node("dn2").storage.find(onlyBlockOf("/f")));
    sim.node("dn1").ignoresTransfers = true;

    sim.drain("dn2");
    sim.await("the block is sealed", SOON, () -> sim.lengthOf("/f") == 1000);

    assertThat(okToStop("dn1")).isNotEqualTo(Answer.YES);
  }

  @Test
  void aRemovedNodeIsShutDownAndRefusedForGood() {
    sim = cluster(4).start();
    sim.put("/f", 3, 5, BLOCK);
    start(drainOf("dn1"));
    sim.awaitDecommissioned(SOON, "dn1");

    sim.await(sim.operator.remove(nodes("dn1"), false));
    sim.run(SOON);

    assertThat(sim.node("dn1").isRunning()).isFalse();
    sim.namenode.restart();
    sim.node("dn1").start();
    sim.converge(SOON);
    assertThat(sim.node("dn1").isRunning()).isFalse();
    assertThat(sim.stateOf("dn1")).isEqualTo(AdminState.REMOVED);
  }
}
