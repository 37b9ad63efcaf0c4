package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Check.NO_EARLY_DECOMMISSION;
import static io.ebbfs.testcluster.sim.Check.NO_EARLY_MAINTENANCE;
import static io.ebbfs.testcluster.sim.Check.NO_FALSE_VERDICT;
import static io.ebbfs.testcluster.sim.Check.NO_UNREAD_WITNESS;
import static io.ebbfs.testcluster.sim.History.NEVER;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.NodeRow;
import io.ebbfs.testcluster.sim.BlockHistory.Stay;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks each way in which the namenode lets a node go, for good or for a while. */
final class Departures {
  /** When a drain or a maintenance began, and the blocks that were being written to its node. */
  private record Start(long time, Set<Long> openBlocks) {}

  private final Map<SimNode, Start> starts = new HashMap<>();
  private final Map<SimNode, Long> verifyingSince = new HashMap<>();
  private final ListMultimap<SimNode, Evidence> committed = ArrayListMultimap.create();
  private final List<BiConsumer<SimNode, AdminState>> listeners = new ArrayList<>();
  private final World world;
  private final Events events;
  private final Journal journal;
  private final History history;
  private final Config config;

  Departures(World world, Config config) {
    this.world = world;
    this.events = world.events;
    this.journal = world.journal;
    this.history = world.history;
    this.config = config;
  }

  void whenStateChanges(BiConsumer<SimNode, AdminState> listener) {
    listeners.add(listener);
  }

  void nodeChanged(SimNode node, @Nullable NodeRow before, NodeRow after) {
    AdminState state = after.getAdminState();
    if (before == null || before.getAdminState() != state) {
      events.log(node, "is now", state);
      entered(node, state);
      listeners.forEach(listener -> listener.accept(node, state));
    }
    if (state == AdminState.DECOMMISSION_INPROGRESS && after.getDrain().getVerify()) {
      verifyingSince.putIfAbsent(node, events.now());
    } else {
      verifyingSince.remove(node);
    }
  }

  private void entered(SimNode node, AdminState state) {
    List<Evidence> due = committed.get(node);
    boolean released = false;
    switch (state) {
      case DECOMMISSION_INPROGRESS, ENTERING_MAINTENANCE ->
          starts.put(node, new Start(events.now(), journal.openBlocksOn(node)));
      case IN_MAINTENANCE -> judge(due.remove(0));
      case DECOMMISSIONED -> {
        judge(due.remove(0));
        released = true;
      }
      case REMOVED -> {
        // A removal by force claims nothing.
        if (!due.isEmpty()) {
          judge(due.remove(0));
          released = true;
        }
      }
      default -> {}
    }
    node.released = released;
  }

  /** For a proof that has just been made. */
  Evidence evidenceFor(SimNode node) {
    Check check =
        journal.stateOf(node) == AdminState.ENTERING_MAINTENANCE
            ? NO_EARLY_MAINTENANCE
            : NO_EARLY_DECOMMISSION;
    Start start = requireNonNull(starts.get(node));
    List<SimNode> inService = world.witnesses().inService();
    Map<Long, BlockRow> held = heldBy(node, start.openBlocks());
    long since = start.time();
    for (Map.Entry<Long, BlockRow> block : held.entrySet()) {
      if (history.of(block.getKey()).on(node).reportedAt < start.time()) {
        int copies = need(check, block.getValue(), inService).copies();
        since = Math.max(since, wholeWithout(node, block.getKey(), block.getValue(), copies));
      }
    }
    return new Evidence(
        check, events.now(), node, witnessesOf(held, since, List.of(node)), inService);
  }

  private Map<Long, BlockRow> heldBy(SimNode node, Set<Long> wereOpen) {
    Map<Long, BlockRow> held = new LinkedHashMap<>();
    journal
        .blocks()
        .forEach(
            (block, row) -> {
              Stay stay = history.of(block).stays.get(node);
              // A copy that landed on a node after its last word is one that no namenode can know
              // of.
              boolean known =
                  (stay != null && stay.reportedAt != NEVER) || wereOpen.contains(block);
              if (known && world.witnesses().mayHold(node, block)) {
                held.put(block, row);
              }
            });
    return held;
  }

  private Map<Long, List<SimNode>> witnessesOf(
      Map<Long, BlockRow> blocks, long since, List<SimNode> gone) {
    Map<Long, List<SimNode>> witnesses = new LinkedHashMap<>();
    blocks.forEach(
        (id, row) ->
            witnesses.put(id, without(gone, world.witnesses().of(id, row.getLength(), since))));
    return witnesses;
  }

  /** The earliest time at which a block can have had so many copies on other nodes. */
  private long wholeWithout(SimNode node, long id, BlockRow row, int copies) {
    BlockHistory block = history.of(id);
    return block.everWhole(Math.max(1, row.getLength())).stream()
        .filter(stay -> !stay.equals(block.on(node)))
        .mapToLong(stay -> stay.firstStoredAt)
        .sorted()
        .limit(copies)
        .max()
        .orElse(0);
  }

