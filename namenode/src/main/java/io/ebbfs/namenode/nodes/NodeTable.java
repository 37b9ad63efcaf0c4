package io.ebbfs.namenode.nodes;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import io.ebbfs.common.NodeId;
import io.ebbfs.proto.Capacity;
import io.ebbfs.proto.DiskStatus;
import io.ebbfs.proto.rows.NodeRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Every datanode that has ever registered, and its disks. */
public final class NodeTable {
  private final Map<NodeId, Datanode> byId = new ConcurrentHashMap<>();
  private final List<Datanode> inOrder = new ArrayList<>();
  private volatile Disk[] disks = new Disk[16];
  private int diskCount;
  private volatile ImmutableList<Datanode> targets = ImmutableList.of();
  private volatile Topology topology;
  private volatile int liveCount;

  public NodeTable(int defaultReplication) {
    this.topology = new Topology(0, 0, defaultReplication);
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

  /** Brings {@link #targets} and {@link #topology} up to date after nodes have changed. */
  public void recount() {
    List<Datanode> staying = inOrder.stream().filter(n -> n.isStaying() && !n.isDead()).toList();
    int racks = (int) staying.stream().map(Datanode::rack).distinct().count();
    liveCount = (int) inOrder.stream().filter(Datanode::isLive).count();
    targets = staying.stream().filter(Datanode::isLive).collect(toImmutableList());
    topology = new Topology(staying.size(), racks, topology.defaultReplication());
  }
}
