package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Simulation.MIB;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.ebbfs.common.NodeId;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.ControlDrainRequest.Action;
import io.ebbfs.proto.StartDrainRequest;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import io.ebbfs.testcluster.sim.SimWriter.State;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;

/** A test that tells a story of a simulated cluster. All its times are simulated. */
abstract class Story {
  /** The modelled disks move 100 MiB a second, so ten of these. */
  static final long BLOCK = 10 * MIB;

  /** Far less than any timeout, so that a story that ends within it has waited for none. */
  static final Duration SOON = ofSeconds(2);

  /** Long enough for a silent node to be declared dead. */
  static final Duration UNTIL_DEAD = ofMinutes(11);

  Simulation sim;

  static Simulation.Builder cluster(int nodes) {
    return Simulation.seed(7).nodes(nodes);
  }

  @AfterEach
  void endSimulation() {
    if (sim != null) {
      sim.close();
    }
  }

  void awaitDead(String name) {
    sim.await(name + " is dead", UNTIL_DEAD, () -> sim.world.journal.row(sim.node(name)).getDead());
  }

  void awaitReported(String name) {
    NodeId id = new NodeId(sim.node(name).id);
    sim.run(ofMillis(10));
    sim.await(
        name + " has reported", ofMinutes(1), () -> sim.monitor().nodes().find(id).isReported());
  }

  List<String> racksOf(long block) {
    return sim.holders(block).stream().map(name -> sim.node(name).rack).distinct().toList();
  }

  long onlyBlockOf(String path) {
    return Iterables.getOnlyElement(sim.blocksOf(path));
  }

  /** Opens a file on some nodes, and returns once its first bytes are acknowledged. */
  SimWriter open(String path, long bytes, Durability durability, String... on) {
    SimWriter writer = sim.create(path, on.length, BLOCK).on(on).write(bytes, durability);
    awaitIdle(writer);
    return writer;
  }

  void awaitIdle(SimWriter writer) {
    sim.await("the writer is idle", ofSeconds(10), writer::isIdle);
  }

  void closeFile(SimWriter writer) {
    writer.close();
    awaitIdle(writer);
    assertThat(writer.state()).isEqualTo(State.CLOSED);
  }

  static StartDrainRequest.Builder drainOf(String... targets) {
    return StartDrainRequest.newBuilder().addAllTargets(List.of(targets));
  }

  void start(StartDrainRequest.Builder drain) {
    assertThat(sim.await(sim.operator.start(drain))).isEmpty();
  }

  void control(Action action, String... targets) {
    sim.await(sim.operator.control(action, targets));
  }

  void awaitState(String name, AdminState state, Duration limit) {
    sim.await(name + " is " + state, limit, () -> sim.stateOf(name) == state);
  }

  List<SimNode> nodes(String... names) {
    return Stream.of(names).map(sim::node).toList();
  }

  int replicasOn(String name) {
    return sim.node(name).storage.all().size();
  }
}