  /** The edit that rests on this evidence is about to be committed. */
  void committing(Evidence evidence) {
    committed.put(evidence.node(), evidence);
  }

  /** An edit that a new leader has not found in the log is lost for good. */
  void forgetUncommitted() {
    committed.clear();
  }

  /** The monitor has just said so. Returns what a removal would rest on. */
  List<Evidence> safeToRemove(List<SimNode> nodes, long askedAt) {
    List<SimNode> inService = without(nodes, world.witnesses().inService());
    List<Evidence> all = new ArrayList<>();
    for (SimNode node : nodes) {
      Map<Long, List<SimNode>> witnesses = witnessesOf(heldBy(node, Set.of()), askedAt, nodes);
      all.add(new Evidence(NO_FALSE_VERDICT, events.now(), node, witnesses, inService));
    }
    all.forEach(this::judgeCopies);
    return all;
  }

  /** The monitor has just said so. */
  void okToStop(List<SimNode> nodes, long askedAt) {
    Predicate<SimNode> goesOn =
        node ->
            !nodes.contains(node)
                && world.witnesses().hasAnswered(node, askedAt)
                && (journal.isStaying(node)
                    || journal.stateOf(node) == AdminState.DECOMMISSION_INPROGRESS);
    for (SimNode node : nodes) {
      heldBy(node, journal.openBlocksOn(node))
          .forEach(
              (id, row) -> {
                List<SimNode> servers =
                    row.hasLength()
                        ? world.witnesses().serving(id, row.getLength(), askedAt)
                        : row.getMembersList().stream().map(world::nodeWithId).toList();
                events.require(
                    servers.stream().anyMatch(goesOn),
                    NO_FALSE_VERDICT,
                    "blk_%d cannot be read without %s",
                    id,
                    nodes);
              });
    }
    long takers =
        journal.nodes().stream()
            .map(row -> world.nodeWithId(row.getAddress().getId()))
            .filter(goesOn.and(journal::isEligible))
            .count();
    events.require(
        takers >= Math.min(config.get(Settings.MIN_REPLICATION), config.get(Settings.REPLICATION)),
        NO_FALSE_VERDICT,
        "without %s, a write would find only %d nodes",
        nodes,
        takers);
  }

  /** Goes by the rows as they are now, so that an edit that has overtaken the evidence shows. */
  private void judge(Evidence evidence) {
    judgeCopies(evidence);
    if (evidence.check() == NO_FALSE_VERDICT) {
      // A node that is still staying can justify the trim of a copy that its removal relies on.
      requireOfEachBlock(
          evidence,
          NO_FALSE_VERDICT,
          (block, node) -> history.of(block).on(node).condemnedAt <= evidence.time());
    }
    Long since = verifyingSince.get(evidence.node());
    if (since != null) {
      requireOfEachBlock(
          evidence,
          NO_UNREAD_WITNESS,
          (block, node) -> history.of(block).on(node).rereadAt >= since);
    }
  }

  private void judgeCopies(Evidence evidence) {
    Set<Long> open = journal.openBlocksOn(evidence.node());
    events.require(
        open.isEmpty(), evidence.check(), "%s has %d open blocks", evidence.node(), open.size());
    requireOfEachBlock(evidence, evidence.check(), (block, node) -> true);
  }

  private void requireOfEachBlock(
      Evidence evidence, Check check, BiPredicate<Long, SimNode> counts) {
    List<SimNode> inService =
        stillThere(evidence, evidence.inService()).filter(journal::isEligible).toList();
    evidence
        .witnesses()
        .forEach(
            (block, all) -> {
              BlockRow row = journal.block(block);
              if (row != null) {
                Need need = need(evidence.check(), row, inService);
                List<SimNode> witnesses =
                    stillThere(evidence, all).filter(n -> counts.test(block, n)).toList();
                events.require(
                    need.isMetBy(witnesses, journal),
                    check,
                    "%s held blk_%d, which has %s and only the witnesses %s",
                    evidence.node(),
                    block,
                    need,
                    witnesses);
              }
            });
  }

  private Need need(Check check, BlockRow row, List<SimNode> inService) {
    Need need = Need.of(row, inService, journal, config);
    return check == NO_EARLY_MAINTENANCE ? need.duringMaintenance(row) : need;
  }

  /** The row of a node that has just answered may still call it dead, until the next edit. */
  private Stream<SimNode> stillThere(Evidence evidence, List<SimNode> nodes) {
    boolean atOnce = events.now() == evidence.time();
    return nodes.stream()
        .filter(node -> journal.isStaying(node) && (atOnce || !journal.row(node).getDead()));
  }

  private static List<SimNode> without(List<SimNode> gone, List<SimNode> nodes) {
    return nodes.stream().filter(node -> !gone.contains(node)).toList();
  }
}
