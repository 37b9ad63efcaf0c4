package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MILLISECOND;
import static io.ebbfs.testcluster.sim.Events.SECOND;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.testcluster.sim.History.DeleteOrder;
import io.ebbfs.testcluster.sim.SimNode.Route;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrimTest extends Story {
  private static final Setup SLOW_DELETES =
      new Setup(10_000, MonitorCore.BUDGET, 4 * SECOND, MILLISECOND);

  /** The ways in which a node can be of no use without the namenode's knowing at once. */
  enum Lapse {
    KILLED,
    POWERED_OFF,
    PAUSED,
    CUT_OFF;

    void befall(SimNode node) {
      switch (this) {
        case KILLED -> node.kill();
        case POWERED_OFF -> node.cutPower();
        case PAUSED -> node.pause();
        case CUT_OFF -> node.cut(Route.BEATS);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aNodeThatReturnsAndGoesAgainJustifiesNoTrim(Lapse lapse) {
    sim = cluster(4).set(Settings.DEAD_AFTER, "1m").start();
    sim.put("/f", 3, 10, BLOCK, "dn1", "dn2", "dn3");
    sim.node("dn1").kill();
    sim.converge(ofMinutes(2));
    sim.node("dn2").pause();

    // The trims wait for dn2's answer, and by then dn1 has gone again.
    sim.node("dn1").start();
    awaitReported("dn1");
    lapse.befall(sim.node("dn1"));
    sim.run(ofSeconds(40));
    sim.node("dn2").resume();
    sim.run(ofMinutes(2));

    assertThat(sim.deletes()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aHolderThatDoesNotAnswerJustifiesNoTrim(Lapse lapse) {
    sim = cluster(3).start();
    sim.put("/f", 3, 10, BLOCK);
    lapse.befall(sim.node("dn1"));

    sim.client.setReplication("/f", 2);
    sim.run(ofMinutes(1));

    assertThat(sim.deletes()).isEmpty();
  }

  @Test
  void aSurplusIsTrimmedOnceHoweverOftenItIsJudgedMeanwhile() {
    sim = cluster(4).setup(SLOW_DELETES).set(Settings.DECOMMISSION_INTERVAL, "1s").start();
    sim.put("/f", 4, 20, BLOCK);

    sim.client.setReplication("/f", 3);
    sim.run(ofMillis(100));
    sim.addNode("/r1");
    sim.converge(ofSeconds(10));

    assertThat(sim.deletes())
        .extracting(DeleteOrder::block)
        .containsExactlyInAnyOrderElementsOf(sim.blocksOf("/f"));
  }

  @Test
  void aCopyThatIsBeingDeletedIsReplacedElsewhereIfItIsWantedAgain() {
    sim = cluster(4).setup(SLOW_DELETES).start();
    sim.put("/f", 3, 1, BLOCK, "dn1", "dn2", "dn3");
    sim.client.setReplication("/f", 2);
    sim.run(ofMillis(100));

    sim.client.setReplication("/f", 3);
    sim.converge(ofSeconds(10));

    assertThat(sim.copies()).extracting(copy -> copy.target().name).containsExactly("dn4");
  }

  @ParameterizedTest
  @ValueSource(strings = {"datanode restarts", "connection breaks", "namenode restarts"})
  void deletesThatWereAcceptedAndNotDoneAreOrderedAgain(String mishap) {
    sim = cluster(3).setup(SLOW_DELETES).start();
    sim.put("/trimmed", 3, 10, BLOCK);
    sim.put("/deleted", 3, 10, BLOCK);
    sim.client.setReplication("/trimmed", 1);
    sim.client.delete("/deleted");
    sim.run(ofSeconds(1));

    for (SimNode node : sim.world.nodes()) {
      switch (mishap) {
        case "datanode restarts" -> {
          node.kill();
          node.start();
        }
        case "connection breaks" -> node.resetConnection();
        default -> sim.namenode.restart();
      }
    }
    sim.converge(ofSeconds(30));

    assertThat(sim.world.nodes()).flatMap(node -> node.storage.all()).hasSize(10);
  }

  @ParameterizedTest
  @ValueSource(strings = {"dn1", "dn2"})
  void aTrimThatACeilingHoldsBackIsJudgedAgainBeforeItIsSent(String failing) {
    sim = cluster(3).set(Settings.INVALIDATE_SHARE, "0.1").start();
    sim.put("/kept", 2, 1, BLOCK, "dn1", "dn2");
    sim.put("/deleted", 1, 1, BLOCK, "dn3");
    sim.client.delete("/deleted");
    sim.run(ofMillis(100));
    sim.client.setReplication("/kept", 1);
    sim.run(ofMillis(100));

    sim.node(failing).failDisk(sim.node(failing).storage.disks.get(0));
    sim.converge(ofSeconds(10));

    assertThat(sim.holders("/kept")).hasSize(1);
  }

  @Test
  void aMisplacedBlockIsCopiedBeforeItIsTrimmed() {
    sim = cluster(3).start();
    sim.put("/f", 2, 20, BLOCK);

    sim.addNode("/r2");
    sim.converge(ofSeconds(5));

    assertThat(sim.deletes()).hasSize(20);
    for (DeleteOrder delete : sim.deletes()) {
      long copiedAt = sim.world.history.of(delete.block()).on(sim.node("dn4")).firstStoredAt;
      assertThat(copiedAt).isBetween(0L, delete.time());
    }
  }

  @Test
  void cancellingADrainWithdrawsItsCopiesAndEndsAtExactlyTheReplication() {
    sim = cluster(6).racks(2).start();
    sim.put("/f", 3, 200, BLOCK);
    sim.drain("dn1");
    sim.run(ofSeconds(1));

    sim.cancel("dn1");
    sim.run(ofMillis(10));
    int ordered = sim.copies().size();
    sim.converge(SOON);

    assertThat(sim.copies()).hasSize(ordered);
    assertThat(sim.deletes()).isNotEmpty().hasSizeLessThan(ordered);
  }

  @Test
  void aDecommissionedNodeThatWasEmptiedCountsForNothingWhenItReturns() {
    sim = cluster(4).start();
    sim.put("/f", 3, 10, BLOCK, "dn1", "dn2", "dn3");
    sim.drain("dn1");
    sim.awaitDecommissioned(SOON, "dn1");
    sim.node("dn1").emptyDisks();

    sim.cancel("dn1");
    sim.converge(SOON);

    assertThat(sim.deletes()).isEmpty();
  }

  @Test
  void whenEveryCopyIsBadNoneIsDeleted() {
    sim = cluster(4).start();
    sim.put("/f", 3, 1, BLOCK);
    for (SimNode node : sim.world.nodes()) {
      node.rot(onlyBlockOf("/f"));
      node.scan();
    }

    sim.run(ofMinutes(1));

    assertThat(sim.report().getMissingBlocks()).isOne();
    assertThat(sim.deletes()).isEmpty();
  }

  @Test
  void anOldBackupDeletesNothingAndSaysWhy() {
    sim = cluster(3).start();
    sim.put("/f", 1, 5, BLOCK);
    int backup = sim.world.commits.count();
    sim.client.setReplication("/f", 3);
    sim.put("/later", 3, 5, BLOCK);

    sim.namenode.restoreBackup(backup);
    sim.run(ofMinutes(1));

    assertThat(sim.deletes()).isEmpty();
    assertThat(sim.report().getSafeMode().getReason()).contains("old copy");
  }

  @Test
  void aNodeThatOwesADeleteIsNoTargetThoughTheReplicasDiskIsGone() {
    sim = cluster(2).disks(2, 100 * BLOCK).setup(SLOW_DELETES).start();
    sim.put("/f", 2, 1, BLOCK);
    sim.client.setReplication("/f", 1);
    sim.run(ofMillis(100));
    SimNode deleting = sim.deletes().get(0).node();

    deleting.failDisk(deleting.storage.find(onlyBlockOf("/f")).disk);
    sim.client.setReplication("/f", 2);
    sim.run(SOON.dividedBy(2));
    assertThat(sim.copies()).isEmpty();

    sim.converge(ofSeconds(10));
  }

  @Test
  void aCopyThatIsReportedWhileItsReplicaIsBeingDeletedGivesBackItsCredit() {
    sim = cluster(2).setup(SLOW_DELETES).start();
    sim.put("/f", 2, 1, BLOCK);
    SimNode target = sim.node("dn2");
    target.rot(onlyBlockOf("/f"));
    target.scan();
    sim.await("its replacement is on its way", SOON, () -> !sim.copies().isEmpty());
    target.cut(Route.BEATS);
    sim.run(ofMillis(500));

    sim.client.setReplication("/f", 1);
    sim.await("the bad copy is trimmed", SOON, () -> !sim.deletes().isEmpty());
    target.reconnect();

    sim.converge(ofSeconds(10));
  }
}
