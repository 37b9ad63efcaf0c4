package io.ebbfs.datanode.store;

import com.codahale.metrics.MetricRegistry;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** The parts that serve one data directory. */
final class Disk implements Closeable {
  /** Long enough for a burst of deletes to empty whole segments, which then need no copying. */
  private static final long COMPACTION_PERIOD_MILLIS = 500;

  final int position;
  final DataDirectory directory;
  final ReplicaIndex index;
  final DiskSpace space;
  final Segments segments;
  final Committer committer;
  private final AtomicLong lastFileNumber = new AtomicLong();
  private final ScheduledExecutorService janitor =
      new ScheduledThreadPoolExecutor(
          1,
          new ThreadFactoryBuilder().setNameFormat("datanode-janitor").setDaemon(true).build(),
          new ThreadPoolExecutor.DiscardPolicy());

  Disk(
      int position, DataDirectory directory, Config config, Wakeups wakeups, MetricRegistry metrics)
      throws IOException {
    directory.createSubdirectories();
    this.position = position;
    this.directory = directory;
    this.space =
        new DiskSpace(
            directory.root,
            config.get(Settings.DISK_CAPACITY).orElse(Long.MAX_VALUE),
            config.get(Settings.DISK_RESERVED));
    this.segments = new Segments(position, directory, space);
    this.index = new ReplicaIndex(directory.index, position, metrics.counter(ReplicaStore.SYNCS));
    this.committer = new Committer(directory, index, segments, space, wakeups, janitor);
  }

  void recover() throws IOException {
    for (long segment : new DiskRecovery(position, directory, index).run()) {
      segments.count(segment, 0, 0);
    }
  }

  /** Adds up the recovered index, and starts the threads. */
  // The periodic task ends with its executor, and throws nothing.
  @SuppressWarnings("FutureReturnValueIgnored")
  void start(Compactor compactor) throws IOException {
    index.forEach(
        replica -> {
          space.addUsed(replica.length());
          if (replica.place().packed()) {
            segments.count(replica.place().file(), replica.length(), 0);
          } else {
            lastFileNumber.accumulateAndGet(replica.place().file(), Math::max);
          }
        });
    index.forEachDead(dead -> segments.count(dead.segment(), 0, dead.length()));
    committer.start();
    janitor.scheduleWithFixedDelay(
        compactor::compactWastefulSegments,
        COMPACTION_PERIOD_MILLIS,
        COMPACTION_PERIOD_MILLIS,
        TimeUnit.MILLISECONDS);
  }

  /** Where a new replica of up to {@code maxLength} bytes would lie in a file of its own. */
  Replica.Place newFilePlace(long maxLength) {
    return ReplicaFileFormat.place(lastFileNumber.incrementAndGet(), maxLength);
  }

  @Override
  public void close() throws IOException {
    janitor.shutdown();
    Uninterruptibles.awaitTerminationUninterruptibly(janitor);
    committer.close();
    index.close();
    segments.close();
  }
}
