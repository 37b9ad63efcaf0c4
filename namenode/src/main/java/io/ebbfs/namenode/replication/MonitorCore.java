package io.ebbfs.namenode.replication;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.blocks.BlockMap;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.namenode.placement.PlacementPolicy;
import io.ebbfs.proto.BacklogEntry;
import io.ebbfs.proto.Heartbeat;
import io.ebbfs.proto.JudgeRequest.Question;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.DrainTally;
import io.ebbfs.proto.rows.InventoryRow;
import io.ebbfs.proto.rows.NodeRow;
import io.ebbfs.proto.rows.PolicyRow;
import io.ebbfs.proto.rows.PoolRow;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The one thing that changes block state. A driver gives it events in any number, and then a {@link
 * #turn}; commands leave through each session's {@link Link}, and all else through the {@link
 * Outbox}. The same events, times and random numbers always give the same output.
 */
public final class MonitorCore {
  /** Blocks to look at in each part of a turn, which then takes about a millisecond. */
  public static final int BUDGET = 512;

  private static final Duration LONGEST_TICK = Duration.ofMillis(100);

  private final Ledger ledger;
  private final MonitorTime time;
  private final Timing timing;
  private final Duration tick;
  private final Outbox outbox;
  private final Assessor assessor;
  private final CopyScheduler scheduler;
  private final DurabilityWaiters waiters;
  private final BlockTracker tracker;
  private final FullReports fullReports;
  private final Membership membership;
  private final Roles roles;
  private final Trimmer trimmer;
  private final Balancer balancer;
  private final Proofs proofs;
  private final Verdicts verdicts;
  private final Audit audit;
  private final Inspector inspector;
  private Ceilings ceilings;
  private long txid;

  /** Empty until a standby has read the log to its end, and so knows which nodes to wait for. */
  private OptionalLong upToDateSince = OptionalLong.of(0);

  private long tickedAt;
  private long iterationBeganAt;

  public MonitorCore(Config config, RandomGenerator random, Outbox outbox, long nowNanos) {
    this.outbox = outbox;
    ceilings = Ceilings.from(config);
    timing = Timing.from(config);
    tick = Comparators.min(LONGEST_TICK, timing.heartbeat());
    time = new MonitorTime(nowNanos, tick.multipliedBy(2));
    ledger = Ledger.blank(time, timing, config.get(Settings.REPLICATION), outbox);
    PlacementPolicy policy = new PlacementPolicy(ledger.nodes(), random);
    CopyPlanner planner = new CopyPlanner(ledger, policy, ceilings.maxFill());
    assessor = new Assessor(ledger, planner);
    scheduler = new CopyScheduler(ledger, assessor, planner, ceilings, outbox);
    waiters = new DurabilityWaiters(ledger, config.get(Settings.MIN_REPLICATION));
    tracker = new BlockTracker(ledger, assessor, scheduler, waiters, outbox);
    fullReports = new FullReports(ledger, tracker);
    membership = new Membership(ledger, timing, assessor, scheduler, fullReports, outbox);
    Heartbeats heartbeats =
        new Heartbeats(ledger, membership, fullReports, tracker, scheduler, assessor);
    roles = new Roles(ledger, membership, scheduler, tracker, heartbeats, timing);
    trimmer = new Trimmer(ledger, assessor);
    balancer = new Balancer(ledger, assessor, planner, fullReports, outbox);
    proofs = new Proofs(ledger, outbox);
    Writability writability = new Writability(ledger.nodes(), config.get(Settings.MIN_REPLICATION));
    verdicts = new Verdicts(ledger, tracker, writability);
    audit = new Audit(ledger, assessor, outbox);
    inspector = new Inspector(ledger, assessor, planner, membership, fullReports, balancer, roles);
  }

  // State that any thread may read

  public NodeTable nodes() {
    return ledger.nodes();
  }

  public BlockMap blocks() {
    return ledger.blocks();
  }

  public SafeMode safeMode() {
    return ledger.safeMode();
  }

  /** Any thread may ask. */
  public boolean isAnyMissing() {
    return ledger.needed().isAnyMissing();
  }

  public Tally tally() {
    return ledger.tally();
  }

  // Committed edits

  public void belongsTo(String clusterId) {
    ledger.sessions().setClusterId(clusterId);
  }

