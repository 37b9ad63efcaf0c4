package io.ebbfs.datanode.store;

import com.codahale.metrics.MetricRegistry;
import io.ebbfs.common.Checksums;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.text.Causes;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The parts that serve one data directory. */
final class Disk implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Disk.class);
  private static final int MAX_UNCACHED_COPIES = 8;

  final int position;
  final DataDirectory directory;

  /** The file system's unit for direct reads. */
  final int blockBytes;

  /** Each permit is for one {@link UncachedWriter}. Further copies go through the page cache. */
  final Semaphore uncachedCopies;

  final ReplicaIndex index;
  final DiskSpace space;
  final Segments segments;
  final Committer committer;
  private final AtomicLong lastFileNumber = new AtomicLong();
  private final AtomicLong highestBlock = new AtomicLong();
  private final Workers janitor = new Workers("datanode-janitor", 1);
  private @Nullable DiskWatch watch;

  private Disk(
      int position, DataDirectory directory, Config config, Wakeups wakeups, MetricRegistry metrics)
      throws IOException {
    directory.createSubdirectories();
    this.position = position;
    this.directory = directory;
    this.blockBytes = (int) Files.getFileStore(directory.root).getBlockSize();
    boolean pagesAreAligned = Checksums.CHUNK_BYTES % blockBytes == 0;
    this.uncachedCopies = new Semaphore(pagesAreAligned ? MAX_UNCACHED_COPIES : 0);
    this.space =
        new DiskSpace(
            directory.root,
            config.get(Settings.DISK_CAPACITY).orElse(Long.MAX_VALUE),
            config.get(Settings.DISK_RESERVED));
    this.segments = new Segments(position, directory, space);
    this.index = new ReplicaIndex(directory.index, position, metrics.counter(ReplicaStore.SYNCS));
    this.committer = new Committer(directory, index, segments, space, wakeups, janitor, metrics);
  }

  /** Opens a disk and mends what a crash left on it. A damaged index is rebuilt. */
  static Disk open(
      int position, DataDirectory directory, Config config, Wakeups wakeups, MetricRegistry metrics)
      throws IOException {
    directory.ballast.dropIfFull();
    try {
      return new Disk(position, directory, config, wakeups, metrics).recover(metrics);
    } catch (IOException e) {
      if (!ReplicaIndex.isToBlameFor(e)) {
        throw e;
      }
      LOG.warn("Rebuilding the index {} from the replicas: {}", directory.index, Causes.of(e));
      ReplicaIndex.destroy(directory.index);
      return new Disk(position, directory, config, wakeups, metrics).recover(metrics);
    }
  }

  private Disk recover(MetricRegistry metrics) throws IOException {
    try {
      for (long segment : new DiskRecovery(position, directory, index).run()) {
        segments.count(segment, 0, 0);
      }
      watch = new DiskWatch(directory, index, metrics);
      return this;
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Adds up the recovered index, names its corrupt blocks, and starts committing. */
  void start(LongConsumer corrupt) throws IOException {
    index.forEach(
        replica -> {
          space.addUsed(replica.length());
          noteBlock(replica.block());
          if (replica.isCorrupt()) {
            corrupt.accept(replica.block());
          }
          if (replica.place().packed()) {
            segments.count(replica.place().file(), replica.length(), 0);
          } else {
            lastFileNumber.accumulateAndGet(replica.place().file(), Math::max);
          }
        });
    index.forEachDead(dead -> segments.count(dead.segment(), 0, dead.length()));
    committer.start();
  }

  boolean hasFailed() {
    return directory.health.hasFailed();
  }

  boolean tryReserve(long block, Claim claim) {
    if (hasFailed() || !space.tryReserve(claim)) {
      return false;
    }
    noteBlock(block);
    return true;
  }

  private void noteBlock(long block) {
    highestBlock.accumulateAndGet(block, Math::max);
  }

  /** The disk has no byte of any block above this one. */
  long highestBlock() {
    return highestBlock.get();
  }

  /** Where a new replica of up to {@code maxLength} bytes would lie in a file of its own. */
  Replica.Place newFilePlace(long maxLength) {
    return ReplicaFileFormat.place(lastFileNumber.incrementAndGet(), maxLength);
  }

  @Override
  public void close() throws IOException {
    committer.close();
    janitor.close();
    if (watch != null) {
      watch.close();
    }
    // On closing, RocksDB rewrites and deletes files at its path, whosever they are by now.
    if (!directory.health.isDisplaced()) {
      index.close();
    }
    segments.close();
  }
}
