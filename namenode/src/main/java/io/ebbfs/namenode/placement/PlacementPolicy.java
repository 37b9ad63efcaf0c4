package io.ebbfs.namenode.placement;

import static io.ebbfs.proto.Blocked.Reason.NOT_ENOUGH_NODES;
import static io.ebbfs.proto.Blocked.Reason.NOT_ENOUGH_RACKS;
import static io.ebbfs.proto.Blocked.Reason.NO_SPACE;

import io.ebbfs.namenode.blocks.Spread;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.namenode.placement.Placement.Busy;
import io.ebbfs.namenode.placement.Placement.Chosen;
import io.ebbfs.namenode.placement.Placement.Impossible;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Picks the less loaded of two random valid nodes. That evens out load and fill without sending
 * every replica to the emptiest node, and load only ranks: it rules no node out for good.
 */
public final class PlacementPolicy {
  /** Random draws to try before looking at every node. */
  private static final int DRAWS = 16;

  private static final Comparator<Disk> BY_LOAD =
      Comparator.<Disk>comparingLong(disk -> disk.receiving().bytes())
          .thenComparingDouble(Disk::fill);

  /**
   * One more replica for a block.
   *
   * @param keepers the nodes whose copies will stay, with those on their way; a leaving copy must
   *     not decide the rack of its own replacement
   * @param allowed whether a node that is no keeper may take the replica
   * @param paced whether the disk must have credit for a copy
   */
  public record Request(
      long bytes,
      Spread required,
      List<Datanode> keepers,
      Predicate<Datanode> allowed,
      boolean paced) {}

  private final NodeTable nodes;
  private final RandomGenerator random;

  public PlacementPolicy(NodeTable nodes, RandomGenerator random) {
    this.nodes = nodes;
    this.random = random;
  }

  public Placement place(Request request) {
    List<Datanode> keepers = request.keepers();
    Spread have = Spread.over(keepers);
    Predicate<Datanode> free = node -> !keepers.contains(node) && request.allowed().test(node);
    if (!keepers.isEmpty() && have.racks() < request.required().racks()) {
      String usedRack = keepers.get(0).rack();
      Placement apart = choose(request, free.and(node -> !node.rack().equals(usedRack)));
      if (!(apart instanceof Impossible impossible)) {
        return apart;
      }
      if (have.copies() >= request.required().copies()) {
        return impossible.reason() == NO_SPACE ? impossible : new Impossible(NOT_ENOUGH_RACKS);
      }
      // A copy on the same rack is better than a copy too few.
    }
    return choose(request, free);
  }

  private Placement choose(Request request, Predicate<Datanode> valid) {
    List<Datanode> targets = nodes.targets();
    List<Disk> found = new ArrayList<>();
    if (targets.size() > DRAWS) {
      for (int draw = 0; draw < DRAWS && found.size() < 2; draw++) {
        Datanode node = targets.get(random.nextInt(targets.size()));
        Disk disk = valid.test(node) ? bestDisk(node, request) : null;
        if (disk != null) {
          found.add(disk);
        }
      }
    }
    if (found.isEmpty()) {
      for (Datanode node : targets) {
        Disk disk = valid.test(node) ? bestDisk(node, request) : null;
        if (disk != null) {
          found.add(disk);
        }
      }
    }
    return found.isEmpty() ? whyNot(request, valid) : new Chosen(betterOfTwo(found));
  }

  private Disk betterOfTwo(List<Disk> disks) {
    Disk first = disks.remove(random.nextInt(disks.size()));
    Disk second = disks.isEmpty() ? first : disks.get(random.nextInt(disks.size()));
    return BY_LOAD.compare(first, second) <= 0 ? first : second;
  }

  private static @Nullable Disk bestDisk(Datanode node, Request request) {
    Disk best = null;
    for (Disk disk : node.disks()) {
      if (disk.unpromisedBytes() >= request.bytes()
          && (!request.paced() || disk.receiving().hasCredit())
          && (best == null || BY_LOAD.compare(disk, best) < 0)) {
        best = disk;
      }
    }
    return best;
  }

  private Placement whyNot(Request request, Predicate<Datanode> valid) {
    boolean anyNode = false;
    for (Datanode node : nodes.targets()) {
      if (valid.test(node)) {
        anyNode = true;
        for (Disk disk : node.disks()) {
          if (disk.status().getRemainingBytes() >= request.bytes()) {
            return new Busy();
          }
        }
      }
    }
    return new Impossible(anyNode ? NO_SPACE : NOT_ENOUGH_NODES);
  }
}
