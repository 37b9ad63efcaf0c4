package io.ebbfs.datanode.store;

import static io.ebbfs.proto.ErrorCode.REFUSED;

import com.codahale.metrics.MetricRegistry;
import com.google.common.io.Closer;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.metrics.Readings;
import io.ebbfs.datanode.files.FileLayer;
import io.ebbfs.proto.DiskStatus;
import io.ebbfs.proto.ReplicaChange;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's disks. One that fails keeps its position, and is passed over from then on. */
public final class Disks implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Disks.class);

  private final List<Disk> disks = new ArrayList<>();

  /** The data directories that could not be opened. */
  private final List<Path> unopened = new ArrayList<>();

  private final NodeIdentity identity;
  private final Closer opened;
  private final AtomicInteger turn = new AtomicInteger();

  private Disks(
      Config config, FileLayer files, Wakeups wakeups, MetricRegistry metrics, Closer opened)
      throws IOException {
    this.opened = opened;
    List<DataDirectory> directories = new ArrayList<>();
    for (Path root : config.get(Settings.DATA_DIRS)) {
      try {
        directories.add(opened.register(DataDirectory.lock(root, files)));
      } catch (EbbException e) {
        setAside(root, e, config);
      }
    }
    this.identity = new NodeIdentity(directories);
    opened.register(identity::saveTxid);
    for (DataDirectory directory : directories) {
      try {
        disks.add(opened.register(Disk.open(disks.size(), directory, config, wakeups, metrics)));
      } catch (IOException e) {
        setAside(directory.root, DataDirectory.unusable(directory.root, e), config);
        directory.health.fail(e);
      }
    }
    if (disks.size() > 1) {
      Duplicates.resolveAcross(disks);
    }
  }

  /** Opens and recovers the disks. Fails if none can be opened, or if one is not this node's. */
  static Disks open(Config config, FileLayer files, Wakeups wakeups, MetricRegistry metrics)
      throws IOException {
    Closer opened = Closer.create();
    try {
      return new Disks(config, files, wakeups, metrics, opened);
    } catch (IOException | RuntimeException e) {
      opened.close();
      throw e;
    }
  }

  private void setAside(Path root, EbbException reason, Config config) throws EbbException {
    unopened.add(root);
    if (reason.code() == REFUSED || unopened.size() == config.get(Settings.DATA_DIRS).size()) {
      throw reason;
    }
    LOG.error("{} The datanode goes on without it.", reason.getMessage());
  }

  List<Disk> all() {
    return disks;
  }

  /** Runs {@code listener} for each disk that fails. */
  public void onFailure(Runnable listener) {
    disks.forEach(disk -> disk.directory.health.failure().thenRun(listener));
  }

  public int failedCount() {
    int failed = unopened.size();
    for (Disk disk : disks) {
      failed += disk.hasFailed() ? 1 : 0;
    }
    return failed;
  }

  /** Once every disk has failed, the reason why the datanode's run must end. */
  public Optional<EbbException> noneLeft() {
    if (failedCount() < disks.size() + unopened.size()) {
      return Optional.empty();
    }
    EbbException first = disks.get(0).directory.health.failure().toCompletableFuture().join();
    return Optional.of(
        new EbbException(
            REFUSED,
            "%s The datanode has no disk left; repair or replace it, and start the datanode again.",
            first.getMessage()));
  }

  /** Whether a failed disk may have bytes of the block. */
  boolean mayHide(long block) {
    return !unopened.isEmpty()
        || disks.stream().anyMatch(disk -> disk.hasFailed() && block <= disk.highestBlock());
  }

  long reservedBytes() {
    return disks.stream().mapToLong(disk -> disk.space.reservedBytes()).sum();
  }

  Readings readings() {
    Readings readings = new Readings();
    unopened.forEach(root -> readings.add("disk.failed", labelOf(root), true));
    for (Disk disk : disks) {
      Map<String, String> label = labelOf(disk.directory.root);
      readings.add("disk.failed", label, disk.hasFailed());
      if (!disk.hasFailed()) {
        DiskStatus.Builder space = disk.space.lastStatus();
        readings
            .add("disk.capacity.bytes", label, space.getCapacityBytes())
            .add("disk.used.bytes", label, space.getUsedBytes())
            .add("disk.remaining.bytes", label, space.getRemainingBytes());
      }
    }
    return readings;
  }

  private static Map<String, String> labelOf(Path root) {
    return Map.of("disk", root.normalize().toString());
  }

  public NodeIdentity identity() {
    return identity;
  }

  /** In the order that {@link ReplicaChange#getDisk} refers to. */
  public List<DiskStatus> statuses() {
    List<DiskStatus> statuses = new ArrayList<>(disks.size());
    for (Disk disk : disks) {
      DiskStatus.Builder status =
          disk.hasFailed() ? DiskStatus.newBuilder().setFailed(true) : disk.space.status();
      statuses.add(status.setId(disk.directory.id).build());
    }
    for (Path root : unopened) {
      statuses.add(DiskStatus.newBuilder().setId(root.toString()).setFailed(true).build());
    }
    return statuses;
  }

  /** Up to {@code limit} closed replicas of the blocks above {@code after}, in order. */
  public List<ReplicaChange> list(String diskId, long after, int limit) throws IOException {
    for (Disk disk : disks) {
      if (disk.directory.id.equals(diskId) && !disk.hasFailed()) {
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
      Replica replica = disk.hasFailed() ? null : disk.index.get(block);
      if (replica != null) {
        return replica;
      }
    }
    return null;
  }

  /** Reserves on the disk {@code preferredId} if it has room, and else on the others in turn. */
  Reservation reserve(long block, Claim claim, String preferredId) throws EbbException {
    for (Disk disk : disks) {
      if (disk.directory.id.equals(preferredId) && disk.tryReserve(block, claim)) {
        return new Reservation(disk, claim);
      }
    }
    int first = Math.floorMod(turn.getAndIncrement(), disks.size());
    for (int i = 0; i < disks.size(); i++) {
      Disk disk = disks.get((first + i) % disks.size());
      if (disk.tryReserve(block, claim)) {
        return new Reservation(disk, claim);
      }
    }
    throw claim.refusal();
  }

  @Override
  public void close() throws IOException {
    opened.close();
  }
}
