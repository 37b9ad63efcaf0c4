package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MILLISECOND;
import static io.ebbfs.testcluster.sim.Events.SECOND;

import com.google.common.collect.ImmutableMap;
import io.ebbfs.common.config.Setting;
import io.ebbfs.common.config.Settings;
import io.ebbfs.testcluster.sim.SimNode.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Random faults, most of which pass. Each run draws its own mix, so that rare pairs come up. */
final class Faults {
  /** The ceilings that an operator may set in a storm, and to what. */
  static final ImmutableMap<Setting<?>, String> CEILINGS =
      ImmutableMap.of(
          Settings.MAX_STREAMS, "1",
          Settings.WORK_MULTIPLIER, "1",
          Settings.INVALIDATE_SHARE, "0.1",
          Settings.PENDING_TIMEOUT, "1s");

  private final Simulation sim;
  private final Events events;
  private final Actor storm;
  private int count;

  Faults(Simulation sim, Actor storm) {
    this.sim = sim;
    this.events = sim.world.events;
    this.storm = storm;
  }

  int count() {
    return count;
  }

  void begin() {
    List<Consumer<SimNode>> all =
        List.of(
            node -> briefly(node::kill, node::start),
            node -> briefly(node::cutPower, node::start),
            node -> briefly(node::pause, node::resume),
            node -> briefly(() -> node.cut(Route.values()), node::reconnect),
            node -> briefly(() -> node.cut(events.oneOf(List.of(Route.values()))), node::reconnect),
            node -> briefly(() -> node.setFull(true), () -> node.setFull(false)),
            SimNode::resetConnection,
            this::cutRackPower,
            this::damage,
            this::rot,
            this::changeMachines,
            node -> upset(events.oneOf(sim.namenodes.all())),
            node -> toggleCeiling());
    List<Consumer<SimNode>> mix = new ArrayList<>(all);
    mix.removeIf(fault -> events.chance(0.5));
    storm.atRandom(
        events.oneOf(List.of(400, 1000, 3000)) * MILLISECOND,
        () -> strike(mix.isEmpty() ? all : mix));
    if (sim.namenodes.arePair()) {
      storm.atRandom(events.oneOf(List.of(1500, 4000)) * MILLISECOND, this::upsetPair);
    }
  }

  private void strike(List<Consumer<SimNode>> mix) {
    List<SimNode> nodes = sim.world.nodes();
    count++;
    events.oneOf(mix).accept(nodes.isEmpty() ? sim.addNode("/r1") : events.oneOf(nodes));
  }

  /** It may end at once, or only after the node has been declared dead. */
  private void briefly(Runnable begin, Runnable end) {
    begin.run();
    storm.after(events.random().nextLong(events.oneOf(List.of(1, 4, 16)) * SECOND), end);
  }

  private void cutRackPower(SimNode one) {
    for (SimNode node : sim.world.nodes()) {
      if (node.rack.equals(one.rack)) {
        briefly(node::cutPower, node::start);
      }
    }
  }

  private void damage(SimNode node) {
    List<SimReplica> replicas = node.storage.all();
    if (events.chance(0.5) || replicas.isEmpty()) {
      node.failDisk(events.oneOf(node.storage.disks));
    } else {
      briefly(node::kill, node::start);
      node.storage.all().stream().filter(replica -> events.chance(0.3)).forEach(node.storage::lose);
    }
  }

  private void rot(SimNode node) {
    List<SimReplica> replicas = node.storage.all();
    if (!replicas.isEmpty()) {
      briefly(() -> node.rot(events.oneOf(replicas).block), node::scan);
    }
  }

  private void changeMachines(SimNode node) {
    switch (events.random().nextInt(5)) {
      case 0 -> node.destroy();
      case 1 -> sim.reinstall(node);
      case 2 -> {
        briefly(node::kill, node::start);
        node.rack = "/r" + events.random().nextInt(1, 4);
      }
      case 3 -> {
        briefly(node::kill, node::start);
        node.pool = events.oneOf(sim.world.nodes()).pool;
      }
      default -> sim.addNode(node.rack, node.pool);
    }
  }

  private void upset(SimNamenode namenode) {
    Actor process = namenode.run().process;
    switch (events.random().nextInt(5)) {
      case 0 -> namenode.restart();
      case 1 -> briefly(namenode::kill, namenode::start);
      case 2 -> briefly(namenode::cutPower, namenode::start);
      case 3 ->
          briefly(() -> sim.namenodes.holdSafeMode(true), () -> sim.namenodes.holdSafeMode(false));
      default -> briefly(process::pause, process::resume);
    }
  }

  private void upsetPair() {
    count++;
    Namenodes pair = sim.namenodes;
    SimNamenode active = pair.leader().machine;
    SimNamenode either = events.oneOf(pair.all());
    Actor process = active.run().process;
    switch (events.random().nextInt(10)) {
      case 0 -> upset(either);
      case 1 -> pair.zkfc.handOver();
      case 2 -> pair.zkfc.elect(pair.otherThan(active));
      case 3 -> pair.all().forEach(pair.zkfc::elect);
      case 4 -> briefly(process::pause, process::resume);
      case 5 -> briefly(active.log::cut, active.log::reconnect);
      case 6 -> pair.all().forEach(each -> briefly(each.log::cut, each.log::reconnect));
      case 7 -> either.log.nextAppend = pair.log.anyFailure();
      case 8 ->
          briefly(
              () -> either.log.lag = events.random().nextLong(3 * SECOND),
              () -> either.log.lag = 0);
      default -> {
        List<SimNode> some = sim.world.nodes().stream().filter(node -> events.chance(0.4)).toList();
        briefly(() -> either.cutFrom.addAll(some), either.cutFrom::clear);
      }
    }
  }

  private void toggleCeiling() {
    Map.Entry<Setting<?>, String> ceiling = events.oneOf(CEILINGS.entrySet().asList());
    briefly(
        () -> sim.namenodes.reconfigure(ceiling.getKey(), ceiling.getValue()),
        () -> sim.namenodes.reconfigure(ceiling.getKey(), ""));
  }
}
