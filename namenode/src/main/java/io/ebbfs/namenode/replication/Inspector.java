package io.ebbfs.namenode.replication;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableMultiset.toImmutableMultiset;
import static io.ebbfs.proto.AdminState.REMOVED;
import static io.ebbfs.proto.Blocked.Reason.AWAITING_REPORT;
import static io.ebbfs.proto.Blocked.Reason.COPY_FAILING;
import static io.ebbfs.proto.Blocked.Reason.NOT_ENOUGH_NODES;
import static io.ebbfs.proto.Blocked.Reason.NOT_ENOUGH_RACKS;
import static io.ebbfs.proto.Blocked.Reason.NO_READABLE_COPY;
import static io.ebbfs.proto.Blocked.Reason.NO_SPACE;
import static io.ebbfs.proto.Blocked.Reason.SAFE_MODE;
import static io.ebbfs.proto.Blocked.Reason.STRICT_POLICY;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Holdings;
import io.ebbfs.namenode.blocks.Terms;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.replication.DrainProgress.Obstacle;
import io.ebbfs.proto.BalancerStatus;
import io.ebbfs.proto.Blocked.Reason;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.DatanodeReport;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Answers operators' questions from the monitor's counters. It changes nothing. */
public final class Inspector {
  private static final int EXAMPLES = 10;
  private static final int SEARCH_SLICE = 4096;
  private static final List<Reason> PARKED =
      List.of(
          NO_READABLE_COPY,
          NOT_ENOUGH_NODES,
          NOT_ENOUGH_RACKS,
          NO_SPACE,
          STRICT_POLICY,
          COPY_FAILING);

  /** Part of a search. It goes on at {@code next}, unless that is negative. */
  public record Found(List<BlockId> blocks, int next) {}

  private final Ledger ledger;
  private final Assessor assessor;
  private final Membership membership;
  private final FullReports fullReports;
  private final CopyPlanner planner;
  private final Balancer balancer;
  private final Roles roles;

  Inspector(
      Ledger ledger,
      Assessor assessor,
      CopyPlanner planner,
      Membership membership,
      FullReports fullReports,
      Balancer balancer,
      Roles roles) {
    this.roles = roles;
    this.planner = planner;
    this.balancer = balancer;
    this.ledger = ledger;
    this.assessor = assessor;
    this.membership = membership;
    this.fullReports = fullReports;
  }

  public boolean isSettled() {
    return !ledger.safeMode().isStarting()
        && ledger.sweeps().isIdle()
        && fullReports.isIdle()
        && !ledger.needed().hasReadyLanes()
        && ledger.pending().size() == 0
        && !ledger.openBlocks().isAnySettling()
        && assessor.surplus().isEmpty()
        && ledger.invalidations().size() == 0
        && ledger.verifications().isIdle()
        && !balancer.isActive();
  }

  /** The blocks that want a copy and wait for this to change. */
  public long blockedOn(Reason reason) {
    return ledger.needed().parkedOn(reason).getLongCardinality();
  }

  public BalancerStatus balancer() {
    return balancer.status();
  }

  /** The datanodes stand in the order in which the monitor learnt of them. */
  public ClusterReport report(long nowMillis) {
    return totals()
        .addAllDatanodes(ledger.nodes().all().stream().map(n -> report(n, nowMillis)).toList())
        .build();
  }

  private ClusterReport.Builder totals() {
    NeededReplications needed = ledger.needed();
    return ClusterReport.newBuilder()
        .setSafeMode(ledger.safeMode().status())
        .setCapacity(ledger.nodes().capacity())
        .setSettled(isSettled())
        .setBlocks(ledger.blocks().holdings().total().blocks())
        .setNeededReplications(needed.size())
        .setPendingReplications(ledger.pending().size())
        .setPendingDeletions(ledger.invalidations().size())
        .setMissingBlocks(needed.at(Priority.MISSING).getLongCardinality())
        .setMissingBlocksWithOneReplica(assessor.countMissingSingles())
        .setBlocksWithCorruptReplicas(assessor.countWithBadReplicas())
        .setMisplacedBlocks(needed.at(Priority.MISPLACED).getLongCardinality())
        .setHighestPriorityBlocks(needed.at(Priority.ONE_LEFT).getLongCardinality());
  }

  public Vitals vitals() {
    List<Datanode> members = members();
    List<Datanode> undead = members.stream().filter(node -> !node.isDead()).toList();
    Collection<Drain> drains = ledger.drains().all();
    return new Vitals(
        totals().build(),
        Maps.toMap(
            EnumSet.allOf(Priority.class), each -> ledger.needed().at(each).getLongCardinality()),
        Maps.toMap(PARKED, this::blockedOn),
        members.stream()
            .map(node -> new Vitals.NodeKind(node.liveness(), node.adminState()))
            .collect(toImmutableMultiset()),
        drains.stream().map(this::progress).toList(),
        undead.stream().mapToLong(Datanode::failedDisks).sum(),
        undead.stream().mapToLong(node -> node.isReported() ? 0 : node.disks().size()).sum(),
        assessor.surplus().getLongCardinality(),
        RoaringBitmap.or(drains.stream().map(drain -> drain.awaitingReport).iterator())
            .getLongCardinality(),
        roles.earlyReplicas());
  }