  /** What nodes reported under an earlier epoch is asked for again. */
  public void epochBegan(long epoch) {
    ledger.sessions().setEpoch(epoch);
    outbox.epochBegan(epoch);
    if (!ledger.safeMode().isStandby()) {
      ledger.nodes().all().forEach(membership::distrust);
    }
  }

  public void nodeChanged(NodeId id, NodeRow row) {
    membership.rowChanged(id, row);
  }

  public void poolChanged(String name, @Nullable PoolRow row) {
    membership.poolChanged(name, row);
  }

  public void policyChanged(int id, @Nullable PolicyRow row) {
    membership.policyChanged(id, row);
  }

  public void inventoryFound(NodeId id, InventoryRow page) {
    tracker.inventoried(requireNonNull(ledger.nodes().find(id)), page.getBlocksList());
  }

  public void tallySaved(NodeId id, DrainTally tally) {
    propagate();
    Drain drain = ledger.drains().of(requireNonNull(ledger.nodes().find(id)));
    if (drain != null) {
      drain.counts.catchUpWith(tally);
    }
  }

  /** For all planned moves together; 0 is no limit. */
  public void movesLimitedTo(long bytesPerSecond) {
    ledger.throttles().limitCluster(bytesPerSecond);
    scheduler.limitsChanged();
    assessor.sweep(ledger.needed().all());
  }

  /** The threshold is a share of a node's space, and 0 stops the balancer. */
  public void balancerSet(double threshold) {
    balancer.setThreshold(threshold);
  }

  public void blockChanged(BlockId id, @Nullable BlockRow row) {
    tracker.rowChanged(id, row);
  }

  public void blocksAllocatedUpTo(long blockId) {
    tracker.allocatedUpTo(blockId);
  }

  /** No proof that was begun before this edit will be committed. */
  public void proofsVoided() {
    ledger.drains().all().forEach(Drain::withdrawProof);
  }

  public void safeModeHeld(boolean held) {
    ledger.safeMode().setHeldByOperator(held);
  }

  public void foundOutOfDate(String reason) {
    roles.foundOutOfDate(reason);
  }

  /** Every change of the edits up to this one has been given. */
  public void applied(long txid) {
    this.txid = txid;
    ledger.sessions().setTxid(txid);
    propagate();
    roles.editsApplied();
    propagate();
  }

  // The role in a pair

  /** For a namenode of a pair, before its first turn. */
  public void startAsStandby() {
    upToDateSince = OptionalLong.empty();
    standBy();
  }

  public void caughtUp() {
    upToDateSince = OptionalLong.of(upToDateSince.orElse(time.now()));
  }

  /** It goes on taking edits and reports, and orders nothing. */
  public void standBy() {
    roles.standBy();
    propagate();
  }

  /** The new epoch must have been committed and given. */
  public void takeOver() {
    caughtUp();
    roles.takeOver();
    propagate();
  }

  // Datanodes

  /** A session's first beat may come only after its registration has been committed and given. */
  public void heartbeat(Link link, Heartbeat beat) {
    roles.received(link, beat);
    propagate();
  }

  public void linkBroke(Link link) {
    roles.linkBroke(link);
    Session session = ledger.sessions().on(link);
    if (session != null) {
      membership.connectionBroke(session);
      propagate();
    }
  }

  // Requests

  /**
   * Answers null once the minimum number of nodes hold the length, or soon says why they do not.
   */
  public void awaitMinimum(BlockId block, long length, Consumer<@Nullable EbbException> answer) {
    waiters.add(block, length, answer);
  }

  /** Judges one or more known nodes afresh. The answer always comes, and must not block. */
  public void inquire(Question question, List<NodeId> nodes, Consumer<Finding> answer) {
    verdicts.ask(
        question,
        nodes.stream().map(id -> requireNonNull(ledger.nodes().find(id))).collect(toImmutableSet()),
        answer);
  }

  /** No replica is trimmed until each of these calls has had its {@link #releaseTrims}. */
  public void holdTrims() {
    trimmer.hold();
  }

  public void releaseTrims() {
    trimmer.release();
  }

  /** Returns false if the node is not live. */
  public boolean demandReport(NodeId id) {
    Datanode node = ledger.nodes().find(id);
    if (node == null || !node.isLive()) {
      return false;
    }
    membership.distrust(node);
    propagate();
    return true;
  }

  public List<BacklogEntry.Builder> advance(BacklogWalk walk) {
    return walk.advance(ledger);
  }

  public void recover(BlockId block) {
    ledger.openBlocks().recover(block);
  }

