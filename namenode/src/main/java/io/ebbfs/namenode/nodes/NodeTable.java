package io.ebbfs.namenode.nodes;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Multimaps;
import io.ebbfs.common.NodeId;
import io.ebbfs.proto.Capacity;
import io.ebbfs.proto.DiskStatus;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.rows.NodeRow;
import io.ebbfs.proto.rows.PoolRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Every datanode that has ever registered, and its disks. */
public final class NodeTable {
  private static final PoolRow USUAL_POOL =
      PoolRow.newBuilder().setWeight(Pool.DEFAULT_WEIGHT).build();

  private final Map<NodeId, Datanode> byId = new ConcurrentHashMap<>();
  private final List<Datanode> inOrder = new ArrayList<>();
  private final Map<String, PoolRow> poolRows = new ConcurrentHashMap<>();
  private final Map<Integer, PoolPolicy> policies = new TreeMap<>();
  private volatile Disk[] disks = new Disk[16];
  private int diskCount;
  private volatile ImmutableList<Datanode> targets = ImmutableList.of();
  private volatile ImmutableList<Pool> pools = ImmutableList.of();
  private volatile Topology topology;
  private volatile int liveCount;

  public NodeTable(int defaultReplication) {
    this.topology = Topology.of(List.of(), Map.of(), defaultReplication);
  }

  public @Nullable Datanode find(NodeId id) {
    return byId.get(id);
  }

  /** For the monitor alone. */
  public List<Datanode> all() {
    return Collections.unmodifiableList(inOrder);
  }

  public Disk disk(int index) {
    return disks[index];
  }

  /** The nodes that may get new replicas. */
  public ImmutableList<Datanode> targets() {
    return targets;
  }

  /** The same nodes by pool. */
  public ImmutableList<Pool> pools() {
    return pools;
  }

  public PoolRow poolRow(String name) {
    return poolRows.getOrDefault(name, USUAL_POOL);
  }

  /** Whether it gets new replicas whenever it is live. */
  public boolean isEligible(Datanode node) {
    return node.takesReplicas() && !node.isDead() && !poolRow(node.pool()).getPending();
  }

  public List<Datanode> stale() {
    return byId.values().stream().filter(node -> node.liveness() == Liveness.STALE).toList();
  }

  /** Leaving ones too. */
  public int liveCount() {
    return liveCount;
  }

  public Topology topology() {
    return topology;
  }

  public Capacity capacity() {
    Capacity.Builder sum = Capacity.newBuilder();
    for (Datanode node : targets) {
      Capacity one = node.capacity();
      sum.setCapacityBytes(sum.getCapacityBytes() + one.getCapacityBytes())
          .setUsedBytes(sum.getUsedBytes() + one.getUsedBytes())
          .setRemainingBytes(sum.getRemainingBytes() + one.getRemainingBytes());
    }
    return sum.build();
  }

  public Datanode add(NodeId id, NodeRow row) {
    Datanode node = new Datanode(id, row, diskCount);
    enter(node.unknownDisk());
    byId.put(id, node);
    inOrder.add(node);
    return node;
  }

  public Disk addDisk(Datanode node, DiskStatus status) {
    Disk disk = new Disk(diskCount, node, status);
    enter(disk);
    node.setDisks(ImmutableList.<Disk>builder().addAll(node.disks()).add(disk).build());
    return disk;
  }

  public void removeDisk(Disk disk) {
    disk.markGone();
    Datanode node = disk.node();
    node.setDisks(node.disks().stream().filter(each -> !each.isGone()).collect(toImmutableList()));
  }

  private void enter(Disk disk) {
    Disk[] table = diskCount < disks.length ? disks : Arrays.copyOf(disks, diskCount * 2);
    table[diskCount++] = disk;
    disks = table;
  }

  public void setPool(String name, @Nullable PoolRow row) {
    poolRows.compute(name, (unused, before) -> row);
  }

  public void setPolicy(int id, @Nullable PoolPolicy policy) {
    policies.compute(id, (unused, before) -> policy);
  }

  /** Brings the targets and the topology up to date after nodes, pools or policies have changed. */
  public void recount() {
    List<Datanode> eligible = inOrder.stream().filter(this::isEligible).toList();
    liveCount = (int) inOrder.stream().filter(Datanode::isLive).count();
    targets = eligible.stream().filter(Datanode::isLive).collect(toImmutableList());
    ImmutableListMultimap<String, Datanode> byPool = Multimaps.index(targets, Datanode::pool);
    pools =
        byPool.keySet().stream()
            .map(name -> new Pool(name, poolRow(name).getWeight(), byPool.get(name)))
            .collect(toImmutableList());
    topology =
        Topology.of(
            eligible.stream().map(Datanode::address).toList(),
            policies,
            topology.defaultReplication());
  }
}