  public List<NodeVitals> nodes(long nowMillis) {
    return members().stream()
        .map(
            node ->
                new NodeVitals(
                    report(node, nowMillis),
                    node.row().getReplaced(),
                    node.registration(),
                    node.disks().stream().map(Disk::status).toList(),
                    node.disks().stream().mapToInt(disk -> disk.receiving().copies()).sum()))
        .toList();
  }

  private List<Datanode> members() {
    return ledger.nodes().all().stream().filter(node -> node.adminState() != REMOVED).toList();
  }

  public List<BlockId> missing(int most) {
    return ledger.blocks().firstIds(ledger.needed().at(Priority.MISSING), most);
  }

  private DatanodeReport report(Datanode node, long nowMillis) {
    return DatanodeReport.newBuilder()
        .setAddress(node.address())
        .setHostname(node.row().getHostname())
        .setLiveness(node.liveness())
        .setAdminState(node.adminState())
        .setCapacity(node.capacity())
        .setBlocks(ledger.blocks().holdingsOf(node).total().blocks())
        .setReported(node.isReported())
        .setLastContactMillis(wallTime(membership.heardAt(node), nowMillis))
        .setLastReportMillis(wallTime(membership.reportedAt(node), nowMillis))
        .setTransfers(ledger.pending().countInvolving(node))
        .setRunId(node.runId())
        .setFailedDisks(node.failedDisks())
        .setMaintenanceEndsMillis(node.row().getMaintenance().getEndsMillis())
        .build();
  }

  private long wallTime(@Nullable Long moment, long nowMillis) {
    return moment == null ? 0 : nowMillis - ledger.time().since(moment).toMillis();
  }

  public Census census() {
    boolean unsure = ledger.safeMode().isStarting() || !ledger.sweeps().isIdle();
    return new Census(
        ledger.nodes().all().stream().collect(toImmutableMap(Datanode::id, this::census)),
        ledger.blocks().holdings().byTerms(),
        unsure || ledger.needed().isAnyShort());
  }

  private NodeCensus census(Datanode node) {
    Holdings held = ledger.blocks().holdingsOf(node);
    Drain drain = ledger.drains().of(node);
    return new NodeCensus(
        node.liveness(),
        node.isBlockListKnown(),
        held.byTerms(),
        drain != null && drain.isEvacuation() && drain.enumerated
            ? drain.unsafeBytes
            : held.total().bytes(),
        node.capacity().getRemainingBytes(),
        node.disks().stream().mapToLong(disk -> disk.roomBelow(planner.maxFill())).sum());
  }

  /** Looks through one slice of a node's blocks for those with some terms. */
  public Found search(NodeId id, Predicate<Terms> wanted, int from) {
    RoaringBitmap held = new RoaringBitmap();
    long to = Math.min((long) from + SEARCH_SLICE, Integer.MAX_VALUE);
    long next = -1;
    for (Disk disk : requireNonNull(ledger.nodes().find(id)).disks()) {
      RoaringBitmap slots = ledger.blocks().slotsOn(disk);
      held.or(slots.selectRange(from, to));
      long later = slots.nextValue((int) to);
      next = next < 0 || (later >= 0 && later < next) ? later : next;
    }
    List<BlockId> found =
        Arrays.stream(held.toArray())
            .mapToObj(this::blockAt)
            .filter(block -> wanted.test(block.terms()))
            .map(Block::id)
            .limit(EXAMPLES)
            .toList();
    return new Found(found, (int) next);
  }

  public Map<NodeId, DrainProgress> drains() {
    return ledger.drains().all().stream()
        .collect(toImmutableMap(drain -> drain.node.id(), this::progress));
  }

  private DrainProgress progress(Drain drain) {
    long open = drain.open.getLongCardinality();
    return new DrainProgress(
        drain.node.row(),
        drain.enumerated,
        new Holdings.Total(drain.unsafe.getLongCardinality() + open, drain.unsafeBytes),
        drain.tally(ledger.blocks()),
        drain.toVerify.getLongCardinality(),
        drain.onlyLeaving.getLongCardinality(),
        open,
        obstacles(drain),
        examples(drain.unsafe.isEmpty() ? drain.open : drain.unsafe).stream().findFirst());
  }

  private List<Obstacle> obstacles(Drain drain) {
    List<Obstacle> obstacles = new ArrayList<>();
    if (ledger.safeMode().isOn()) {
      obstacles.add(obstacle(SAFE_MODE, RoaringBitmap.or(drain.unsafe, drain.open)));
    }
    for (Reason reason : PARKED) {
      RoaringBitmap stuck = drain.lackingAmong(ledger.needed().parkedOn(reason));
      if (reason == NO_READABLE_COPY && !ledger.safeMode().isOn()) {
        Arrays.stream(drain.open.toArray())
            .filter(slot -> ledger.openBlocks().isRecoveryStuck(blockAt(slot).id()))
            .forEach(stuck::add);
      }
      if (!stuck.isEmpty()) {
        obstacles.add(obstacle(reason, stuck));
      }
    }
    if (!drain.awaitingReport.isEmpty() || drain.awaitsOwnReport()) {
      obstacles.add(obstacle(AWAITING_REPORT, drain.awaitingReport));
    }
    return obstacles;
  }

  private Obstacle obstacle(Reason reason, RoaringBitmap slots) {
    return new Obstacle(reason, slots.getLongCardinality(), examples(slots));
  }

  private List<BlockId> examples(RoaringBitmap slots) {
    return ledger.blocks().firstIds(slots, EXAMPLES);
  }

  private Block blockAt(int slot) {
    return requireNonNull(ledger.blocks().at(slot));
  }
}
