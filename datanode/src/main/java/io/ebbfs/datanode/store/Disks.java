package io.ebbfs.datanode.store;

import static io.ebbfs.proto.ErrorCode.NO_SPACE;

import com.codahale.metrics.MetricRegistry;
import com.google.common.io.Closer;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.text.Units;
import io.ebbfs.datanode.files.FileLayer;
import io.ebbfs.proto.DiskStatus;
import io.ebbfs.proto.ReplicaChange;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A node's disks, opened and recovered together. */
public final class Disks implements Closeable {
  private final List<Disk> disks;
  private final NodeIdentity identity;
  private final Closer opened;
  private final AtomicInteger turn = new AtomicInteger();

  private Disks(List<Disk> disks, NodeIdentity identity, Closer opened) {
    this.disks = disks;
    this.identity = identity;
    this.opened = opened;
  }

  static Disks open(
      Config config, FileLayer files, BlockLanes lanes, Wakeups wakeups, MetricRegistry metrics)
      throws IOException {
    Closer opened = Closer.create();
    try {
      List<DataDirectory> directories = new ArrayList<>();
      for (Path root : config.get(Settings.DATA_DIRS)) {
        directories.add(opened.register(DataDirectory.lock(root, files)));
      }
      NodeIdentity identity = new NodeIdentity(directories);
      opened.register(identity::saveTxid);
      List<Disk> disks = new ArrayList<>();
      for (DataDirectory directory : directories) {
        try {
          disks.add(opened.register(new Disk(disks.size(), directory, config, wakeups, metrics)));
          disks.get(disks.size() - 1).recover();
        } catch (IOException e) {
          throw DataDirectory.unusable(directory.root, e);
        }
      }
      if (disks.size() > 1) {
        Duplicates.resolveAcross(disks);
      }
      for (Disk disk : disks) {
        Compactor compactor = new Compactor(disk, lanes, wakeups, metrics.counter("compactions"));
        opened.register(compactor::stop);
        disk.start(compactor);
      }
      return new Disks(disks, identity, opened);
    } catch (IOException | RuntimeException e) {
      opened.close();
      throw e;
    }
  }

  public NodeIdentity identity() {
    return identity;
  }

  /** In the order that {@link ReplicaChange#getDisk} refers to. */
  public List<DiskStatus> statuses() {
    List<DiskStatus> statuses = new ArrayList<>(disks.size());
    for (Disk disk : disks) {
      statuses.add(disk.space.status().setId(disk.directory.id).build());
    }
    return statuses;
  }

  /** Up to {@code limit} closed replicas of the blocks above {@code after}, in order. */
  public List<ReplicaChange> list(String diskId, long after, int limit) throws IOException {
    for (Disk disk : disks) {
      if (disk.directory.id.equals(diskId)) {
        return disk.index.page(after, limit).stream().map(Replica::toChange).toList();
      }
    }
    return List.of();
  }

  Disk of(Replica replica) {
    return disks.get(replica.disk());
  }

  Path fileOf(Replica replica) {
    return of(replica).directory.fileOf(replica);
  }

  @Nullable Replica find(long block) throws IOException {
    for (Disk disk : disks) {
      Replica replica = disk.index.get(block);
      if (replica != null) {
        return replica;
      }
    }
    return null;
  }

  /** Reserves on the disk {@code preferredId} if it has room, and else on the others in turn. */
  Reservation reserve(long bytes, String preferredId) throws EbbException {
    for (Disk disk : disks) {
      if (disk.directory.id.equals(preferredId) && disk.space.tryReserve(bytes)) {
        return new Reservation(disk, bytes);
      }
    }
    int first = Math.floorMod(turn.getAndIncrement(), disks.size());
    for (int i = 0; i < disks.size(); i++) {
      Disk disk = disks.get((first + i) % disks.size());
      if (disk.space.tryReserve(bytes)) {
        return new Reservation(disk, bytes);
      }
    }
    throw new EbbException(
        NO_SPACE,
        "No disk of the datanode has room for %s; free some space or add a disk.",
        Units.size(bytes));
  }

  @Override
  public void close() throws IOException {
    opened.close();
  }
}
