package io.ebbfs.testcluster;

import static io.ebbfs.testcluster.MiniPair.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbClient;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.EditLog;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.ha.log.BookKeeperEditLog;
import io.ebbfs.ha.zookeeper.ZnodeFormat;
import io.ebbfs.namenode.NameNode;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.RoleStatus;
import io.ebbfs.testcluster.MiniPair.Member;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A pair that began as one namenode, with a log so small that it is soon trimmed. */
@Timeout(120)
class PairSetUpTest {
  private static MiniJournal journal;
  private static MiniPair pair;
  private static StoredFiles filesFromBefore;

  @TempDir Path scratch;

  @BeforeAll
  static void turnOneNamenodeIntoAPair(@TempDir Path dir) throws IOException {
    journal = MiniJournal.start(dir);
    pair =
        new MiniPair(
            dir,
            journal,
            Map.of(Settings.LOG_ROLL_SIZE.key(), "64k", Settings.LOG_MAX_SIZE.key(), "64k"));
    Config alone = pair.nn1.onlyThis();
    NameNode.format(alone);
    try (NameNode unused = NameNode.start(alone)) {
      pair.cluster.addDatanode("/r1", Map.of());
      pair.cluster.addDatanode("/r1", Map.of());
      filesFromBefore = new StoredFiles(pair.cluster).small(10);
    }
    try (EditLog log = BookKeeperEditLog.open(pair.nn1.config())) {
      NameNode.initializeSharedEdits(pair.nn1.config(), log);
    }
    pair.nn1.start();
    pair.nn1.takeOver();
    pair.nn2.start();
  }

  @AfterAll
  static void stop() throws IOException {
    pair.close();
    journal.close();
  }

  private Config inScratch(Config config) throws EbbException {
    return config.with(Map.of(Settings.NAME_DIR.key(), scratch.resolve("name").toString()));
  }

  private static void startInPair(Config config) throws EbbException {
    NameNode.start(config, BookKeeperEditLog.open(config)).close();
  }

  private static Config onAnyPort(Config alone) throws EbbException {
    return alone.with(Map.of(Settings.NAMENODE_ADDRESS.key(), "127.0.0.1:0"));
  }

  /** Returns the last directory that it made. */
  private static EbbPath writeUntilTrimmedPast(long position, String under) throws IOException {
    try (EditLog log = BookKeeperEditLog.open(pair.nn1.config())) {
      for (int i = 0; ; i++) {
        EbbPath path = EbbPath.of(under + "/" + i + ("/" + "x".repeat(200)).repeat(10));
        pair.cluster.client().mkdirs(path);
        try {
          log.read(position, Duration.ZERO);
        } catch (EbbException e) {
          if (e.code() == ErrorCode.NOT_FOUND) {
            return path;
          }
        }
      }
    }
  }

  private static void awaitLevelWithActive(Member standby) throws EbbException {
    long txid = standby.other().status().getTxid();
    until(
        "it has every edit",
        () ->
            pair.ha
                .statusIfUp(standby.id)
                .filter(RoleStatus::getHot)
                .filter(status -> status.getTxid() >= txid)
                .isPresent());
  }

  @Test
  void bothServeTheFilesThatTheOneNamenodeHad() throws IOException {
    filesFromBefore.assertIntact();
    pair.failOver();
    filesFromBefore.assertIntact();
    assertThat(pair.cluster.awaitSettled().getSafeMode().getOn()).isFalse();
  }

  @Test
  void aStandbyThatTheLogHasLeftBehindCopiesTheNamespaceWhenItStarts() throws IOException {
    Member standby = pair.standby();
    standby.stop();
    EbbPath last = writeUntilTrimmedPast(standby.other().gauge("ha.log.position"), "/stopped");

    standby.start();

    awaitLevelWithActive(standby);
    pair.failOver();
    assertThat(pair.cluster.client().find(last)).isPresent();
  }

  @Test
  void aStandbyThatTheLogLeavesBehindCopiesTheNamespaceWhileItRuns() throws IOException {
    Member standby = pair.standby();
    standby.log.shut();
    until("its lag shows", () -> standby.reading("ha.lag.seconds") > 0.5);
    EbbPath last = writeUntilTrimmedPast(standby.gauge("ha.log.position"), "/running");

    standby.log.open();

    awaitLevelWithActive(standby);
    pair.failOver();
    assertThat(pair.cluster.client().find(last)).isPresent();
    assertThat(standby.reading("ha.lag.seconds")).isZero();
    until(
        "the log's own metrics show",
        () -> Scrape.of(standby.daemon).sum("ebb_log_journal_nodes") == 3);
  }

