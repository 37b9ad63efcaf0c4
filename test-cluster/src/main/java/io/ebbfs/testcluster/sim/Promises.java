package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Check.ACKNOWLEDGED_IS_DURABLE;
import static io.ebbfs.testcluster.sim.Check.NO_EARLY_DECOMMISSION;
import static io.ebbfs.testcluster.sim.Check.NO_LOSS;
import static io.ebbfs.testcluster.sim.Check.NO_UNSAFE_DELETE;
import static io.ebbfs.testcluster.sim.Check.NO_WRONG_SEAL;
import static io.ebbfs.testcluster.sim.Check.NO_WRONG_TARGET;
import static io.ebbfs.testcluster.sim.History.NEVER;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.WrittenBlock;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.NodeRow;
import io.ebbfs.testcluster.sim.BlockHistory.Stay;
import io.ebbfs.testcluster.sim.History.CopyOrder;
import io.ebbfs.testcluster.sim.History.DeleteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks each step that could break a promise as it is taken: a delete, a copy, a seal, an answer
 * to a writer, or the end of a drain. No other event can, so this is a check after every event.
 */
final class Promises implements Journal.Listener {
  /** When a drain began, and the blocks that were being written to its node then. */
  private record DrainStart(long time, Set<Long> openBlocks) {}

  private final Map<SimNode, DrainStart> drains = new HashMap<>();
  private final Map<SimNode, Evidence> committed = new HashMap<>();
  private final List<Consumer<SimNode>> onDecommissioned = new ArrayList<>();
  private final World world;
  private final Events events;
  private final Journal journal;
  private final History history;
  private final Config config;

  Promises(World world, Config config) {
    this.world = world;
    this.events = world.events;
    this.journal = world.journal;
    this.history = world.history;
    this.config = config;
  }

  void whenDecommissioned(Consumer<SimNode> action) {
    onDecommissioned.add(action);
  }

  // Commands

  void copyOrdered(long block, SimNode source, SimNode target) {
    history.copies.add(new CopyOrder(events.now(), block, source, target));
    events.require(
        journal.isStaying(target) && !target.owesDelete(block),
        NO_WRONG_TARGET,
        "blk_%d is sent to %s, which is leaving or is yet to delete it",
        block,
        target);
  }

  void deleteOrdered(SimNode node, long block) {
    history.deletes.add(new DeleteOrder(events.now(), block, node));
    events.require(
        block <= journal.lastBlockId(),
        NO_UNSAFE_DELETE,
        "%s is to delete blk_%d, which this namespace never had",
        node,
        block);
    BlockRow row = journal.block(block);
    if (row == null) {
      return;
    }
    long since = Math.max(0, history.of(block).on(node).firstStoredAt);
    List<SimNode> before = world.witnesses.of(block, row.getLength(), since);
    List<SimNode> after = before.stream().filter(other -> !other.equals(node)).toList();
    Need need = Need.of(row, world.witnesses.inService(), journal, config);
    int racks = Math.min(need.racks(), journal.racksOf(before));
    events.require(
        row.hasLength()
            && journal.isStaying(node)
            && new Need(need.copies(), racks).isMetBy(after, journal),
        NO_UNSAFE_DELETE,
        "%s (%s) is to delete blk_%d, which has %s and is left with the witnesses %s",
        node,
        journal.row(node).getAdminState(),
        block,
        need,
        after);
  }

  // Writes

  @Override
  public void blockChanged(long id, @Nullable BlockRow before, BlockRow after) {
    BlockHistory block = history.of(id);
    block.lowestReplication = Math.min(block.lowestReplication, after.getReplication());
    if (before == null) {
      List<SimNode> members = membersOf(after);
      events.require(
          members.size() >= minimumFor(block) && members.stream().allMatch(journal::isStaying),
          NO_WRONG_TARGET,
          "the pipeline %s of blk_%d is too short or has a leaving node",
          members,
          id);
    } else if (!before.hasLength() && after.hasLength()) {
      sealed(id, before, after.getLength());
    }
  }

  @Override
  public void blockDropped(long id, BlockRow open) {
    sealed(id, open, 0);
  }

  private void sealed(long id, BlockRow open, long length) {
    BlockHistory block = history.of(id);
    events.require(
        length == 0 || !block.everWhole(length).isEmpty(),
        NO_WRONG_SEAL,
        "blk_%d is sealed at %d bytes, which no node has synced",
        id,
        length);
    for (SimNode member : membersOf(open)) {
      SimReplica replica = member.storage.find(id);
      if (replica != null && !replica.rotten && !block.deadMembers.contains(member.id)) {
        long owed = Math.min(replica.length, block.acknowledged);
        events.require(
            length >= owed,
            NO_WRONG_SEAL,
            "blk_%d is sealed at %d bytes, but %s has %d that were acknowledged",
            id,
            length,
            member,
            owed);
      }
    }
  }

