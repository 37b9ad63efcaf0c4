package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MICROSECOND;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import io.ebbfs.testcluster.sim.SimNode.Route;
import io.ebbfs.testcluster.sim.SimWriter.State;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class OpenFilesTest extends Story {
  @ParameterizedTest
  @EnumSource(names = {"BUFFER", "FLUSH", "SYNC"})
  void drainingAWholePipelineMovesItsBytesAndTheWriterGoesOn(Durability durability) {
    sim = cluster(6).start();
    SimWriter writer = open("/f", 1000, durability, "dn1", "dn2", "dn3");

    sim.drain("dn1", "dn2", "dn3");
    sim.awaitDecommissioned(SOON, "dn1", "dn2", "dn3");
    List.of("dn1", "dn2", "dn3").forEach(name -> sim.node(name).destroy());

    assertThat(sim.lengthOf("/f")).isEqualTo(1000);
    assertThat(sim.holders("/f")).containsExactly("dn4", "dn5", "dn6");
    closeFile(writer.write(500, durability));
    assertThat(sim.lengthOf("/f")).isEqualTo(1500);
  }

  @ParameterizedTest
  @ValueSource(strings = {"idle", "busy", "stalled", "dead"})
  void anOpenFileWithOneCopyHoldsUpNoDrain(String writerIs) {
    sim = cluster(3).start();
    SimWriter writer = open("/log", 1000, Durability.FLUSH, "dn1");
    switch (writerIs) {
      case "busy" -> IntStream.range(0, 1000).forEach(i -> writer.write(10, Durability.FLUSH));
      case "stalled" -> writer.stall();
      case "dead" -> writer.die(ofMinutes(20));
      default -> {}
    }

    sim.drain("dn1");
    sim.awaitDecommissioned(SOON, "dn1");

    assertThat(sim.holders(sim.blocksOf("/log").get(0))).hasSize(2);
    if (!writerIs.equals("dead")) {
      writer.resume();
      closeFile(writer);
    }
    assertThat(sim.lengthOf("/log")).isEqualTo(writerIs.equals("busy") ? 11_000 : 1000);
  }

  /** The drain begins at every point of a write in turn, from its creation to its close. */
  @Test
  void aDrainThatRacesAWriteFailsNeither() {
    for (int micros = 0; micros < 10_000; micros += 250) {
      sim = cluster(4).set(Settings.REPLICATION, "2").start();
      SimWriter writer = sim.create("/f", 2, BLOCK).on("dn1", "dn2");
      writer.write(1000, Durability.SYNC).write(1000, Durability.CLOSE);
      sim.run(Duration.ofNanos(micros * MICROSECOND));

      sim.drain("dn1", "dn2");
      sim.run(SOON);
      sim.converge(SOON);

      assertThat(writer.state()).isEqualTo(State.CLOSED);
      assertThat(sim.lengthOf("/f")).isEqualTo(2000);
      sim.close();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void copiesOnLeavingNodesAreEnoughToCloseOrRecoverAFile(boolean writerDies) {
    sim = cluster(3).start();
    SimWriter writer = open("/f", 1000, Durability.FLUSH, "dn1", "dn2", "dn3");
    sim.forceDrain("dn1", "dn2", "dn3");

    if (writerDies) {
      writer.die(Duration.ZERO);
      sim.run(SOON);
    } else {
      closeFile(writer);
    }

    assertThat(sim.lengthOf("/f")).isEqualTo(1000);
  }

  @ParameterizedTest
  @EnumSource
  void recoveryGoesOnWithoutAMemberThatFailsInIt(TrimTest.Lapse lapse) {
    sim = cluster(4).start();
    SimWriter writer = open("/f", 1000, Durability.FLUSH, "dn1", "dn2", "dn3");
    lapse.befall(sim.node("dn2"));

    writer.die(Duration.ZERO);

    sim.await("the block is sealed", ofSeconds(5), () -> sim.lengthOf("/f") == 1000);
  }

  @Test
  void aCloseAndARecoveryThatRaceOnLateReportsAgreeOnOneLength() {
    sim = cluster(4).start();
    SimWriter writer = open("/f", 1000, Durability.FLUSH, "dn1", "dn2", "dn3");
    sim.world.nodes().forEach(node -> node.cut(Route.BEATS));
    writer.write(500, Durability.CLOSE);
    BlockId block = new BlockId(onlyBlockOf("/f"));
    sim.namenode.run().tell(monitor -> monitor.recover(block));
    sim.run(ofSeconds(8));
    assertThat(writer.state()).isEqualTo(State.OPEN);

    sim.world.nodes().forEach(SimNode::reconnect);
    awaitIdle(writer);
    sim.converge(SOON);

    assertThat(writer.state()).isEqualTo(State.CLOSED);
    assertThat(sim.lengthOf("/f")).isEqualTo(1500);
  }

  @ParameterizedTest
  @ValueSource(strings = {"dn1", "dn2"})
  void theSealedLengthDecidesWhichCopyIsGoodWhoeverReportsFirst(String first) {
    sim = cluster(3).start();
    SimWriter writer = open("/f", 1000, Durability.SYNC, "dn1", "dn2", "dn3");
    awaitIdle(writer.write(500, Durability.BUFFER));
    sim.node("dn1").kill();
    closeFile(writer);
    sim.world.nodes().forEach(SimNode::kill);
    sim.namenode.restart();

    sim.node(first).start();
    sim.run(ofSeconds(30));
    sim.world.nodes().forEach(SimNode::start);
    sim.converge(SOON);

    assertThat(sim.lengthOf("/f")).isEqualTo(1500);
    assertThat(sim.deletes()).isEmpty();
    assertThat(sim.copies()).extracting(copy -> copy.target().name).contains("dn1");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void syncedBytesOutliveAPowerLossOfTheWholePipelineThatTheWriterSurvives(int replication) {
    sim = cluster(replication).start();
    String[] all = sim.world.nodes().stream().map(node -> node.name).toArray(String[]::new);
    SimWriter writer = open("/f", 1000, Durability.SYNC, all);
    awaitIdle(writer.write(500, Durability.BUFFER));

    sim.world.nodes().forEach(SimNode::cutPower);
    writer.close();
    sim.run(ofSeconds(40));
    sim.world.nodes().forEach(SimNode::start);
    sim.converge(ofSeconds(5));

    assertThat(sim.lengthOf("/f")).isEqualTo(1000);
    awaitIdle(writer);
    assertThat(writer.state()).as("it is told of the loss").isEqualTo(State.FAILED);
  }

  @Test
  void anOpenBlockHoldsUpTheDrainOfAMemberThatHasLostItsDisk() {
    sim = cluster(4).disks(2, 100 * BLOCK).start();
    open("/f", 1000, Durability.SYNC, "dn1", "dn2").die(ofMinutes(20));
    sim.run(SOON);
    SimNode member = sim.node("dn1");
    member.failDisk(member.storage.find(onlyBlockOf("/f")).disk);
    sim.run(SOON);

    sim.drain("dn1");
    sim.awaitDecommissioned(SOON, "dn1");

    assertThat(sim.lengthOf("/f")).isEqualTo(1000);
  }

  @Test
  void recoveryDoesNotSealAtTheLengthOfAReplicaThatHasSinceBeenLost() {
    sim = cluster(2).disks(2, 100 * BLOCK).start();
    SimWriter writer = open("/f", 1000, Durability.SYNC, "dn1", "dn2");
    awaitIdle(writer.write(500, Durability.BUFFER));
    sim.node("dn2").kill();
    sim.node("dn2").start();
    writer.die(ofSeconds(5));
    sim.run(SOON);
    SimNode longest = sim.node("dn1");

    longest.failDisk(longest.storage.find(onlyBlockOf("/f")).disk);
    sim.converge(ofSeconds(10));

    assertThat(sim.lengthOf("/f")).isEqualTo(1000);
  }
}
