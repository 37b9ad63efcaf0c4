package io.ebbfs.namenode.replication;

import static io.ebbfs.namenode.blocks.Replica.State.GOOD;
import static io.ebbfs.namenode.blocks.Replica.State.UNCONFIRMED;
import static io.ebbfs.proto.Blocked.Reason.AWAITING_REPORT;
import static io.ebbfs.proto.Blocked.Reason.NO_READABLE_COPY;
import static io.ebbfs.proto.Blocked.Reason.SAFE_MODE;
import static java.util.Objects.requireNonNull;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.blocks.Spread;
import io.ebbfs.namenode.placement.PlacementPolicy;
import io.ebbfs.namenode.replication.Diagnosis.Brief;
import io.ebbfs.namenode.replication.Diagnosis.Candidate;
import io.ebbfs.namenode.replication.Diagnosis.Purpose;
import io.ebbfs.namenode.replication.Diagnosis.Status;
import io.ebbfs.namenode.replication.Diagnosis.Transfer;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.Blocked.Reason;
import io.ebbfs.proto.rows.NodeRow;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Finds out why blocks wait. It is for the monitor's thread, and changes nothing. */
public final class Diagnostician {
  /** The blocks that some drains wait for. */
  public final class Backlog {
    private final BlockWalk walk = new BlockWalk(ledger.blocks());

    private Backlog() {}

    public boolean isDone() {
      return walk.isDone();
    }

    /** For the monitor's thread. */
    public List<Brief> takeSlice() {
      return walk.takeSlice().stream().map(Diagnostician.this::brief).toList();
    }
  }

  private final Ledger ledger;
  private final CopyPlanner planner;

  Diagnostician(Ledger ledger, double maxFill) {
    this.ledger = ledger;
    // With chance of its own, so that a question alters none of the scheduler's choices.
    this.planner =
        new CopyPlanner(
            ledger, new PlacementPolicy(ledger.nodes(), new SplittableRandom(1)), maxFill);
  }

  public Backlog backlogOf(List<NodeId> nodes) {
    Backlog backlog = new Backlog();
    for (NodeId id : nodes) {
      Drain drain = ledger.drains().of(requireNonNull(ledger.nodes().find(id)));
      if (drain != null) {
        backlog.walk.add(drain.unsafe);
        backlog.walk.add(drain.open);
      }
    }
    return backlog;
  }

  /** Leaves out blocks that have been deleted. */
  public List<Brief> briefs(List<BlockId> blocks) {
    return blocks.stream()
        .map(ledger.blocks()::find)
        .filter(Objects::nonNull)
        .map(this::brief)
        .toList();
  }

  private Brief brief(Block block) {
    List<Drain> waiting = ledger.drains().concerning(block);
    Need need = block.isOpen() ? null : planner.need(block, healthOf(block), waiting);
    return new Brief(block.id(), statusOf(block, need, waiting));
  }

  private Health healthOf(Block block) {
    return Health.of(block, ledger.nodes().topology());
  }

  /** Empty if there is no such block. It costs O(nodes). */
  public Optional<Diagnosis> diagnose(BlockId id) {
    return Optional.ofNullable(ledger.blocks().find(id)).map(this::diagnose);
  }

  private Diagnosis diagnose(Block block) {
    Health health = healthOf(block);
    List<Drain> waiting = ledger.drains().concerning(block);
    Need need = block.isOpen() ? null : planner.need(block, health, waiting);
    return new Diagnosis(
        statusOf(block, need, waiting),
        block.terms(),
        need == null ? Purpose.NONE : purposeOf(need, health, waiting),
        health.required(),
        need == null ? health.kept() : Spread.over(need.keepers()),
        inFlight(block).stream()
            .map(copy -> new Transfer(copy.source().node().name(), copy.target().node().name()))
            .toList(),
        holdersDown(block),
        waiting.stream()
            .filter(drain -> block.isOpen() || drain.unsafe.contains(block.slot()))
            .map(drain -> drain.node.row())
            .toList(),
        need == null ? 0 : need.pacing().bytesPerSecond(),
        block.isOpen() ? List.of() : candidates(block, need, waiting));
  }

