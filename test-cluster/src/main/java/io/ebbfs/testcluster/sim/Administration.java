package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MILLISECOND;
import static io.ebbfs.testcluster.sim.Events.SECOND;
import static io.ebbfs.testcluster.sim.Simulation.MIB;

import com.google.common.collect.ImmutableList;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.ControlDrainRequest.Action;
import io.ebbfs.proto.StartDrainRequest;
import io.ebbfs.proto.StartDrainRequest.Mode;
import io.ebbfs.proto.Verdict.Answer;
import io.ebbfs.proto.rows.NodeRow;
import io.ebbfs.testcluster.sim.Totals.Count;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * An operator who gives random, lawful commands until a storm ends, and takes every answer at its
 * word the moment that it is given. Each run draws its own mix.
 */
final class Administration {
  private static final ImmutableList<Long> LIMITS = ImmutableList.of(0L, 4 * MIB, 40 * MIB);

  private final Simulation sim;
  private final Events events;
  private final Journal journal;
  private final Operator operator;
  private final Actor storm;
  private final Totals totals;

  Administration(Simulation sim, Actor storm, Totals totals) {
    this.sim = sim;
    this.events = sim.world.events;
    this.journal = sim.world.journal;
    this.operator = sim.operator;
    this.storm = storm;
    this.totals = totals;
  }

  void begin() {
    List<Runnable> mix =
        new ArrayList<>(
            List.of(
                this::startDrain,
                this::steerDrain,
                this::maintain,
                this::stopIfAllowed,
                this::remove,
                this::changePools,
                this::changePolicy,
                () -> operator.balance(events.oneOf(List.of(0.0, 0.1, 1.0, 10.0)))));
    mix.removeIf(command -> events.chance(0.4));
    if (mix.isEmpty() || events.chance(0.6)) {
      storm.atRandom(events.oneOf(List.of(400, 1500, 4000)) * MILLISECOND, this::editExcludeFile);
    }
    long meanGap = events.oneOf(List.of(1500, 4000, 10_000)) * MILLISECOND;
    mix.forEach(command -> storm.atRandom(meanGap, command));
    sim.world.departures.whenStateChanges(this::react);
  }

  private void react(SimNode node, AdminState state) {
    switch (state) {
      case DECOMMISSIONED -> {
        totals.count(Count.DECOMMISSIONED, 1);
        totals.count(Count.VERIFIED, journal.row(node).getDrain().getVerify() ? 1 : 0);
        storm.after(0, () -> takeAway(node));
      }
      case IN_MAINTENANCE -> {
        totals.count(Count.MAINTAINED, 1);
        storm.after(0, () -> service(node));
      }
      case REMOVED -> {
        totals.count(Count.REMOVED, 1);
        events.after(0, () -> wipe(node));
      }
      default -> {}
    }
  }

  private void takeAway(SimNode node) {
    if (node.released) {
      switch (events.random().nextInt(4)) {
        case 0, 1 -> wipe(node);
        case 2 -> node.emptyDisks();
        default -> {}
      }
    }
  }

  private void wipe(SimNode node) {
    if (!node.isDestroyed() && events.chance(0.5)) {
      sim.reinstall(node);
    } else {
      node.destroy();
    }
  }

  private void service(SimNode node) {
    if (journal.stateOf(node) == AdminState.IN_MAINTENANCE) {
      switch (events.random().nextInt(6)) {
        case 0 -> node.emptyDisks();
        case 1 -> {}
        default -> switchOff(node);
      }
    }
  }

  /** It may be back within a maintenance window, or not. */
  private void switchOff(SimNode node) {
    if (events.chance(0.5)) {
      node.kill();
    } else {
      node.cutPower();
    }
    storm.after(events.random().nextLong(10 * SECOND), node::start);
  }

  private void editExcludeFile() {
    Set<String> excluded = operator.excluded();
    if (!excluded.isEmpty() && events.chance(0.2 + 0.15 * excluded.size())) {
      excluded.remove(events.oneOf(List.copyOf(excluded)));
    } else {
      excluded.add(anyNode().name);
    }
    operator.refresh(events.chance(0.3));
  }

