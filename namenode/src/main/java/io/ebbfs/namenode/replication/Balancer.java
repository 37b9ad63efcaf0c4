package io.ebbfs.namenode.replication;

import com.google.common.collect.Lists;
import io.ebbfs.common.text.Units;
import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.proto.BalancerStatus;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Evens out the nodes' fill. It only chooses moves: each is a copy at the lowest priority, and then
 * a trim like any other. It makes passes until one finds nothing to do.
 */
final class Balancer {
  private static final int MAX_MOVES = 2048;

  /** A choice may look at every node. */
  private static final int STEPS_PER_TURN = 64;

  private final Ledger ledger;
  private final Assessor assessor;
  private final CopyPlanner planner;
  private final FullReports fullReports;
  private final Outbox outbox;

  private boolean running;
  private double threshold;
  private @Nullable BalancerPass pass;
  private long movedBeforePass;

  /** The outcome, until the edit that ends the run arrives. */
  private @Nullable String outcome;

  Balancer(
      Ledger ledger,
      Assessor assessor,
      CopyPlanner planner,
      FullReports fullReports,
      Outbox outbox) {
    this.ledger = ledger;
    this.assessor = assessor;
    this.planner = planner;
    this.fullReports = fullReports;
    this.outbox = outbox;
  }

  /** As a share of a node's space; 0 stops it. */
  void setThreshold(double share) {
    if (share > 0 && !running) {
      ledger.moves().countAfresh();
    }
    running = share > 0;
    threshold = running ? share : threshold;
    outcome = null;
    standBack();
  }

  private void standBack() {
    pass = null;
    assessor.sweep(ledger.moves().dropAll());
  }

  boolean isActive() {
    return running && waitingFor().isEmpty();
  }

  private String waitingFor() {
    if (ledger.safeMode().isOn()) {
      return "the end of safe mode";
    }
    return ledger.drains().all().stream()
        .filter(drain -> !drain.isPaused())
        .findFirst()
        .map(
            drain ->
                (drain.isEvacuation()
                    ? "the drain of " + drain.node
                    : drain.node + " to enter maintenance"))
        .orElse("");
  }

  /** Returns true if it could do more without waiting. */
  boolean work() {
    if (!running || outcome != null) {
      return false;
    }
    if (!waitingFor().isEmpty()) {
      standBack();
      return false;
    }
    if (pass != null && !pass.isOver()) {
      boolean hasRoom = ledger.moves().size() < MAX_MOVES;
      if (hasRoom) {
        pass.advance(STEPS_PER_TURN);
      }
      return hasRoom;
    }
    if (ledger.moves().size() > 0 || !ledger.sweeps().isIdle() || !fullReports.isIdle()) {
      return false;
    }
    beginPassOrEnd();
    return true;
  }

  private void beginPassOrEnd() {
    Fills fills = Fills.of(ledger.nodes());
    Total moved = ledger.moves().done();
    boolean fruitless = pass != null && moved.blocks() == movedBeforePass;
    if (!fruitless && !fills.furtherThan(moved.blocks() == 0 ? threshold : aim()).isEmpty()) {
      movedBeforePass = moved.blocks();
      pass = new BalancerPass(ledger, assessor, planner, fills, aim());
      return;
    }
    int unbalanced = fills.furtherThan(threshold).size();
    outcome =
        "The balancer moved %s (%s), and %s."
            .formatted(
                Units.count(moved.blocks(), "block"),
                Units.size(moved.bytes()),
                unbalanced == 0
                    ? "every datanode is within the threshold"
                    : "found no move that would help " + Units.count(unbalanced, "datanode"));
    tick();
  }

  /** Once it has begun it goes well past the threshold, so that the next write does not undo it. */
  private double aim() {
    return threshold / 2;
  }

  void tick() {
    if (outcome != null) {
      outbox.balanced(outcome);
    }
  }

  BalancerStatus status() {
    Fills fills = Fills.of(ledger.nodes());
    DoubleSummaryStatistics excess =
        fills.nodes().stream().mapToDouble(node -> fills.excess(node, 0)).summaryStatistics();
    boolean any = excess.getCount() > 0;
    return BalancerStatus.newBuilder()
        .setRunning(running)
        .setThreshold(Math.round(threshold * 1e6) / 1e4)
        .setBlocksMoved(ledger.moves().done().blocks())
        .setBytesMoved(ledger.moves().done().bytes())
        .setBytesLeft(running ? fills.bytesBeyond(aim()) : 0)
        .setWaitingFor(running ? waitingFor() : "")
        .setMeanFill(100 * fills.mean())
        .setLowestFill(any ? 100 * (fills.mean() + excess.getMin()) : 0)
        .setHighestFill(any ? 100 * (fills.mean() + excess.getMax()) : 0)
        .addAllUnbalanced(
            threshold == 0
                ? List.of()
                : Lists.transform(fills.furtherThan(threshold), Datanode::name))
        .build();
  }
}