  private static List<NodeRow> holdersDown(Block block) {
    return block.replicas().stream()
        .filter(replica -> replica.state() == GOOD || replica.state() == UNCONFIRMED)
        .filter(replica -> !replica.node().isLive())
        .map(replica -> replica.node().row())
        .toList();
  }

  private List<Copy> inFlight(Block block) {
    PendingReplications pending = ledger.pending();
    return pending.of(block.id()).stream().filter(copy -> !pending.isWithdrawn(copy)).toList();
  }

  private Status statusOf(Block block, @Nullable Need need, List<Drain> waiting) {
    Status status =
        block.isOpen()
            ? whileOpen(block, waiting)
            : need == null ? withItsCopies(block, waiting) : whileShort(block, need);
    return status.stage().waits() && ledger.safeMode().isOn() ? blocked(SAFE_MODE) : status;
  }

  private Status whileOpen(Block block, List<Drain> waiting) {
    if (ledger.openBlocks().isRecoveryStuck(block.id())) {
      return blocked(NO_READABLE_COPY);
    }
    return at(waiting.isEmpty() ? Stage.BEING_WRITTEN : Stage.SEALING);
  }

  private static Status withItsCopies(Block block, List<Drain> waiting) {
    if (waiting.stream().anyMatch(drain -> drain.awaitingReport.contains(block.slot()))) {
      return blocked(AWAITING_REPORT);
    }
    List<Drain> verifying =
        waiting.stream().filter(drain -> drain.toVerify.contains(block.slot())).toList();
    if (verifying.isEmpty()) {
      return at(Stage.WHOLE);
    }
    return at(verifying.stream().allMatch(Drain::isPaused) ? Stage.PAUSED : Stage.VERIFYING);
  }

  private Status whileShort(Block block, Need need) {
    Optional<Reason> parked = ledger.needed().whyParked(block.slot());
    if (need.priority() == Priority.PAUSED) {
      return at(Stage.PAUSED);
    } else if (parked.isPresent()) {
      return need.priority().isOptional() ? at(Stage.OFF_WEIGHTS) : blocked(parked.get());
    } else if (!inFlight(block).isEmpty()) {
      return at(Stage.COPYING);
    } else if (ledger.openBlocks().isSettling(block.id())) {
      return at(Stage.SEALING);
    }
    return at(need.pacing().isLimited() ? Stage.HELD_BY_A_LIMIT : Stage.QUEUED);
  }

  private static Status at(Stage stage) {
    return new Status(stage, null);
  }

  private static Status blocked(Reason reason) {
    return new Status(Stage.BLOCKED, reason);
  }

  private static Purpose purposeOf(Need need, Health health, List<Drain> waiting) {
    if (need.priority().isOptional()) {
      return need.priority() == Priority.BALANCING ? Purpose.BALANCE : Purpose.WEIGHTS;
    } else if (need.priority() == Priority.MISPLACED) {
      return health.strayed() ? Purpose.STRICT_POLICY : Purpose.RACKS;
    } else if (health.kept().copies() >= health.required().copies()
        && waiting.stream().noneMatch(Drain::isEvacuation)) {
      return Purpose.MAINTENANCE;
    }
    return need.keepers().size() < health.required().copies() ? Purpose.COPIES : Purpose.RACKS;
  }

  /** For a block that needs nothing, they are those of one copy more. */
  private List<Candidate> candidates(Block block, @Nullable Need need, List<Drain> waiting) {
    Need next =
        need == null
            ? new Need(Priority.PLANNED_MOVE, Pacing.NONE, block.keepers())
            : Objects.requireNonNullElse(planner.next(block, need, waiting), need);
    Candidacies candidacies = new Candidacies(ledger, planner, block, next);
    return ledger.nodes().all().stream()
        .filter(node -> node.adminState() != AdminState.REMOVED && !node.row().getReplaced())
        .map(node -> new Candidate(node.address(), candidacies.of(node)))
        .toList();
  }
}
