package io.ebbfs.cli.dfs;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.ebbfs.cli.dfs.Place.Entry;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Causes;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Copies files and trees between any two {@link Place}s. The calling thread walks and makes the
 * directories, and workers copy the files. Each file arrives whole or not at all.
 */
public final class TreeCopy implements AutoCloseable {
  public static final int DEFAULT_THREADS = 16;

  /** How far the walk may run ahead, which gives the progress bar its total. */
  private static final int MAX_QUEUED_FILES = 20_000;

  private static final long UNKNOWN_LENGTH = Long.MAX_VALUE;

  /** What has been copied. */
  public record Totals(long files, long directories, long bytes) {}

  private final boolean overwrite;
  private final Failures failures;
  private final CopyProgress progress;
  private final ExecutorService workers;
  private final Semaphore slots = new Semaphore(MAX_QUEUED_FILES);
  private final AtomicReference<@Nullable Throwable> crash = new AtomicReference<>();

  public TreeCopy(Console console, Failures failures, int threads, boolean overwrite) {
    this.overwrite = overwrite;
    this.failures = failures;
    this.progress = new CopyProgress(console);
    this.workers =
        Executors.newFixedThreadPool(
            threads, new ThreadFactoryBuilder().setNameFormat("copy-%d").setDaemon(true).build());
  }

  /**
   * Starts to make {@code target} a copy of {@code source}. A directory is merged into one that is
   * there. What goes wrong is reported to the {@link Failures}.
   */
  public void start(Place source, Place target) {
    failures.attempt(() -> copy(source.get(), target, new HashSet<>()));
  }

  /** Stores a stream of unknown length, on the calling thread. */
  void store(InputStream content, String source, Place target) throws EbbException {
    progress.found(0);
    transfer(content, UNKNOWN_LENGTH, source, target);
  }

  /** Waits for all that has been started. */
  public Totals await() {
    slots.acquireUninterruptibly(MAX_QUEUED_FILES);
    slots.release(MAX_QUEUED_FILES);
    Throwable bug = crash.get();
    if (bug != null) {
      Throwables.throwIfUnchecked(bug);
    }
    return progress.totals();
  }

  /** {@code above} holds the identities of the directories that lead to {@code source}. */
  private void copy(Entry source, Place target, Set<Object> above) throws IOException {
    if (source.isDirectory()) {
      copyDirectory(source, target, above);
    } else if (source.kind() == Place.Kind.SPECIAL && !above.isEmpty()) {
      throw new EbbException(
          REFUSED, "%s is a pipe, socket or device, so it is not copied.", source.place());
    } else {
      enqueue(source, target);
    }
  }

  private void copyDirectory(Entry source, Place target, Set<Object> above) throws IOException {
    if (!above.add(source.identity())) {
      throw new EbbException(
          REFUSED, "%s links back to a directory above it, so it is not copied.", source.place());
    }
    try {
      target.makeDirectory();
      progress.directoryMade();
      source
          .place()
          .list(
              child -> {
                failures.checkNotStopped();
                failures.attempt(() -> copy(child.get(), target.child(child.name()), above));
              });
    } finally {
      above.remove(source.identity());
    }
  }

  private void enqueue(Entry source, Place target) {
    progress.found(source.length());
    slots.acquireUninterruptibly();
    workers.execute(
        () -> {
          try {
            failures.attempt(() -> copyFile(source, target));
          } catch (RuntimeException | Error e) {
            crash.compareAndSet(null, e);
            failures.stop();
          } finally {
            slots.release();
          }
        });
  }

  private void copyFile(Entry source, Place target) throws IOException {
    try (InputStream content = source.place().open()) {
      transfer(content, source.length(), source.place().toString(), target);
    }
  }

  private void transfer(InputStream content, long likelyLength, String source, Place target)
      throws EbbException {
    MeteredInput metered = new MeteredInput(content, likelyLength, progress::moved);
    try {
      target.store(metered, likelyLength == UNKNOWN_LENGTH ? 0 : likelyLength, overwrite);
    } catch (EbbException e) {
      if (e.code() == ALREADY_EXISTS && !overwrite) {
        throw CopyAction.suggestingOverwrite(e);
      }
      throw e;
    } catch (IOException e) {
      throw new EbbException(IO_ERROR, "Cannot copy %s to %s: %s.", source, target, Causes.of(e))
          .causedBy(e);
    }
    progress.fileCopied(metered.count());
  }

  @Override
  public void close() {
    workers.shutdownNow();
    progress.close();
  }
}