  private void startDrain() {
    StartDrainRequest.Builder drain = StartDrainRequest.newBuilder().addTargets(anyTarget());
    if (events.chance(0.3)) {
      drain.setMode(Mode.READ_ONLY);
    } else {
      drain.setLimit(events.oneOf(LIMITS)).setVerify(events.chance(0.4));
    }
    operator.start(drain.setForce(events.chance(0.3)));
    if (events.chance(0.5)) {
      storm.after(
          events.random().nextLong(5 * SECOND),
          () -> operator.control(Action.CANCEL, drain.getTargets(0)));
    }
  }

  private void steerDrain() {
    String target = anyNode(row -> row.getAdminState() != AdminState.NORMAL).id;
    switch (events.random().nextInt(5)) {
      case 0 -> operator.control(Action.CANCEL, target);
      case 1 -> operator.limit(events.oneOf(LIMITS), target);
      case 2 -> operator.limit(events.oneOf(LIMITS));
      case 3 -> operator.start(StartDrainRequest.newBuilder().addTargets(target).setVerify(true));
      default -> {
        operator.control(Action.PAUSE, target);
        storm.after(
            events.random().nextLong(5 * SECOND), () -> operator.control(Action.RESUME, target));
      }
    }
  }

  private void maintain() {
    Duration window = Duration.ofMillis(events.random().nextLong(100, 15_000));
    if (events.chance(0.3)) {
      operator.listForMaintenance(anyNode().name, window);
      operator.refresh(/* force= */ true);
    } else {
      operator.maintain(window, anyTarget());
    }
  }

  private void stopIfAllowed() {
    List<SimNode> nodes =
        Stream.generate(this::anyNode).limit(events.random().nextInt(1, 4)).distinct().toList();
    operator
        .okToStop(nodes)
        .then(
            finding -> {
              if (finding.answer() == Answer.YES) {
                totals.count(Count.STOPPED, 1);
                storm.after(0, () -> nodes.forEach(this::switchOff));
              }
            });
  }

  private void remove() {
    Predicate<NodeRow> likely =
        row ->
            row.getAdminState() != AdminState.REMOVED
                && (row.getDead() || row.getAdminState() != AdminState.NORMAL);
    List<SimNode> nodes =
        Stream.generate(() -> anyNode(likely))
            .limit(events.random().nextInt(1, 3))
            .distinct()
            .toList();
    if (events.chance(0.3)) {
      operator.safeToRemove(nodes);
    } else {
      operator.remove(nodes, /* force= */ events.chance(0.2));
    }
  }

  private void changePools() {
    String pool = anyPool();
    switch (events.random().nextInt(4)) {
      case 0 -> sim.addNode(anyNode().rack, "late").poolPending = true;
      case 1 -> operator.activate(pool);
      default -> operator.weigh(pool, events.oneOf(List.of(0, 1, 100, 500)));
    }
  }

  private void changePolicy() {
    String directory = events.oneOf(Workload.DIRECTORIES);
    if (events.chance(0.25)) {
      operator.unsetPolicy(directory);
      return;
    }
    Map<String, Integer> weights = new HashMap<>();
    for (int i = events.random().nextInt(2); i < 2; i++) {
      weights.put(anyPool(), events.random().nextInt(1, 4));
    }
    operator
        .setPolicy(directory, events.chance(0.5), weights)
        .then(set -> totals.count(Count.POLICIES, 1));
  }

  private String anyTarget() {
    return switch (events.random().nextInt(12)) {
      case 0 -> "rack:" + anyNode().rack;
      case 1 -> "pool:" + anyPool();
      default -> anyNode().name;
    };
  }

  private String anyPool() {
    return journal.poolOf(anyNode());
  }

  private SimNode anyNode() {
    return anyNode(row -> !row.getReplaced() && row.getAdminState() != AdminState.REMOVED);
  }

  /** One that has registered, and if there is any, one that is preferred. */
  private SimNode anyNode(Predicate<NodeRow> preferred) {
    List<NodeRow> rows = journal.nodes().stream().filter(preferred).toList();
    NodeRow row = events.oneOf(rows.isEmpty() ? List.copyOf(journal.nodes()) : rows);
    return sim.world.nodeWithId(row.getAddress().getId());
  }
}
