package io.ebbfs.namenode.editlog;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static io.ebbfs.proto.ErrorCode.UNREACHABLE;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Causes;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * The one thread that changes rows. It decides a batch of operations, makes their changes durable
 * with one sync, tells its listener, and only then answers. Refusals wait too, as one may rest on a
 * change in the same batch.
 */
public final class NamespaceWriter implements AutoCloseable {
  private static final int MAX_WAITING = 65_536;
  private static final int MAX_BATCH_OPERATIONS = 512;
  private static final int MAX_BATCH_CHANGES = 4096;
  private static final Request<Boolean> STOP = new Request<>(tx -> true, new CompletableFuture<>());

  private final BlockingQueue<Request<?>> waiting = new LinkedBlockingQueue<>();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final RowStore store;
  private final InstantSource clock;
  private final Consumer<Edit> listener;
  private final Counter syncs;
  private final Thread thread = new Thread(this::run, "NamespaceWriter");
  private boolean accepting = true;
  private volatile Journal journal;

  /** Those in the last batch and those that waited behind it. They are likely to call again. */
  private int callers;

  /** The listener runs on the writer's thread, and must not block. */
  public NamespaceWriter(
      RowStore store, InstantSource clock, Consumer<Edit> listener, MetricRegistry metrics) {
    this(store, clock, listener, metrics.counter("editlog.syncs"));
    thread.start();
  }

  private NamespaceWriter(
      RowStore store, InstantSource clock, Consumer<Edit> listener, Counter syncs) {
    this.store = store;
    this.clock = clock;
    this.listener = listener;
    this.syncs = syncs;
    this.journal = new OwnJournal(store);
  }

  /** From now on it writes only through the journals that {@link #use} gives it. */
  public void standBy() {
    journal =
        new Journal() {
          @Override
          public void checkOpen() throws EbbException {
            throw SharedJournal.notActive();
          }

          @Override
          public void commit(Transaction tx, Consumer<Edit> told) throws EbbException {
            checkOpen();
          }
        };
  }

  public void use(SharedJournal shared) {
    journal = shared;
  }

  /** A writer with no thread. Its driver decides when {@link #step} runs. */
  public static NamespaceWriter stepped(
      RowStore store, InstantSource clock, Consumer<Edit> listener) {
    return new NamespaceWriter(store, clock, listener, new Counter());
  }

  public boolean hasWaiting() {
    return !waiting.isEmpty();
  }

  /** Writes one batch of a {@link #stepped} writer, which must have an operation waiting. */
  public void step() {
    try {
      writeBatch(new ArrayList<>());
    } catch (RocksDBException e) {
      throw View.diskFailure(e);
    }
  }

  /** The answer completes on the writer's thread, so what follows it must not block. */
  public synchronized <T> CompletableFuture<T> submit(Operation<T> operation) {
    if (!accepting) {
      return CompletableFuture.failedFuture(RowStore.stopping());
    }
    if (waiting.size() >= MAX_WAITING) {
      return CompletableFuture.failedFuture(
          new EbbException(NOT_READY, "The namenode is overloaded; try again."));
    }
    Request<T> request = new Request<>(operation, new CompletableFuture<>());
    waiting.add(request);
    return request.answer();
  }

  /** Fails if a commit did. Its outcome is unknown, so the namenode must not go on. */
  public CompletableFuture<Void> ended() {
    return ended;
  }

  private void run() {
    List<Request<?>> batch = new ArrayList<>();
    try {
      while (writeBatch(batch)) {
        batch.clear();
      }
      ended.complete(null);
    } catch (RocksDBException | RuntimeException | Error e) {
      stopAccepting();
      waiting.drainTo(batch);
      EbbException unknown = new EbbException(UNREACHABLE, "The namenode stopped during the call.");
      batch.stream()
          .filter(r -> !r.equals(STOP))
          .forEach(r -> r.answer().completeExceptionally(unknown));
      ended.completeExceptionally(
          new EbbException(IO_ERROR, "Cannot write the edit log: %s.", Causes.of(e)).causedBy(e));
    }
  }

  /** Returns false after the last batch. */
  private boolean writeBatch(List<Request<?>> batch) throws RocksDBException {
    Request<?> next = Uninterruptibles.takeUninterruptibly(waiting);
    List<Runnable> answers = new ArrayList<>();
    // One journal for the whole batch, so that what was decided in one term commits in no other.
    Journal current = journal;
    long gatherUntilNanos = System.nanoTime() + current.worthWaiting().toNanos();
    try (Transaction tx = store.begin(clock.millis())) {
      while (next != null && !next.equals(STOP)) {
        batch.add(next);
        answers.add(next.decide(tx, current));
        boolean full = batch.size() >= MAX_BATCH_OPERATIONS || tx.size() >= MAX_BATCH_CHANGES;
        next = full ? null : poll(batch.size() < callers, gatherUntilNanos);
      }
      if (tx.size() > 0) {
        commit(tx, current);
      }
    } catch (EbbException refusal) {
      batch.forEach(request -> request.answer().completeExceptionally(refusal));
      return next == null;
    }
    // A stepped writer has no thread to wait with.
    callers = thread.isAlive() ? batch.size() + waiting.size() : 0;
    answers.forEach(Runnable::run);
    return next == null;
  }

  private @Nullable Request<?> poll(boolean moreAreExpected, long untilNanos) {
    try {
      return waiting.poll(
          moreAreExpected ? untilNanos - System.nanoTime() : 0, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      throw new IllegalStateException("nobody interrupts the writer", e);
    }
  }

  private void commit(Transaction tx, Journal current) throws EbbException, RocksDBException {
    if (!store.hasRoomFor(tx)) {
      throw new EbbException(
          current.whenDiskIsFull(),
          "The namenode is in safe mode, as its disk is full; free space there.");
    }
    current.commit(tx, listener);
    syncs.inc();
  }

  private synchronized void stopAccepting() {
    accepting = false;
  }

  /** Finishes what was submitted. */
  @Override
  public void close() {
    stopAccepting();
    waiting.add(STOP);
    Uninterruptibles.joinUninterruptibly(thread);
  }

  private record Request<T>(Operation<T> operation, CompletableFuture<T> answer) {
    /** Returns the sending of the answer. */
    Runnable decide(Transaction tx, Journal journal) {
      try {
        journal.checkOpen();
        T result = tx.attempt(operation);
        return () -> answer.complete(result);
      } catch (EbbException | RuntimeException e) {
        return () -> answer.completeExceptionally(e);
      }
    }
  }
}
