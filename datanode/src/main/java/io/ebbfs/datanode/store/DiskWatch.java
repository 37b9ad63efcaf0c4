package io.ebbfs.datanode.store;

import com.codahale.metrics.MetricRegistry;
import io.ebbfs.common.Worker;
import io.ebbfs.datanode.files.WritableFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Decides when a disk has failed. A healthy disk costs it a few {@code stat} calls; it writes and
 * syncs one byte only after an error. No check needs a new descriptor, and a full disk passes.
 */
final class DiskWatch implements Closeable {
  private static final Duration PERIOD = Duration.ofMillis(500);

  /** A disk that is back within a second is kept. */
  private static final int CHECKS_TO_FAIL = 3;

  private final DataDirectory directory;
  private final DiskHealth health;
  private final ReplicaIndex index;
  private final Worker worker;
  private final WritableFile probe;
  private int failedChecks;

  DiskWatch(DataDirectory directory, ReplicaIndex index, MetricRegistry metrics)
      throws IOException {
    this.directory = directory;
    this.health = directory.health;
    this.index = index;
    Path file = directory.root.resolve("probe");
    this.probe = Files.exists(file) ? directory.files.open(file) : directory.files.create(file);
    this.worker = new Worker("datanode-watch", metrics, this::tick);
    worker.start();
  }

  private Duration tick() {
    if (health.hasFailed()) {
      return Worker.UNTIL_WOKEN;
    }
    try {
      check();
      failedChecks = 0;
    } catch (IOException e) {
      if (DiskHealth.meansFull(e)) {
        failedChecks = 0;
      } else if (++failedChecks == CHECKS_TO_FAIL) {
        health.fail(e);
      }
    }
    return PERIOD;
  }

  private void check() throws IOException {
    health.requireUsable();
    for (Path each :
        List.of(directory.root, directory.replicas, directory.segments, directory.scratch)) {
      each.getFileSystem()
          .provider()
          .checkAccess(each, AccessMode.READ, AccessMode.WRITE, AccessMode.EXECUTE);
    }
    adjustBallast();
    if (health.takeSuspicion() || failedChecks > 0) {
      probe.write(0, ByteBuffer.allocate(1));
      probe.sync();
    }
    index.requireWorking();
  }

  private void adjustBallast() {
    try {
      directory.ballast.dropIfFull();
      directory.ballast.restoreIfRoom();
    } catch (IOException e) {
      health.noteError(e);
    }
  }

  @Override
  public void close() throws IOException {
    worker.close();
    probe.close();
  }
}
