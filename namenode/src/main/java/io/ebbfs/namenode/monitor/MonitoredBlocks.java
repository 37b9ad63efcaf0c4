package io.ebbfs.namenode.monitor;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.BlockMap;
import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.blocks.Replica;
import io.ebbfs.namenode.blocks.Standing;
import io.ebbfs.namenode.blocks.Terms;
import io.ebbfs.namenode.namespace.BlockLayer;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.namenode.placement.PipelinePlanner;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.namenode.replication.SafeMode;
import io.ebbfs.proto.Capacity;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.CheckedReplica;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.NodeAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The namespace's view of blocks. Reads go straight to the tables, and never wait for the monitor.
 */
public final class MonitoredBlocks implements BlockLayer {
  private final BlockMap blocks;
  private final NodeTable nodes;
  private final SafeMode safeMode;
  private final BooleanSupplier anyMissing;
  private final MonitorInbox inbox;
  private final PipelinePlanner planner;

  public MonitoredBlocks(
      MonitorCore core, MonitorInbox inbox, RandomGenerator random, int minReplication) {
    this.blocks = core.blocks();
    this.nodes = core.nodes();
    this.safeMode = core.safeMode();
    this.anyMissing = core::isAnyMissing;
    this.inbox = inbox;
    this.planner = new PipelinePlanner(nodes, random, minReplication);
  }

  @Override
  public void checkWritable() throws EbbException {
    if (safeMode.isStandby()) {
      throw new EbbException(ErrorCode.STANDBY, "This namenode is not the active one.");
    }
    if (safeMode.isHeld()) {
      throw inSafeMode(safeMode.awaitsHandover() ? ErrorCode.NOT_READY : ErrorCode.SAFE_MODE);
    }
    if (safeMode.isStarting()) {
      throw inSafeMode(ErrorCode.NOT_READY);
    }
  }

  @Override
  public void checkStarted() throws EbbException {
    if (safeMode.isStarting()) {
      throw inSafeMode(ErrorCode.NOT_READY);
    }
    if (safeMode.expectsNodes()) {
      throw nodesAreOnTheirWay();
    }
  }

  private static EbbException nodesAreOnTheirWay() {
    return new EbbException(
        ErrorCode.NOT_READY, "The namenode has just taken over, and waits for some datanodes.");
  }

  private EbbException inSafeMode(ErrorCode code) {
    return new EbbException(
        code, "The namenode is in safe mode. %s", safeMode.status().getReason());
  }

  @Override
  public List<NodeAddress> choosePipeline(
      BlockId block, int replication, int policy, long maxLength, Predicate<NodeId> allowed)
      throws EbbException {
    boolean expectsNodes = safeMode.expectsNodes();
    try {
      return addresses(
          planner.plan(
              block, new Terms(replication, policy), maxLength, node -> allowed.test(node.id())));
    } catch (EbbException tooFew) {
      throw expectsNodes ? nodesAreOnTheirWay().causedBy(tooFew) : tooFew;
    }
  }

  @Override
  public List<NodeAddress> locate(BlockId id) {
    Block block = blocks.find(id);
    if (block == null) {
      return List.of();
    }
    List<Replica> replicas = new ArrayList<>(block.replicas());
    Collections.shuffle(replicas, ThreadLocalRandom.current());
    // Ranked once, as a node's state may change during the sort.
    record Ranked(int rank, Datanode node) {}
    return replicas.stream()
        .filter(replica -> mayServe(block, replica) || isLastResort(replica))
        .map(replica -> new Ranked(rank(replica), replica.node()))
        .sorted(Comparator.comparingInt(Ranked::rank))
        .map(ranked -> ranked.node().address())
        .toList();
  }

  @Override
  public boolean knows(BlockId block) {
    return blocks.find(block) != null;
  }

  private static boolean mayServe(Block block, Replica replica) {
    return replica.standing() != Standing.NONE
        || (block.isOpen() && !replica.node().isDead())
        || (replica.state() == Replica.State.UNCONFIRMED && replica.node().isLive());
  }

  /**
   * A short copy holds a true prefix, and readers check every chunk. While the nodes are still
   * reporting, it must not hide that a whole one is worth waiting for.
   */
  private boolean isLastResort(Replica replica) {
    return replica.state() == Replica.State.BAD
        && replica.node().isLive()
        && !replica.disk().isGone()
        && !safeMode.expectsNodes();
  }

  private static int rank(Replica replica) {
    Datanode node = replica.node();
    return (replica.state() == Replica.State.BAD ? 8 : 0)
        + (node.isLive() ? 0 : 4)
        + (replica.state() == Replica.State.GOOD ? 0 : 2)
        + (node.isStaying() ? 0 : 1);
  }

  private static List<NodeAddress> addresses(List<Datanode> nodes) {
    return nodes.stream().map(Datanode::address).toList();
  }

  @Override
  public CompletableFuture<Void> awaitMinimum(BlockId block, long length) {
    CompletableFuture<@Nullable Void> reached = new CompletableFuture<>();
    inbox.tell(
        core ->
            core.awaitMinimum(
                block,
                length,
                failure -> {
                  if (failure == null) {
                    reached.complete(null);
                  } else {
                    reached.completeExceptionally(failure);
                  }
                }));
    return reached;
  }

  @Override
  public void recover(BlockId block) {
    inbox.tell(core -> core.recover(block));
  }

  @Override
  public CheckedBlock check(BlockId id) {
    CheckedBlock.Builder checked = CheckedBlock.newBuilder().setId(id.value());
    Block block = blocks.find(id);
    if (block == null) {
      // The caller's snapshot and the map are a moment apart: it is being created or deleted.
      return checked.setOpen(true).build();
    }
    for (Replica replica : block.replicas()) {
      Datanode node = replica.node();
      boolean bad = replica.state() == Replica.State.BAD;
      boolean listed =
          !node.isDead() && (bad || block.isOpen() || replica.standing() != Standing.NONE);
      if (listed || replica.isInMaintenance()) {
        checked.addReplicas(
            CheckedReplica.newBuilder()
                .setNode(node.address())
                .setAdminState(node.adminState())
                .setLiveness(node.liveness())
                .setBad(bad));
      }
    }
    if (block.isOpen()) {
      return checked.setOpen(true).build();
    }
    Health health = Health.of(block, nodes.topology());
    return checked
        .setLength(block.length())
        .setReplication(block.replication())
        .setRequiredCopies(health.required().copies())
        .setStayingCopies(health.staying().copies())
        .setMissing(health.isMissing())
        .setCorrupt(health.isMissing() && checked.getReplicasCount() > health.inMaintenance())
        .setMaintenanceCopies(health.inMaintenance())
        .setUnderReplicated(!health.isMissing() && health.isUnderReplicated())
        .setOverReplicated(health.staying().copies() > block.replication())
        .setMisReplicated(health.isMisplaced())
        .build();
  }

  @Override
  public boolean isAnyMissing() {
    return anyMissing.getAsBoolean();
  }

  @Override
  public Capacity capacity() {
    return nodes.capacity();
  }
}