  @Test
  void aBackupOfThePairRestoresAlone() throws IOException {
    Path backup = scratch.resolve("backup");
    try (OutputStream out = Files.newOutputStream(backup)) {
      pair.cluster.admin().backUp(out);
    }
    Config alone = onAnyPort(inScratch(pair.nn1.onlyThis()));

    NameNode.restore(alone, backup);

    try (NameNode namenode = NameNode.start(alone)) {
      Config itsClients =
          alone.with(Map.of(Settings.NAMENODE_ADDRESS.key(), namenode.address().toString()));
      try (EbbClient client = EbbClient.connect(itsClients);
          EbbAdmin admin = EbbAdmin.connect(itsClients)) {
        assertThat(client.find(EbbPath.of("/small/9"))).isPresent();
        assertThat(admin.report().getSafeMode().getReason()).contains("restored from a backup");
      }
    }
    assertThatThrownBy(() -> startInPair(inScratch(pair.nn1.config())))
        .hasMessageContainingAll("another copy of this cluster's namespace", "move it away");
  }

  @Test
  void aDirectoryOfThePairRefusesToStartAlone() throws IOException {
    Member standby = pair.standby();
    standby.stop();

    assertThatThrownBy(() -> NameNode.start(standby.onlyThis()))
        .hasMessageContainingAll("belongs to a pair", Settings.HA_NAMENODES.key());

    standby.start();
  }

  @Test
  void anotherClustersDirectoryIsRefused() throws IOException {
    Config config = inScratch(pair.nn1.config());
    String foreign = NameNode.format(config);

    assertThatThrownBy(() -> startInPair(config))
        .hasMessageContainingAll(foreign, pair.nn1.status().getClusterId());
    try (EditLog log = BookKeeperEditLog.open(config)) {
      assertThatThrownBy(() -> NameNode.initializeSharedEdits(config, log))
          .hasMessageContaining(foreign);
    }
  }

  @Test
  void aStrangerAtTheOtherNamenodesAddressIsNotCopied() throws IOException {
    Config stranger =
        onAnyPort(pair.nn1.onlyThis())
            .with(Map.of(Settings.NAME_DIR.key(), scratch.resolve("stranger").toString()));
    NameNode.format(stranger);
    try (NameNode namenode = NameNode.start(stranger)) {
      String addresses = "nn1=" + namenode.address() + ",nn2=" + pair.nn2.daemon.address();
      Config blank =
          inScratch(pair.nn2.config()).with(Map.of(Settings.HA_NAMENODES.key(), addresses));

      assertThatThrownBy(() -> startInPair(blank))
          .hasMessageContainingAll("Will not copy", namenode.address().toString());
      assertThat(NameNode.isFormatted(blank)).isFalse();
    }
  }

  @Test
  void aSecondFormatIsRefusedAndLeavesTheDirectoryBlank() throws IOException {
    Config config = inScratch(pair.nn2.config());
    try (EditLog log = BookKeeperEditLog.open(config)) {
      assertThatThrownBy(() -> NameNode.format(config, log))
          .hasMessageContaining("already has a cluster's shared log");
    }
    assertThat(NameNode.isFormatted(config)).isFalse();
  }

  @Test
  void aStartWithoutALogSaysHowToBeginOne() throws IOException {
    Config config =
        inScratch(pair.nn1.config()).with(Map.of(Settings.ZOOKEEPER_PARENT.key(), "/no-log"));
    ZnodeFormat.format(config, false);

    assertThatThrownBy(() -> startInPair(config))
        .hasMessageContainingAll("no shared log", "-format", "-initializeSharedEdits");
  }

  @Test
  void aStartWithoutAValidIdSaysWhichThereAre() throws IOException {
    for (String id : List.of("", "nn3")) {
      Config config = inScratch(pair.nn1.config()).with(Map.of(Settings.HA_NAMENODE_ID.key(), id));

      assertThatThrownBy(() -> startInPair(config))
          .hasMessageContainingAll(Settings.HA_NAMENODE_ID.key(), "nn1 or nn2");
    }
  }
}
