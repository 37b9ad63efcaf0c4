package io.ebbfs.datanode.store;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Causes;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What every user of a disk knows about it: whether it is still there, troubled, or busy. */
final class DiskHealth {
  private static final Logger LOG = LoggerFactory.getLogger(DiskHealth.class);
  private static final long BUSY_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Path root;
  private final Path lock;

  /** The lock file is held open, so no other file can come to have its inode. */
  private final Object lockInode;

  private final CompletableFuture<EbbException> failure = new CompletableFuture<>();
  private final AtomicBoolean suspected = new AtomicBoolean();
  private volatile long lastUsedNanos = System.nanoTime() - BUSY_NANOS;

  DiskHealth(Path root, Path lock) throws IOException {
    this.root = root;
    this.lock = lock;
    this.lockInode = inodeOf(lock);
  }

  private static Object inodeOf(Path file) throws IOException {
    return Files.readAttributes(file, BasicFileAttributes.class).fileKey();
  }

  /** Java gives no error number, only its words. */
  static boolean meansFull(Throwable error) {
    String words = Causes.of(error);
    return words.contains("No space left on device") || words.contains("quota exceeded");
  }

  /** Fails if the disk is out of service, or its path now leads to something else. */
  void requireUsable() throws IOException {
    requireInService();
    if (!lockInode.equals(inodeOf(lock))) {
      throw new IOException("another directory has taken its place");
    }
  }

  /** Whether some other data directory is now at the disk's path. */
  boolean isDisplaced() {
    try {
      return !lockInode.equals(inodeOf(lock));
    } catch (IOException e) {
      return false;
    }
  }

  void requireInService() throws EbbException {
    if (hasFailed()) {
      throw new EbbException(failure.join().toFailure());
    }
  }

  /** Asks for a probe, unless the error says nothing against the disk. */
  void noteError(IOException error) {
    if (!meansFull(error) && !(error instanceof ClosedChannelException)) {
      suspected.set(true);
    }
  }

  /** Whether there has been an error since the last call. */
  boolean takeSuspicion() {
    return suspected.getAndSet(false);
  }

  /** Takes the disk out of service until the datanode restarts. */
  void fail(IOException cause) {
    EbbException reason =
        new EbbException(
            IO_ERROR, "The data directory %s has failed (%s).", root, Causes.of(cause));
    if (failure.complete(reason)) {
      LOG.error(
          "{} Its files are left alone; repair it and restart the datanode.", reason.getMessage());
    }
  }

  boolean hasFailed() {
    return failure.isDone();
  }

  CompletionStage<EbbException> failure() {
    return failure;
  }

  void noteUse() {
    lastUsedNanos = System.nanoTime();
  }

  /** Whether the disk has just served a read or taken a write. */
  boolean isBusy() {
    return System.nanoTime() - lastUsedNanos < BUSY_NANOS;
  }
}
