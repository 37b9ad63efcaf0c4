package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Check.ACKNOWLEDGED_IS_DURABLE;
import static io.ebbfs.testcluster.sim.Check.NO_LOSS;
import static io.ebbfs.testcluster.sim.Check.NO_OVERFILL;
import static io.ebbfs.testcluster.sim.Check.NO_STALE_ANSWER;
import static io.ebbfs.testcluster.sim.Check.NO_STALE_COMMAND;
import static io.ebbfs.testcluster.sim.Check.NO_UNSAFE_DELETE;
import static io.ebbfs.testcluster.sim.Check.NO_WRONG_SEAL;
import static io.ebbfs.testcluster.sim.Check.NO_WRONG_TARGET;
import static java.util.Objects.requireNonNullElse;

import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.Transfer;
import io.ebbfs.proto.WrittenBlock;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.NodeRow;
import io.ebbfs.testcluster.sim.History.CopyOrder;
import io.ebbfs.testcluster.sim.History.DeleteOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Checks each step that could break a promise as it is taken: a delete, a copy, a seal, an answer
 * to a writer, or one of the {@link Departures}. No other event can.
 */
final class Promises implements Journal.Listener {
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

  // Commands

  /**
   * One that has been replaced cannot know better. What counts is which of its orders are obeyed.
   */
  void copyOrdered(NamenodeRun by, Transfer order, SimNode source, SimNode target) {
    long block = order.getBlockId();
    history.copies.add(new CopyOrder(events.now(), block, source, target));
    if (!by.leads()) {
      return;
    }
    BlockRow row = requireNonNullElse(journal.block(block), BlockRow.getDefaultInstance());
    events.require(
        mayTake(target, row) && !target.owesDelete(block, by.epoch()),
        NO_WRONG_TARGET,
        "blk_%d is sent to %s, which is %s, in pool %s, or is yet to delete it",
        block,
        target,
        journal.stateOf(target),
        journal.poolOf(target));
    // The modelled target holds to the limit that it is given.
    double maxFill = world.namenodes.config().get(Settings.MOVE_MAX_FILL);
    events.require(
        (order.getMaxFill() > 0 && order.getMaxFill() <= maxFill)
            || world.witnesses().countPlainCopies(block, row.getLength()) < row.getReplication(),
        NO_OVERFILL,
        "blk_%d has lost no copy, and yet may fill %s",
        block,
        target);
  }

  private boolean mayTake(SimNode node, BlockRow block) {
    return journal.isEligible(node) && journal.allows(journal.policyOf(block), node);
  }

  void deleteOrdered(NamenodeRun by, SimNode node, long block) {
    history.deletes.add(new DeleteOrder(events.now(), block, node));
    if (!by.leads()) {
      return;
    }
    history.of(block).on(node).condemnedAt = events.now();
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
    List<SimNode> before = world.witnesses().of(block, row.getLength(), since);
    List<SimNode> after = before.stream().filter(other -> !other.equals(node)).toList();
    Need need = Need.of(row, world.witnesses().inService(), journal, config);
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

  // Failovers

  void answered(SimNamenode by, long epoch) {
    events.require(
        epoch >= world.namenodes.epoch(),
        NO_STALE_ANSWER,
        "%s answers from the rows of epoch %d, and epoch %d has taken over",
        by,
        epoch,
        world.namenodes.epoch());
  }

  /** A node begins a copy or a delete. The epoch is the true one, and not what the reply showed. */
  void obeyed(SimNode node, long decidedIn) {
    events.require(
        decidedIn >= node.highestEpoch,
        NO_STALE_COMMAND,
        "%s has seen epoch %d, and obeys a namenode of epoch %d",
        node,
        node.highestEpoch,
        decidedIn);
  }

  /** Two namenodes' deletes together must leave a copy, or else a fault must have taken it. */
  void deleting(SimNode node, long block) {
    BlockRow row = journal.block(block);
    if (row != null && node.storage.hasGood(block, row.getLength())) {
      events.require(
          history.of(block).stays.entrySet().stream()
              .filter(stay -> !stay.getKey().equals(node))
              .anyMatch(
                  stay ->
                      stay.getValue().lostAt != History.NEVER
                          || stay.getKey().storage.find(block) != null),
          NO_UNSAFE_DELETE,
          "%s deletes the last copy of blk_%d",
          node,
          block);
    }
  }

  // Writes

  @Override
  public void blockChanged(long id, @Nullable BlockRow before, BlockRow after) {
    BlockHistory block = history.of(id);
    block.lowestReplication = Math.min(block.lowestReplication, after.getReplication());
    if (before == null) {
      List<SimNode> members = membersOf(after);
      events.require(
          members.size() >= minimumFor(block)
              && members.stream().allMatch(node -> mayTake(node, after)),
          NO_WRONG_TARGET,
          "the pipeline %s of blk_%d is too short or has a node that may not take it",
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

  // Nodes

  @Override
  public void nodeChanged(String id, @Nullable NodeRow before, NodeRow after) {
    SimNode node = world.nodeWithId(id);
    if (after.getDead()) {
      journal.openBlocksOn(node).forEach(block -> history.of(block).deadMembers.add(id));
    }
    world.departures.nodeChanged(node, before, after);
  }
}
