package io.ebbfs.ha.log;

import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.EditLog;
import io.ebbfs.common.EditLog.Appender;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the log forgets, and when. */
class TrimTest extends SharedLogFixture {
  @Test
  void whatBothHaveSyncedIsTrimmedAndTheDisksGetTheSpaceBack() throws Exception {
    BookKeeperEditLog active = open("ebb.ha.log.roll-size", "1m");
    EditLog standby = open();
    Appender appender = active.takeOver();
    byte[] mebibyte = new byte[1 << 20];
    new Random(1).nextBytes(mebibyte);
    for (int i = 0; i < 32; i++) {
      appender.append(mebibyte);
    }
    appendUntil(appender, () -> list().sealedEnd() >= 32);
    active.synced("nn1", appender.nextPosition());
    await().until(() -> zooKeeper.checkExists().forPath(znodes.syncedPosition("nn1")) != null);
    assertThat(standby.read(0, LONG).entries().get(0)).isEqualTo(mebibyte);
    await().until(() -> bytesIn(rig.dir(2)) > 32 << 20);

    long end = list().sealedEnd();
    standby.synced("nn2", end);
    appendUntil(appender, () -> list().first() == end && bytesIn(rig.dir(2)) < 16 << 20);

    awaitRefusal(standby, end - 1);
    assertThat(readAll(standby, end, end + 1)).first().isEqualTo(Long.toString(end));
  }

  @Test
  void pastItsCapTheLogDropsWhatOnlyOneNamenodeHas() throws Exception {
    EditLog log = open("ebb.ha.log.roll-size", "10", "ebb.ha.log.max-size", "1");
    Appender appender = log.takeOver();
    append(appender, 20);
    await().until(() -> list().sealedEnd() > 0);
    log.synced("nn1", 20);

    await().until(() -> list().first() > 0);
    awaitRefusal(log, 0);
  }

  /** A reader learns of a trim after ZooKeeper has it, and may serve the entry until then. */
  private static void awaitRefusal(EditLog log, long position) {
    await().untilAsserted(() -> assertFails(NOT_FOUND, () -> log.read(position, LONG)));
  }

  private static long bytesIn(Path dir) {
    try (Stream<Path> files = Files.walk(dir)) {
      return files.mapToLong(file -> file.toFile().length()).sum();
    } catch (IOException | UncheckedIOException deletedMeanwhile) {
      return bytesIn(dir);
    }
  }
}
