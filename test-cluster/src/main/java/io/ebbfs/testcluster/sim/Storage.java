package io.ebbfs.testcluster.sim;

import static java.util.Comparator.comparing;

import io.ebbfs.proto.ReplicaChange;
import io.ebbfs.proto.ReplicaChange.Kind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A modelled datanode's disks and replicas. These are the facts that the checks go by. */
final class Storage {
  final List<SimDisk> disks = new ArrayList<>();

  private final NavigableMap<Long, SimReplica> replicas = new TreeMap<>();
  private final Set<Long> fenced = new HashSet<>();
  private final Events events;
  private final History history;
  private final SimNode node;
  private Consumer<ReplicaChange> listener = change -> {};

  Storage(Events events, History history, SimNode node, Hardware hardware) {
    this.events = events;
    this.history = history;
    this.node = node;
    for (int i = 1; i <= hardware.disks(); i++) {
      disks.add(new SimDisk(events, "disk" + i, hardware));
    }
  }

  void reportTo(Consumer<ReplicaChange> newListener) {
    listener = newListener;
  }

  @Nullable SimReplica find(long block) {
    return replicas.get(block);
  }

  boolean hasGood(long block, long sealedLength) {
    SimReplica replica = find(block);
    return replica != null && replica.isGood(sealedLength);
  }

  List<SimReplica> all() {
    return List.copyOf(replicas.values());
  }

  /** One chunk of a full report. */
  List<ReplicaChange> list(String disk, long afterBlock, int limit) {
    return replicas.tailMap(afterBlock, false).values().stream()
        .filter(replica -> !replica.open && replica.disk.id.equals(disk))
        .limit(limit)
        .map(this::describe)
        .toList();
  }

  /** The preferred disk if it has room, or else the one with the most. */
  @Nullable SimDisk roomFor(long bytes, String preferred, double maxFill) {
    return disks.stream()
        .filter(disk -> disk.fits(bytes, maxFill))
        .max(
            comparing((SimDisk disk) -> disk.id.equals(preferred))
                .thenComparing(SimDisk::remaining))
        .orElse(null);
  }

  /** Whether a client may not begin to write this block here. */
  boolean refuses(long block) {
    return fenced.contains(block) || replicas.containsKey(block);
  }

  /** Begins a replica, in place of any other of its block. */
  SimReplica create(long block, SimDisk disk) {
    remove(block);
    SimReplica replica = new SimReplica(block, disk);
    replicas.put(block, replica);
    return replica;
  }

  /** Stores a whole, synced replica. */
  void install(long block, long length, SimDisk disk) {
    create(block, disk).resize(length);
    close(block);
  }

  /** Syncs and reports an open replica. An empty one is dropped. */
  void close(long block) {
    SimReplica replica = find(block);
    if (replica == null || !replica.open) {
      return;
    }
    if (replica.length == 0) {
      remove(block);
    } else {
      replica.open = false;
      replica.flushed = replica.length;
      replica.synced = replica.length;
      history.of(block).stored(node, replica.length);
    }
    report(block);
  }

  void recover(long block) {
    SimReplica replica = find(block);
    if (replica != null && replica.open) {
      close(block);
    } else {
      report(block);
    }
  }

  void delete(long block) {
    remove(block);
    report(block);
  }

  /** Re-reads a replica, and reports it if it is bad. */
  void recheck(SimReplica replica) {
    if (replica.rotten && replica.kind != Kind.CORRUPT && replica.equals(find(replica.block))) {
      history.of(replica.block).lost(node, replica);
      replica.kind = Kind.CORRUPT;
      report(replica.block);
    }
  }

  /** Ends a read that the namenode asked for, and answers. */
  void verify(long block, long beganAt) {
    SimReplica replica = find(block);
    if (replica == null || replica.kind == Kind.CORRUPT) {
      report(block);
    } else if (replica.rotten) {
      recheck(replica);
    } else {
      history.of(block).on(node).rereadAt = beganAt;
      listener.accept(ReplicaChange.newBuilder().setKind(Kind.VERIFIED).setBlockId(block).build());
    }
  }

  /** A replica is gone, and the node says nothing. */
  void lose(SimReplica replica) {
    history.of(replica.block).lost(node, replica);
    remove(replica.block);
  }

  /** The process has died, and with {@code powerLost} so has the page cache. */
  void crash(boolean powerLost) {
    listener = change -> {};
    fenced.clear();
    for (SimReplica replica : all()) {
      if (replica.open) {
        history.of(replica.block).lost(node, replica);
        replica.resize(
            powerLost
                ? events.random().nextLong(replica.synced, replica.flushed + 1)
                : replica.flushed);
        replica.kind = Kind.SALVAGED;
        close(replica.block);
      }
    }
  }

  private void remove(long block) {
    SimReplica replica = replicas.remove(block);
    if (replica != null) {
      replica.disk.used -= replica.length;
    }
  }

  private void report(long block) {
    fenced.add(block);
    SimReplica replica = find(block);
    listener.accept(
        replica == null
            ? ReplicaChange.newBuilder().setKind(Kind.ABSENT).setBlockId(block).build()
            : describe(replica));
  }

  private ReplicaChange describe(SimReplica replica) {
    return ReplicaChange.newBuilder()
        .setKind(replica.kind)
        .setBlockId(replica.block)
        .setDisk(disks.indexOf(replica.disk))
        .setLength(replica.length)
        .build();
  }
}