  /** The namenode has let a writer go on from a block. */
  void acknowledged(WrittenBlock written) {
    if (written.getLength() > 0 && journal.block(written.getId()) != null) {
      BlockHistory block = history.of(written.getId());
      block.durable = true;
      int copies = block.everWhole(written.getLength()).size();
      events.require(
          copies >= minimumFor(block),
          ACKNOWLEDGED_IS_DURABLE,
          "blk_%d is acknowledged with %d synced copies",
          written.getId(),
          copies);
    }
  }

  /** No node has a good copy of a block. */
  void lost(long id) {
    BlockHistory block = history.of(id);
    events.require(
        !block.durable || block.faults >= minimumFor(block),
        NO_LOSS,
        "blk_%d is lost, and faults took only %d of its copies",
        id,
        block.faults);
  }

  private int minimumFor(BlockHistory block) {
    return Math.min(config.get(Settings.MIN_REPLICATION), block.lowestReplication);
  }

  private List<SimNode> membersOf(BlockRow open) {
    return open.getMembersList().stream().map(world::nodeWithId).toList();
  }

  // Drains

  @Override
  public void nodeChanged(String id, @Nullable NodeRow before, NodeRow after) {
    SimNode node = world.nodeWithId(id);
    if (after.getDead()) {
      openBlocksOn(node).forEach(block -> history.of(block).deadMembers.add(id));
    }
    if (before != null && before.getAdminState() == after.getAdminState()) {
      return;
    }
    events.log(node, "is now", after.getAdminState());
    if (after.getAdminState() == AdminState.DECOMMISSION_INPROGRESS) {
      drains.put(node, new DrainStart(events.now(), openBlocksOn(node)));
    } else if (after.getAdminState() == AdminState.DECOMMISSIONED) {
      judge(requireNonNull(committed.remove(node)));
      onDecommissioned.forEach(action -> action.accept(node));
    }
  }

  private Set<Long> openBlocksOn(SimNode node) {
    return Set.copyOf(
        Maps.filterValues(journal.blocks(), row -> row.getMembersList().contains(node.id))
            .keySet());
  }

  Evidence evidenceFor(SimNode node) {
    DrainStart start = requireNonNull(drains.get(node));
    List<SimNode> inService = world.witnesses.inService();
    Map<Long, BlockRow> held = new LinkedHashMap<>();
    long decidedAfter = start.time();
    for (Map.Entry<Long, BlockRow> entry : journal.blocks().entrySet()) {
      long block = entry.getKey();
      Stay stay = history.of(block).stays.get(node);
      long reportedAt = stay == null ? NEVER : stay.reportedAt;
      // A copy that landed on a node after its last word is one that no namenode can know of.
      boolean known = reportedAt != NEVER || start.openBlocks().contains(block);
      if (known && world.witnesses.mayHold(node, block)) {
        held.put(block, entry.getValue());
        if (reportedAt < start.time()) {
          decidedAfter =
              Math.max(decidedAfter, wholeWithout(node, block, entry.getValue(), inService));
        }
      }
    }
    long since = decidedAfter;
    Map<Long, List<SimNode>> witnesses = new LinkedHashMap<>();
    held.forEach((id, row) -> witnesses.put(id, world.witnesses.of(id, row.getLength(), since)));
    return new Evidence(node, witnesses, inService);
  }

  /** The earliest time at which a block can have had its copies on other nodes. */
  private long wholeWithout(SimNode node, long id, BlockRow row, List<SimNode> inService) {
    BlockHistory block = history.of(id);
    return block.everWhole(Math.max(1, row.getLength())).stream()
        .filter(stay -> !stay.equals(block.on(node)))
        .mapToLong(stay -> stay.firstStoredAt)
        .sorted()
        .limit(Need.of(row, inService, journal, config).copies())
        .max()
        .orElse(0);
  }

  /** The edit that rests on this evidence is about to be committed. */
  void committing(Evidence evidence) {
    committed.put(evidence.node(), evidence);
  }

  /** Goes by the rows as they are now, so that an edit that has overtaken the proof shows. */
  private void judge(Evidence evidence) {
    SimNode node = evidence.node();
    Set<Long> open = openBlocksOn(node);
    events.require(
        open.isEmpty(), NO_EARLY_DECOMMISSION, "%s has %d open blocks", node, open.size());
    List<SimNode> inService = staying(evidence.inService());
    evidence
        .witnesses()
        .forEach(
            (block, witnesses) -> {
              BlockRow row = journal.block(block);
              if (row != null) {
                Need need = Need.of(row, inService, journal, config);
                events.require(
                    need.isMetBy(staying(witnesses), journal),
                    NO_EARLY_DECOMMISSION,
                    "%s held blk_%d, which has %s and only the witnesses %s",
                    node,
                    block,
                    need,
                    staying(witnesses));
              }
            });
  }

  private List<SimNode> staying(List<SimNode> nodes) {
    return nodes.stream()
        .filter(node -> journal.isStaying(node) && !journal.row(node).getDead())
        .toList();
  }
}
