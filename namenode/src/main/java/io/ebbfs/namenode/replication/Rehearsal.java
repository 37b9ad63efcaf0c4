package io.ebbfs.namenode.replication;

import static io.ebbfs.proto.Blocked.Reason.NO_READABLE_COPY;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Health;
import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.blocks.Spread;
import io.ebbfs.namenode.blocks.Standing;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.namenode.placement.Placement;
import io.ebbfs.namenode.replication.DrainProgress.Obstacle;
import io.ebbfs.proto.Blocked.Reason;
import io.ebbfs.proto.Capacity;
import io.ebbfs.proto.NodeFill;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Plays drains to their end on a {@link PretendCluster}: first those that are under way, and then
 * those of the targets. The monitor only hands out the blocks; another thread does the planning.
 */
public final class Rehearsal {
  private static final int EXAMPLES = 10;

  /** Some real blocks, on their way from the monitor to the thread that plays them. */
  public static final class Slice {
    private final List<Block> blocks;
    private final boolean ofTargets;

    private Slice(List<Block> blocks, boolean ofTargets) {
      this.blocks = blocks;
      this.ofTargets = ofTargets;
    }
  }

  private record Step(Disk target, boolean isRepair) {}

  /** The copies that a block would get, and why it would still be short after them, if it would. */
  private record Plan(List<Step> steps, Spread reached, @Nullable Reason blocked) {}

  private final OpenBlocks realOpenBlocks;
  private final PretendCluster cluster;
  private final Set<NodeId> targets;
  private final BlockWalk underWay;
  private final BlockWalk asked;
  private final Set<String> racksBefore;
  private final Map<Datanode, Capacity> capacityBefore = new HashMap<>();

  private final Map<Disk, Total> loads = new HashMap<>();
  private final Map<Reason, Long> blocked = new EnumMap<>(Reason.class);
  private final Map<Reason, List<BlockId>> examples = new EnumMap<>(Reason.class);
  private Total copies = Total.NONE;
  private Total others = Total.NONE;
  private long limitedBytes;
  private long othersBlocked;
  private long openBlocks;
  private long droppingToOneRack;

  Rehearsal(Ledger real, PretendCluster cluster, Set<NodeId> targets) {
    this.realOpenBlocks = real.openBlocks();
    this.cluster = cluster;
    this.targets = targets;
    this.underWay = new BlockWalk(real.blocks());
    this.asked = new BlockWalk(real.blocks());
    this.racksBefore = racksOf(real.nodes());
    cluster.nodes.all().forEach(node -> capacityBefore.put(node, node.capacity()));
    for (Drain drain : cluster.drains.all()) {
      BlockWalk walk = isAsked(drain) ? asked : underWay;
      if (drain.isEvacuation() && drain.blindUpTo > 0) {
        walk.add(real.blocks().slots());
      } else if (drain.isEvacuation()) {
        walk.addBlocksOf(requireNonNull(real.nodes().find(drain.node.id())));
      }
    }
  }

  private boolean isAsked(Drain drain) {
    return drain.isEvacuation() && targets.contains(drain.node.id());
  }

  private static Set<String> racksOf(NodeTable nodes) {
    return nodes.all().stream().filter(nodes::isEligible).map(Datanode::rack).collect(toSet());
  }

  public boolean isDone() {
    return underWay.isDone() && asked.isDone();
  }

  /** For the monitor's thread. */
  public Slice takeSlice() {
    boolean ofTargets = underWay.isDone();
    List<Block> blocks = (ofTargets ? asked : underWay).takeSlice();
    return new Slice(blocks.stream().map(this::withItsPipeline).toList(), ofTargets);
  }

  /** The live members of a pipeline are about to report their replicas. */
  private Block withItsPipeline(Block block) {
    return block.isOpen() || realOpenBlocks.isSettling(block.id()) ? block.onceConfirmed() : block;
  }

