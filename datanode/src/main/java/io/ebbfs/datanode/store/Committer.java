package io.ebbfs.datanode.store;

import static io.ebbfs.proto.ErrorCode.NOT_READY;

import com.codahale.metrics.MetricRegistry;
import com.google.common.util.concurrent.RateLimiter;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.Worker;
import io.ebbfs.common.text.Causes;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that changes one disk's index. It takes whatever edits are waiting, syncs their data,
 * syncs their rows, and only then completes them. Callers hold the block's lane, so a batch has at
 * most one edit for a block.
 */
final class Committer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Committer.class);
  private static final int MAX_BATCH_EDITS = 4096;
  private static final int MAX_BATCH_BYTES = 16 << 20;

  private static final class Edit {
    final CompletableFuture<Replica> done = new CompletableFuture<>();

    /** Bytes that are still to be written, and then give {@link #stored}. */
    @Nullable SmallReplica toPack;

    @Nullable Replica stored;

    /** The row whose bytes this edit gives up. */
    @Nullable Replica deleted;

    /** Whether {@link #stored} is a replica that the disk did not hold before. */
    boolean adds;
  }

  private final DataDirectory directory;
  private final ReplicaIndex index;
  private final Segments segments;
  private final DiskSpace space;
  private final Wakeups wakeups;
  private final Executor janitor;
  private final Worker worker;
  private final Runnable wake;
  private final Queue<Edit> waiting = new ArrayDeque<>();
  private final RateLimiter errorLines = RateLimiter.create(0.1);
  private boolean closed;

  Committer(
      DataDirectory directory,
      ReplicaIndex index,
      Segments segments,
      DiskSpace space,
      Wakeups wakeups,
      Executor janitor,
      MetricRegistry metrics) {
    this.directory = directory;
    this.index = index;
    this.segments = segments;
    this.space = space;
    this.wakeups = wakeups;
    this.janitor = janitor;
    this.worker = new Worker("datanode-commit", metrics, this::commitWaiting);
    this.wake = worker::wake;
  }

  void start() {
    worker.start();
  }

  /** Stores a replica in a segment, in place of this disk's {@code replaced}. */
  CompletionStage<Replica> pack(SmallReplica replica, @Nullable Replica replaced) {
    Edit edit = new Edit();
    edit.toPack = replica;
    edit.deleted = replaced;
    edit.adds = true;
    return submit(edit);
  }

  /** Indexes a replica whose own file is synced, in place of this disk's {@code replaced}. */
  CompletionStage<Replica> addFile(Replica replica, @Nullable Replica replaced) {
    Edit edit = new Edit();
    edit.stored = replica;
    edit.deleted = replaced;
    edit.adds = true;
    return submit(edit);
  }

  /** Rewrites the row of a replica whose state has changed. */
  CompletionStage<Replica> restate(Replica replica) {
    Edit edit = new Edit();
    edit.stored = replica;
    return submit(edit);
  }

  CompletionStage<Replica> delete(Replica replica) {
    Edit edit = new Edit();
    edit.deleted = replica;
    return submit(edit);
  }

  private CompletionStage<Replica> submit(Edit edit) {
    synchronized (waiting) {
      if (closed) {
        return CompletableFuture.failedFuture(
            new EbbException(NOT_READY, "The datanode is stopping."));
      }
      waiting.add(edit);
    }
    wakeups.request(wake);
    return edit.done;
  }

  private Duration commitWaiting() {
    while (true) {
      List<Edit> batch = takeBatch();
      if (batch.isEmpty()) {
        return Worker.UNTIL_WOKEN;
      }
      wakeups.batch(() -> commit(batch));
    }
  }

  private List<Edit> takeBatch() {
    List<Edit> batch = new ArrayList<>();
    int bytes = 0;
    synchronized (waiting) {
      while (!waiting.isEmpty() && batch.size() < MAX_BATCH_EDITS && bytes < MAX_BATCH_BYTES) {
        Edit edit = waiting.remove();
        batch.add(edit);
        bytes += edit.toPack == null ? 0 : edit.toPack.length();
      }
    }
    return batch;
  }

  private void commit(List<Edit> batch) {
    try {
      writeSegment(batch);
      writeRows(batch);
      settle(batch);
    } catch (IOException e) {
      abandon(batch, e);
      return;
    } catch (RuntimeException | Error e) {
      abandon(batch, e);
      throw e;
    }
    for (Edit edit : batch) {
      edit.done.complete(edit.stored != null ? edit.stored : edit.deleted);
    }
  }

  /** The rows may yet turn out durable, so no byte is removed here. */
  private void abandon(List<Edit> batch, Throwable cause) {
    batch.forEach(this::writeOffRecord);
    fail(batch, cause);
  }

  /**
   * If this fails, as on a full disk, the edits that needed it leave the batch and the rest go on.
   */
  private void writeSegment(List<Edit> batch) {
    List<Edit> packing = new ArrayList<>();
    List<SmallReplica> records = new ArrayList<>();
    for (Edit edit : batch) {
      if (edit.toPack != null) {
        packing.add(edit);
        records.add(edit.toPack);
      }
    }
    if (records.isEmpty()) {
      return;
    }
    try {
      Iterator<Replica> rows = segments.append(records).iterator();
      for (Edit edit : packing) {
        edit.stored = rows.next();
      }
    } catch (IOException e) {
      batch.removeIf(edit -> edit.toPack != null);
      fail(packing, e);
    }
  }

  private void writeOffRecord(Edit edit) {
    if (edit.toPack != null && edit.stored != null) {
      segments.count(edit.stored.place().file(), -edit.stored.length(), edit.stored.length());
    }
  }

  private void writeRows(List<Edit> batch) throws IOException {
    List<Replica> deleted = new ArrayList<>();
    List<Replica> stored = new ArrayList<>();
    boolean newFiles = false;
    for (Edit edit : batch) {
      if (edit.deleted != null) {
        deleted.add(edit.deleted);
      }
      if (edit.stored != null) {
        stored.add(edit.stored);
        newFiles |= edit.adds && !edit.stored.place().packed();
      }
    }
    if (newFiles) {
      directory.files.syncDirectory(directory.replicas);
    }
    if (!batch.isEmpty()) {
      directory.health.requireUsable();
      index.update(deleted, stored, true);
    }
  }

  /** Counts the space, and lets go of the bytes that no row points at any more. */
  private void settle(List<Edit> batch) {
    List<Path> unneeded = new ArrayList<>();
    for (Edit edit : batch) {
      if (edit.adds && edit.stored != null) {
        space.addUsed(edit.stored.length());
      }
      Replica deleted = edit.deleted;
      if (deleted != null) {
        space.addUsed(-deleted.length());
        if (deleted.place().packed()) {
          segments.count(deleted.place().file(), -deleted.length(), deleted.length());
        } else {
          unneeded.add(directory.fileOf(deleted));
        }
      }
    }
    if (!unneeded.isEmpty()) {
      discard(unneeded);
    }
  }

  /**
   * Unlinking a large file is slow, so here it only leaves the place where a start would find it.
   */
  private void discard(List<Path> files) {
    for (Path file : files) {
      Path trash = directory.inScratch(file);
      tidy(() -> moveOrDelete(file, trash));
      janitor.execute(() -> tidy(() -> directory.files.deleteIfExists(trash)));
    }
    tidy(() -> directory.files.syncDirectory(directory.replicas));
  }

  private void moveOrDelete(Path file, Path trash) throws IOException {
    try {
      directory.files.move(file, trash);
    } catch (IOException e) {
      // Even a new name takes space.
      directory.files.deleteIfExists(file);
    }
  }

  private interface Chore {
    void run() throws IOException;
  }

  /** A file that stays behind costs space, and at worst is reported again after a restart. */
  private void tidy(Chore chore) {
    try {
      chore.run();
    } catch (NoSuchFileException e) {
      LOG.debug("{} was gone before it was deleted", e.getFile());
    } catch (IOException e) {
      LOG.warn("Cannot remove a deleted replica from {}: {}", directory.root, Causes.of(e));
    }
  }

  private void fail(List<Edit> edits, Throwable cause) {
    // The namenode repeats a failed delete at once, and the log may be on the disk that is full.
    if (errorLines.tryAcquire()) {
      LOG.error("Cannot write to {}: {}", directory.root, Causes.of(cause));
    }
    edits.forEach(edit -> edit.done.completeExceptionally(cause));
  }

  /** Commits what is waiting, and stops. */
  @Override
  public void close() {
    synchronized (waiting) {
      closed = true;
    }
    worker.close();
    commitWaiting();
  }
}
