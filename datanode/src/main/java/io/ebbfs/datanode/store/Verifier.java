package io.ebbfs.datanode.store;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import io.ebbfs.common.Worker;
import io.ebbfs.common.text.Causes;
import io.ebbfs.proto.ReplicaChange;
import io.ebbfs.proto.ReplicaChange.Kind;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Re-reads the replicas that the namenode asks about, with one thread for each disk. A read may be
 * long, so it holds no lane; the answer is given in the lane, if the row is still the one read.
 */
final class Verifier implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Verifier.class);
  private static final long RETRY_SECONDS = 1;

  private record Question(long block, BooleanSupplier stillWanted) {}

  private record DiskReader(Workers thread, Breaks breaks) {}

  private final Disks disks;
  private final Writes writes;
  private final BlockLanes lanes;
  private final Suspects suspects;
  private final Consumer<ReplicaChange> reports;
  private final Counter verifiedBytes;
  private final Counter restarts;
  private final List<DiskReader> readers;
  private final ScheduledExecutorService intake = Workers.timer("datanode-verify");

  Verifier(
      Disks disks,
      Writes writes,
      BlockLanes lanes,
      Suspects suspects,
      Consumer<ReplicaChange> reports,
      MetricRegistry metrics) {
    this.disks = disks;
    this.writes = writes;
    this.lanes = lanes;
    this.suspects = suspects;
    this.reports = reports;
    this.verifiedBytes = metrics.counter("verified.bytes");
    this.restarts = metrics.counter(Worker.RESTARTS);
    this.readers =
        disks.all().stream()
            .map(disk -> new Breaks(disk.directory.health, /* restPerWorkWhenIdle= */ 0))
            .map(breaks -> new DiskReader(new Workers("datanode-verify", 1), breaks))
            .toList();
  }

  void verify(List<Long> blocks, BooleanSupplier stillWanted) {
    intake.execute(() -> blocks.forEach(block -> advance(new Question(block, stillWanted), null)));
  }

  /** {@code sound} is the replica that was just read and found so, if any. */
  private void advance(Question question, @Nullable Replica sound) {
    lanes
        .run(question.block(), () -> answerOrRead(question, sound))
        .exceptionally(
            failure -> {
              LOG.debug("Cannot verify blk_{} yet: {}", question.block(), Causes.of(failure));
              retry(question);
              return null;
            });
  }

  private CompletionStage<?> answerOrRead(Question question, @Nullable Replica sound)
      throws IOException {
    if (!isWanted(question)) {
      return completedFuture(null);
    }
    long block = question.block();
    Replica row = disks.find(block);
    if (writes.get(block) != null) {
      retry(question);
    } else if (row == null) {
      reports.accept(ReplicaChange.newBuilder().setKind(Kind.ABSENT).setBlockId(block).build());
    } else if (row.isCorrupt()) {
      reports.accept(row.toChange());
    } else if (row.equals(sound)) {
      verifiedBytes.inc(row.length());
      reports.accept(row.toChange().toBuilder().setKind(Kind.VERIFIED).build());
    } else {
      DiskReader reader = readers.get(row.disk());
      reader.thread().execute(() -> read(question, row, reader.breaks()));
    }
    return completedFuture(null);
  }

  private void read(Question question, Replica replica, Breaks breaks) {
    if (!isWanted(question)) {
      return;
    }
    breaks.startWork();
    try {
      if (suspects.looksSound(replica, breaks::afterRead)) {
        advance(question, replica);
      } else if (!suspects.awaitVerdict(replica.block())) {
        // It has moved or gone, or the disk is away.
        retry(question);
      }
    } catch (RuntimeException | Error e) {
      restarts.inc();
      LOG.error("The re-read of blk_{} failed, and will be tried again", replica.block(), e);
      retry(question);
    }
  }

  // The task throws nothing, and is dropped when the timer stops.
  @SuppressWarnings("FutureReturnValueIgnored")
  private void retry(Question question) {
    intake.schedule(() -> advance(question, null), RETRY_SECONDS, TimeUnit.SECONDS);
  }

  private boolean isWanted(Question question) {
    return !intake.isShutdown() && question.stillWanted().getAsBoolean();
  }

  @Override
  public void close() {
    Workers.stop(intake);
    readers.forEach(reader -> reader.breaks().stop());
    readers.forEach(reader -> reader.thread().close());
  }
}