  /** For any one thread. An open block takes no room, as its length is not known. */
  public void play(Slice slice) {
    for (Block real : slice.blocks) {
      Block block = cluster.adopt(real);
      List<Drain> waiting = cluster.drains.concerning(block);
      long asking = waiting.stream().filter(this::isAsked).count();
      // A block that both kinds of drain wait for is in both walks, and is played in the second.
      if (slice.ofTargets == (asking > 0) && waiting.stream().anyMatch(Drain::isEvacuation)) {
        record(block, plan(block, waiting), asking);
      }
    }
  }

  private Plan plan(Block found, List<Drain> waiting) {
    List<Step> steps = new ArrayList<>();
    for (Block block = found; ; ) {
      Health health = Health.of(block, cluster.nodes.topology());
      if (health.fresh().meets(health.required())) {
        return new Plan(steps, health.fresh(), null);
      }
      if (cluster.planner.sources(block).isEmpty()) {
        return new Plan(steps, health.fresh(), NO_READABLE_COPY);
      }
      Need need = requireNonNull(cluster.planner.need(block, health, waiting));
      Placement placement = cluster.planner.target(block, need);
      if (placement instanceof Placement.Impossible impossible) {
        return new Plan(steps, health.fresh(), impossible.reason());
      }
      // Nothing is in flight here, so no disk is busy.
      Disk target = ((Placement.Chosen) placement).disk();
      steps.add(new Step(target, need.priority().isRepair()));
      block = cluster.land(block, target);
    }
  }

  /** Each target that waits for a block accounts for at most one of its copies: the last ones. */
  private void record(Block block, Plan plan, long asking) {
    Total copy = new Total(1, block.length());
    for (int i = 0; i < plan.steps().size(); i++) {
      if (i < plan.steps().size() - asking) {
        others = others.plus(copy);
        continue;
      }
      Step step = plan.steps().get(i);
      copies = copies.plus(copy);
      limitedBytes += step.isRepair() ? 0 : block.length();
      loads.merge(idlestSource(block), copy, Total::plus);
      loads.merge(step.target(), copy, Total::plus);
    }
    Reason reason = plan.blocked();
    if (asking == 0) {
      othersBlocked += reason == null ? 0 : 1;
      return;
    }
    openBlocks += block.isOpen() ? 1 : 0;
    if (reason != null) {
      if (blocked.merge(reason, 1L, Long::sum) <= EXAMPLES) {
        examples.computeIfAbsent(reason, unused -> new ArrayList<>()).add(block.id());
      }
    } else if (block.replication() > 1
        && plan.reached().racks() < Spread.over(block.holders(Standing.READABLE)).racks()) {
      droppingToOneRack++;
    }
  }

  /** In a real drain the first source with credit takes a block, which evens them out likewise. */
  private Disk idlestSource(Block block) {
    return Collections.min(
        cluster.planner.sources(block),
        Comparator.comparingLong(disk -> loads.getOrDefault(disk, Total.NONE).bytes()));
  }

  /** Once it is done. */
  public Prospect prospect() {
    List<Obstacle> obstacles = new ArrayList<>();
    blocked.forEach(
        (reason, count) ->
            obstacles.add(new Obstacle(reason, count, requireNonNull(examples.get(reason)))));
    return new Prospect(
        copies,
        limitedBytes,
        List.copyOf(loads.values()),
        others,
        othersBlocked,
        obstacles,
        openBlocks,
        droppingToOneRack,
        cluster.drains.all().stream()
            .filter(drain -> isAsked(drain) && drain.blindUpTo > 0)
            .map(drain -> drain.node.id())
            .toList(),
        Sets.difference(racksBefore, racksOf(cluster.nodes)).stream().sorted().toList(),
        fills());
  }

  private Map<NodeId, NodeFill> fills() {
    Map<NodeId, NodeFill> fills = new HashMap<>();
    capacityBefore.forEach(
        (node, before) -> {
          if (node.isInMaintenance() || (node.isStaying() && !node.isDead())) {
            fills.put(
                node.id(),
                NodeFill.newBuilder()
                    .setNode(node.address())
                    .setSpaceBytes(before.getUsedBytes() + before.getRemainingBytes())
                    .setUsedBytes(before.getUsedBytes())
                    .setUsedBytesAfter(node.capacity().getUsedBytes())
                    .build());
          }
        });
    return fills;
  }
}