  /** Why the namenode must write as little as it can, or empty. */
  public void diskLow(String reason) {
    ledger.safeMode().setDiskLow(reason);
  }

  public void setCeilings(Ceilings ceilings) {
    this.ceilings = ceilings;
    scheduler.setCeilings(ceilings);
  }

  /** Has up to {@code width} leaving nodes' blocks checked by the backstop. */
  public void auditDrains(int width) {
    audit.checkDrains(width);
  }

  /** Stops waiting for datanodes to report, and judges every block. */
  public void finishStarting() {
    if (ledger.safeMode().isStarting()) {
      ledger.safeMode().finishStarting();
      assessor.sweep(ledger.blocks().slots());
      outbox.notice(
          "The namenode has started, with " + ledger.nodes().liveCount() + " live datanodes.");
    }
  }

  public Inspector inspector() {
    return inspector;
  }

  public Diagnostician diagnostician() {
    return new Diagnostician(ledger, ceilings.maxFill());
  }

  /** Sets the stage for the targets' drains, in a cluster whose nodes have these rows instead. */
  public Rehearsal rehearse(Map<NodeId, NodeRow> rows, Set<NodeId> targets) {
    int replication = ledger.nodes().topology().defaultReplication();
    // Only a planner is given these books, and it sends nothing to the outbox.
    Ledger blank = Ledger.blank(new MonitorTime(0, tick), timing, replication, outbox);
    return new Rehearsal(
        ledger, new PretendCluster(ledger.nodes(), blank, rows, ceilings.maxFill()), targets);
  }

  // Time

  /** The longest that a driver may leave between turns. */
  public Duration tick() {
    return tick;
  }

  /** Does a bounded amount of work. Returns true if there is more that waits for nothing. */
  public boolean turn(long nowNanos, int budget) {
    time.advanceTo(nowNanos);
    if (time.hasPassed(tick, tickedAt)) {
      tickedAt = time.now();
      runTimers();
    }
    ledger.sweeps().work(budget);
    fullReports.work(membership::reported);
    propagate();
    if (ledger.safeMode().isStarting() && hasHeardEnough()) {
      finishStarting();
    }
    boolean more = repairAndDelete(budget);
    more |= verdicts.work(budget, txid);
    if (isAllJudged()) {
      proofs.work(txid);
    }
    ledger.sessions().flush();
    return more || !ledger.sweeps().isIdle() || fullReports.hasWork();
  }

  private void propagate() {
    membership.propagate(tracker.lastBlockId());
  }

  private void runTimers() {
    if (time.hasPassed(Ceilings.ITERATION, iterationBeganAt)) {
      iterationBeganAt = time.now();
      scheduler.newIteration();
      ledger.invalidations().newIteration();
    }
    membership.tick();
    roles.tick();
    propagate();
    scheduler.tick();
    trimmer.tick();
    balancer.tick();
    waiters.tick();
    ledger.openBlocks().tick();
    ledger.openBlocks().takeOverdue().forEach(assessor::assess);
    ledger.sessions().tick();
    if (isAllJudged()) {
      audit.tick(ceilings.auditInterval());
    }
  }

  private boolean hasHeardEnough() {
    return upToDateSince.isPresent()
        && fullReports.isIdle()
        && (time.hasPassed(timing.safeModeGrace(), upToDateSince.getAsLong())
            || ledger.nodes().all().stream().noneMatch(MonitorCore::isAwaited));
  }

  /** The cluster has proved that it can do without a decommissioned node or one in maintenance. */
  private static boolean isAwaited(Datanode node) {
    return !node.isReported()
        && !node.isDead()
        && (node.isStaying() || node.isLeaving() || node.isEnteringMaintenance());
  }

  private boolean isAllJudged() {
    return !ledger.safeMode().isStarting() && ledger.sweeps().isIdle();
  }

  private boolean repairAndDelete(int budget) {
    if (ledger.safeMode().isOn()) {
      trimmer.abandonBatch();
      return false;
    }
    boolean more = balancer.work();
    more |= scheduler.work(budget);
    more |= ledger.verifications().work(budget);
    double share = ceilings.invalidateShare();
    ledger
        .invalidations()
        .limitTo(share < 1 ? (long) Math.ceil(share * ledger.nodes().liveCount()) : Long.MAX_VALUE);
    ledger.invalidations().sendQueued();
    more |= trimmer.work();
    return more;
  }
}
