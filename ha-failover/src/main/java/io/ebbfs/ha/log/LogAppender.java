package io.ebbfs.ha.log;

import com.codahale.metrics.MetricRegistry;
import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import io.ebbfs.common.Worker;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.bookkeeper.client.api.WriteHandle;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A writer and its keeper, from a takeover until they are closed. */
final class LogAppender implements EditLog.Appender {
  private static final Logger LOG = LoggerFactory.getLogger(LogAppender.class);

  /** A handover only saves the next takeover some work, so it is not worth a long wait. */
  private static final Duration HANDOVER_PATIENCE = Duration.ofMillis(250);

  private final LedgerWriter writer;
  private final LogKeeper keeper;
  private final Worker worker;
  private final long rollBytes;
  private final AtomicBoolean closed = new AtomicBoolean();

  LogAppender(LedgerWriter writer, LogKeeper keeper, long rollBytes, MetricRegistry metrics) {
    this.writer = writer;
    this.keeper = keeper;
    this.rollBytes = rollBytes;
    this.worker = new Worker("shared-log-keeper", metrics, keeper::step);
    worker.start();
  }

  @Override
  public long nextPosition() {
    return writer.nextPosition();
  }

  @Override
  public void append(byte[] entry) throws EbbException {
    WriteHandle ledger = writer.ledger();
    boolean hadRoom = ledger.getLength() < rollBytes;
    writer.append(entry);
    if (hadRoom && ledger.getLength() >= rollBytes) {
      worker.wake();
    }
  }

  Optional<LogStatus> status() {
    return keeper.status();
  }

  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    writer.stop();
    worker.stop();
    CountDownLatch handedOver = new CountDownLatch(1);
    Thread closer = new Thread(() -> finish(handedOver), "shared-log-handover");
    closer.setDaemon(true);
    closer.start();
    boolean unused = Uninterruptibles.awaitUninterruptibly(handedOver, HANDOVER_PATIENCE);
  }

  private void finish(CountDownLatch handedOver) {
    try {
      keeper.handOver();
    } catch (EbbException | RejectedExecutionException e) {
      LOG.debug("The last ledger is left for the next takeover to seal: {}", e.getMessage());
    } finally {
      handedOver.countDown();
      worker.close();
      keeper.release();
      // A switch may have been under way when the writer was stopped.
      Ledgers.release(writer.ledger());
    }
  }
}
