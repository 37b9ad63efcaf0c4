package io.ebbfs.namenode.placement;

import static io.ebbfs.proto.Blocked.Reason.NOT_ENOUGH_NODES;
import static io.ebbfs.proto.Blocked.Reason.NOT_ENOUGH_RACKS;
import static io.ebbfs.proto.Blocked.Reason.NO_SPACE;
import static io.ebbfs.proto.Blocked.Reason.STRICT_POLICY;

import io.ebbfs.namenode.blocks.Spread;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.namenode.nodes.Pool;
import io.ebbfs.namenode.nodes.PoolPolicy;
import io.ebbfs.namenode.placement.Placement.Busy;
import io.ebbfs.namenode.placement.Placement.Chosen;
import io.ebbfs.namenode.placement.Placement.Impossible;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * Picks a pool, and in it the less loaded of two random valid nodes. That evens out load and fill
 * without sending every replica to the emptiest node, and load only ranks: it rules no node out for
 * good. A second rack goes before any preference for a pool, but not before a strict policy.
 */
public final class PlacementPolicy {
  /** Random draws to try before looking at every node. */
  private static final int DRAWS = 16;

  private static final Comparator<Disk> BY_LOAD =
      Comparator.<Disk>comparingLong(disk -> disk.receiving().bytes())
          .thenComparingDouble(Disk::fill);

  private final NodeTable nodes;
  private final RandomGenerator random;

  public PlacementPolicy(NodeTable nodes, RandomGenerator random) {
    this.nodes = nodes;
    this.random = random;
  }

  public Placement place(Request asked) {
    List<Datanode> keepers = asked.keepers();
    Spread have = Spread.over(keepers);
    Request request = asked.only(node -> !keepers.contains(node));
    if (!keepers.isEmpty() && have.racks() < request.required().racks()) {
      String usedRack = keepers.get(0).rack();
      Placement apart = choose(request.only(node -> !node.rack().equals(usedRack)));
      if (!(apart instanceof Impossible impossible)) {
        return apart;
      }
      if (have.copies() >= request.required().copies()) {
        return impossible.reason() == NOT_ENOUGH_NODES ? new Impossible(NOT_ENOUGH_RACKS) : apart;
      }
      // A copy on the same rack is better than a copy too few.
    }
    return choose(request);
  }

  private Placement choose(Request request) {
    List<Pool> pools = nodes.pools();
    PoolPolicy policy = nodes.topology().policy(request.terms().policy());
    for (List<Pool> tier : PoolChoice.tiers(pools, policy, request)) {
      for (List<Pool> untried = new ArrayList<>(tier); !untried.isEmpty(); ) {
        List<Disk> found = candidates(PoolChoice.draw(untried, random), request);
        if (!found.isEmpty()) {
          return new Chosen(betterOfTwo(found));
        }
      }
      if (validNodes(tier, request).anyMatch(node -> hasRoom(node, request))) {
        return new Busy();
      }
    }
    if (validNodes(pools, request).findAny().isEmpty()) {
      return new Impossible(NOT_ENOUGH_NODES);
    }
    boolean roomElsewhere = validNodes(pools, request).anyMatch(node -> hasRoom(node, request));
    return new Impossible(roomElsewhere ? STRICT_POLICY : NO_SPACE);
  }

  private List<Disk> candidates(Pool pool, Request request) {
    List<Datanode> targets = pool.targets();
    List<Disk> found = new ArrayList<>();
    if (targets.size() > DRAWS) {
      for (int draw = 0; draw < DRAWS && found.size() < 2; draw++) {
        addBestDisk(targets.get(random.nextInt(targets.size())), request, found);
      }
    }
    if (found.isEmpty()) {
      request.credit().worthAsking(pool).forEach(node -> addBestDisk(node, request, found));
    }
    return found;
  }

  private Disk betterOfTwo(List<Disk> disks) {
    Disk first = disks.remove(random.nextInt(disks.size()));
    Disk second = disks.isEmpty() ? first : disks.get(random.nextInt(disks.size()));
    return BY_LOAD.compare(first, second) <= 0 ? first : second;
  }

  private static void addBestDisk(Datanode node, Request request, List<Disk> found) {
    if (!request.allowed().test(node)) {
      return;
    }
    Disk best = null;
    for (Disk disk : node.disks()) {
      if (disk.roomBelow(request.maxFill()) - disk.receiving().bytes() >= request.bytes()
          && request.credit().isOn(disk)
          && (best == null || BY_LOAD.compare(disk, best) < 0)) {
        best = disk;
      }
    }
    if (best != null) {
      found.add(best);
    }
  }

  private static Stream<Datanode> validNodes(List<Pool> pools, Request request) {
    return pools.stream().flatMap(pool -> pool.targets().stream()).filter(request.allowed());
  }

  private static boolean hasRoom(Datanode node, Request request) {
    return node.hasRoom(request.bytes(), request.maxFill());
  }
}
