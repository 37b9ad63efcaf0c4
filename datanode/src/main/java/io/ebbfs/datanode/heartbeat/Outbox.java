package io.ebbfs.datanode.heartbeat;

import io.ebbfs.proto.Heartbeat;
import io.ebbfs.proto.ReplicaChange;
import io.ebbfs.proto.TransferFailure;
import java.util.ArrayDeque;
import java.util.Queue;

/** The news that one session has yet to send. Any thread may add to it. */
final class Outbox {
  private static final int MAX_PER_BEAT = 10_000;

  /** Past this the session is given up, as the next one's full reports say the same in less. */
  private static final int MAX_WAITING = 500_000;

  private final Runnable onNews;
  private final Queue<ReplicaChange> changes = new ArrayDeque<>();
  private final Queue<TransferFailure> failures = new ArrayDeque<>();
  private boolean closed;

  Outbox(Runnable onNews) {
    this.onNews = onNews;
  }

  void add(ReplicaChange change) {
    add(changes, change);
  }

  void add(TransferFailure failure) {
    add(failures, failure);
  }

  private <T> void add(Queue<T> queue, T news) {
    synchronized (this) {
      if (closed) {
        return;
      }
      queue.add(news);
      if (queue.size() > MAX_WAITING) {
        close();
      }
    }
    onNews.run();
  }

  synchronized boolean hasNews() {
    return !changes.isEmpty() || !failures.isEmpty();
  }

  /** Moves the oldest news into a beat, and returns whether that was every change so far. */
  synchronized boolean drainTo(Heartbeat.Builder beat) {
    while (!changes.isEmpty() && beat.getChangesCount() < MAX_PER_BEAT) {
      beat.addChanges(changes.remove());
    }
    // A failure must not overtake the change that explains it.
    while (changes.isEmpty()
        && !failures.isEmpty()
        && beat.getFailedTransfersCount() < MAX_PER_BEAT) {
      beat.addFailedTransfers(failures.remove());
    }
    return changes.isEmpty() && !closed;
  }

  /** Whether news has been dropped. */
  synchronized boolean isClosed() {
    return closed;
  }

  synchronized void close() {
    closed = true;
    changes.clear();
    failures.clear();
  }
}
