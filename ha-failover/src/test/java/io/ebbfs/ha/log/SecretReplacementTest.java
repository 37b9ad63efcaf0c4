package io.ebbfs.ha.log;

import static io.ebbfs.ha.log.SharedLogFixture.append;
import static io.ebbfs.ha.log.SharedLogFixture.assertHolds;
import static io.ebbfs.ha.log.SharedLogFixture.await;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.EditLog;
import io.ebbfs.common.EditLog.Appender;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.ha.zookeeper.Quorum;
import io.ebbfs.ha.zookeeper.ZnodeFormat;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The procedure in docs/ha.md, with appends between its steps. It also runs over IPv6. */
class SecretReplacementTest {
  private static final String NEW = "n".repeat(64);

  private BookKeeperEditLog active;
  private Appender appender;

  @Test
  void theLogGoesOnWhileItsSecretIsReplaced(@TempDir Path dir) throws Exception {
    try (Rig rig = new Rig(dir, "[::1]:0", Map.of("ebb.tls", "always"))) {
      Path file = Secrets.of(rig.config).haSecret();
      Quorum withOldSecret = Quorum.of(rig.config);
      active = BookKeeperEditLog.open(rig.config);
      try {
        active.create(new EditLog.Identity("cluster", "log"));
        appender = active.takeOver();

        Files.writeString(file, "\uFEFF" + Files.readString(file) + "\r\n" + NEW + " \r\n");
        restartOneByOneAndSecure(rig);
        Files.writeString(file, NEW);
        restartOneByOneAndSecure(rig);

        await()
            .ignoreExceptions()
            .untilAsserted(() -> assertHolds(active, appender.nextPosition()));
        assertThatThrownBy(withOldSecret::connect).hasMessageContaining("refuses the secret");
      } finally {
        active.close();
      }
    }
  }

  private void awaitStatus(Predicate<LogStatus> wanted) {
    await().until(() -> active.status().filter(wanted).isPresent());
  }

  private void restartOneByOneAndSecure(Rig rig) throws Exception {
    for (int node = 0; node < rig.nodes.length; node++) {
      rig.stop(node);
      append(appender, 2);
      awaitStatus(now -> now.journalNodes() == 2);
      rig.start(node);
      awaitStatus(now -> now.journalNodes() == 3 && now.underReplicated() == 0);
    }
    try (BookKeeperEditLog former = active) {
      active = BookKeeperEditLog.open(rig.config);
      appender = active.takeOver();
      assertHolds(former, appender.nextPosition());
    }
    rig.zooKeeper.close();
    append(appender, 2);
    rig.startAllThatAreDown();
    ZnodeFormat.secure(rig.config);
    append(appender, 2);
  }
}
