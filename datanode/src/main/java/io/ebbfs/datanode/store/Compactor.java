package io.ebbfs.datanode.store;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import io.ebbfs.common.Checksums;
import io.ebbfs.common.Worker;
import io.ebbfs.common.text.Causes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Frees the space of deleted records: copies a segment's live ones through the {@link Committer},
 * which syncs them and swaps their rows, and unlinks the segment once no row points into it.
 */
final class Compactor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Compactor.class);
  private static final int GROUP_BYTES = 4 << 20;

  /** Long enough for a burst of deletes to empty whole segments, which then need no copying. */
  private static final Duration PERIOD = Duration.ofMillis(500);

  private record Move(Replica from, SmallReplica bytes) {}

  private final Disk disk;
  private final BlockLanes lanes;
  private final Wakeups wakeups;
  private final Counter compactions;
  private final List<Move> group = new ArrayList<>();
  private final Worker worker;
  private int groupBytes;

  Compactor(Disk disk, BlockLanes lanes, Wakeups wakeups, MetricRegistry metrics) {
    this.disk = disk;
    this.lanes = lanes;
    this.wakeups = wakeups;
    this.compactions = metrics.counter("compactions");
    this.worker = new Worker("datanode-compact", metrics, this::compactWastefulSegments);
  }

  void start() {
    worker.start();
  }

  private Duration compactWastefulSegments() {
    try {
      disk.segments.takeWasteful().forEach(this::compact);
    } catch (IOException e) {
      LOG.warn("Cannot close a segment in {}: {}", disk.directory.segments, Causes.of(e));
    }
    return PERIOD;
  }

  private void compact(long segment) {
    if (worker.isClosed() || disk.hasFailed()) {
      return;
    }
    try {
      if (!disk.segments.isUnused(segment)) {
        moveLiveRecords(segment);
      }
      if (disk.segments.isUnused(segment)) {
        unlink(segment);
      }
    } catch (IOException | RuntimeException e) {
      // One segment that cannot be compacted must not keep the others waiting.
      LOG.warn("Cannot compact {}: {}", disk.directory.segment(segment), Causes.of(e));
    }
  }

  private void moveLiveRecords(long segment) throws IOException {
    try (FileChannel file = FileChannel.open(disk.directory.segment(segment))) {
      SegmentFormat.scan(file, disk.position, segment, record -> addIfLive(file, record));
    } finally {
      moveGroup();
    }
  }

  private void addIfLive(FileChannel file, Replica record) throws IOException {
    Replica row = rowOf(record);
    if (row == null) {
      return;
    }
    int length = (int) row.length();
    int checksumBytes = Checksums.sizeFor(length);
    ByteBuffer bytes =
        ReplicaReader.readFully(file, row.place().checksumsAt(), checksumBytes + length);
    ByteBuffer checksums = bytes.slice(0, checksumBytes);
    checksums.putInt(checksumBytes - Checksums.CHECKSUM_BYTES, row.lastChecksum());
    List<ByteBuffer> data = List.of(bytes.slice(checksumBytes, length));
    group.add(new Move(row, new SmallReplica(row.block(), length, checksums, data, row.state())));
    groupBytes += Math.max(length, Checksums.CHUNK_BYTES);
    if (groupBytes >= GROUP_BYTES) {
      moveGroup();
    }
  }

  private @Nullable Replica rowOf(Replica record) throws IOException {
    Replica row = disk.index.get(record.block());
    return row != null && row.place().isSameAs(record.place()) ? row : null;
  }

  private void moveGroup() {
    List<CompletionStage<Replica>> moves = new ArrayList<>();
    wakeups.batch(
        () -> group.forEach(move -> moves.add(lanes.run(move.from().block(), () -> swap(move)))));
    group.clear();
    groupBytes = 0;
    moves.forEach(move -> move.toCompletableFuture().join());
  }

  /** The replica may have been deleted, replaced or found corrupt since it was read. */
  private CompletionStage<Replica> swap(Move move) throws IOException {
    Replica row = rowOf(move.from());
    return row == null
        ? CompletableFuture.completedFuture(move.from())
        : disk.committer.pack(move.bytes().in(row.state()), row);
  }

  /** Were the dead rows to go first, a crash would bring the deleted records back. */
  private void unlink(long segment) throws IOException {
    // Until the index has got over a failed write, a crash could bring back rows that point here.
    disk.index.requireWorking();
    disk.directory.files.deleteIfExists(disk.directory.segment(segment));
    disk.directory.files.syncDirectory(disk.directory.segments);
    disk.index.forgetSegment(segment);
    disk.segments.forget(segment);
    compactions.inc();
  }

  /** Waits for the segment in hand. */
  @Override
  public void close() {
    worker.close();
  }
}
