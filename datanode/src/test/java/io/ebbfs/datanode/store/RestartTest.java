package io.ebbfs.datanode.store;

import static io.ebbfs.datanode.TestData.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A disk's threads outlive what nobody expected them to meet. */
class RestartTest {
  @TempDir Path dir;
  private final FaultyFiles files = new FaultyFiles();

  @Test
  void theCommitterFailsOneBatchAndTakesTheNext() throws IOException {
    try (TestStore store = new TestStore(dir, "d", files)) {
      throwOnce("sync", "segments/1");
      assertThatThrownBy(() -> store.put(1, 100)).hasRootCauseInstanceOf(OutOfMemoryError.class);
      store.put(2, 100);
      assertThat(store.report()).containsExactly("STORED 2 100");
      assertThat(store.count(Worker.RESTARTS)).isEqualTo(1);
    }
  }

  @Test
  void theCompactorFinishesItsSegment() throws IOException {
    try (TestStore store = new TestStore(dir, "d", files)) {
      store.put(1, 100);
      throwOnce("delete", "segments/1");
      store.delete(1);
      eventually().until(() -> store.count("compactions") == 1);
      assertThat(store.count(Worker.RESTARTS)).isEqualTo(1);
    }
  }

  @Test
  void theWatchStillFindsAFailedDisk() throws IOException {
    try (TestStore store = new TestStore(dir, "d", files)) {
      throwOnce("write", "probe");
      store.store.disks().all().get(0).directory.health.noteError(new IOException("a hiccup"));
      eventually().until(() -> store.count(Worker.RESTARTS) == 1);
      Files.move(dir.resolve("d"), dir.resolve("away"));
      eventually().until(() -> store.status(0).getFailed());
    }
  }

  private void throwOnce(String failingChange, String name) {
    AtomicBoolean thrown = new AtomicBoolean();
    files.hook =
        (change, path) -> {
          if (change.equals(failingChange) && path.endsWith(name) && !thrown.getAndSet(true)) {
            throw new OutOfMemoryError("made up by a test");
          }
        };
  }
}
