package io.ebbfs.datanode.store;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import com.google.common.primitives.Longs;
import io.ebbfs.common.Worker;
import io.ebbfs.datanode.store.ReplicaIndex.ScanPosition;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Re-reads one disk's replicas in the order of their ids, at the rate that covers the disk in a
 * period. It rests between reads, and much longer while the disk has other work.
 */
final class DiskScanner implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DiskScanner.class);
  private static final int TURNS_PER_PERIOD = 20;

  /** Time that was lost to a busy disk is made up only this far. */
  private static final long CATCH_UP_NANOS = TimeUnit.MINUTES.toNanos(10);

  /** So the scanner takes half of an idle disk's time. */
  private static final int REST_PER_WORK_WHEN_IDLE = 1;

  private final Disk disk;
  private final long periodNanos;
  private final Duration turn;
  private final Suspects suspects;
  private final Counter scannedBytes;
  private final Worker worker;
  private final Breaks breaks;

  /** How far the scan is behind its rate. */
  private double dueBytes;

  private long lastTurnNanos = System.nanoTime();

  /** The scan begins with a rest, as a node that is starting has more urgent work. */
  private boolean rested;

  DiskScanner(Disk disk, Duration period, Suspects suspects, MetricRegistry metrics) {
    this.disk = disk;
    this.periodNanos = period.toNanos();
    this.turn =
        Duration.ofNanos(
            Longs.constrainToRange(
                periodNanos / TURNS_PER_PERIOD, Breaks.SHORTEST_NANOS, Breaks.LONGEST_NANOS));
    this.breaks = new Breaks(disk.directory.health, REST_PER_WORK_WHEN_IDLE);
    this.suspects = suspects;
    this.scannedBytes = metrics.counter("scanned.bytes");
    this.worker = new Worker("datanode-scan", metrics, this::takeTurn);
  }

  void start() {
    worker.start();
  }

  private Duration takeTurn() {
    if (!rested) {
      rested = true;
      return turn;
    }
    long now = System.nanoTime();
    double used = (double) disk.space.usedBytes();
    double rate = used / (double) periodNanos;
    double most = Math.min(used, rate * (double) CATCH_UP_NANOS);
    dueBytes = Math.max(-used, Math.min(most, dueBytes + rate * (double) (now - lastTurnNanos)));
    lastTurnNanos = now;
    try {
      if (dueBytes > 0 && isRunning()) {
        breaks.startWork();
        scanWhatIsDue();
      }
    } catch (IOException e) {
      LOG.debug("The scan of {} waits for its index", disk.directory.root, e);
    }
    return turn;
  }

  private void scanWhatIsDue() throws IOException {
    ScanPosition position = disk.index.scanPosition();
    while (dueBytes > 0 && isRunning()) {
      List<Replica> next = disk.index.page(position.after(), 1);
      if (!next.isEmpty() && next.get(0).block() <= position.last()) {
        check(next.get(0));
        position = new ScanPosition(next.get(0).block(), position.last());
      } else if (position.after() > 0 || position.last() < disk.highestBlock()) {
        position = new ScanPosition(0, disk.highestBlock());
      } else {
        break;
      }
    }
    disk.index.save(position);
  }

  private void check(Replica replica) {
    dueBytes -= (double) Math.max(1, replica.length());
    if (!replica.isCorrupt() && !suspects.looksSound(replica, breaks::afterRead)) {
      suspects.awaitVerdict(replica.block());
    }
    scannedBytes.inc(replica.length());
  }

  private boolean isRunning() {
    return !breaks.isStopped() && !disk.hasFailed();
  }

  @Override
  public void close() {
    breaks.stop();
    worker.close();
  }
}
