package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.client.CreateOptions;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.NameNode;
import io.ebbfs.proto.SafeModeRequest.Action;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The namenode's disk fills up, or is lost and restored. */
class NamenodeDiskTest extends ClusterTest {
  private Path backUp() throws IOException {
    Path file = dir.resolve("backup.gz");
    try (OutputStream out = Files.newOutputStream(file)) {
      cluster.admin().backUp(out);
    }
    return file;
  }

  private void useNameDir(String name) throws IOException {
    cluster.stopNamenode();
    cluster.configure(Map.of(Settings.NAME_DIR.key(), "../" + name));
  }

  private void restore(Path backup, String nameDir) throws IOException {
    useNameDir(nameDir);
    NameNode.restore(cluster.config(), backup);
    cluster.startNamenode();
  }

  @Test
  void aRestoredBackupServesItsFilesAndDeletesNothingByItself() throws IOException {
    start(3);
    files.small(20).large(1);
    Path backup = backUp();
    StoredFiles later = new StoredFiles(cluster).write("/later", 5000, CreateOptions.DEFAULT);

    restore(backup, "restored");
    files.assertIntact();
    assertThat(cluster.client().find(EbbPath.of("/later"))).isEmpty();
    assertThatThrownBy(() -> cluster.admin().safeMode(Action.LEAVE))
        .hasMessageContainingAll("backup", "forceExit");
    assertThatThrownBy(() -> files.small(1)).hasMessageContaining("safe mode");
    cluster.stopNamenode();
    cluster.startNamenode();
    assertThat(cluster.admin().safeMode(Action.GET).getOn()).isTrue();

    // The real namespace turns up after all, and finds every replica where it was.
    useNameDir("nn1");
    cluster.startNamenode();
    later.assertIntact();
    files.assertCopies(3);
  }

  @Test
  void goingOnFromABackupNeverUsesALostIdAgain() throws IOException {
    start(3);
    files.small(5);
    Path backup = backUp();
    for (String life : List.of("second", "third")) {
      new StoredFiles(cluster).write("/lost", 9000, CreateOptions.DEFAULT);
      long lostId = files.blocks().get(0).getId();
      long lostInode = cluster.client().status(EbbPath.of("/lost")).getInode();
      cluster.awaitSettled();
      // Only a node that is down while the operator decides has the lost block to offer later.
      cluster.stopDatanode("dn3");
      restore(backup, life);

      assertThat(cluster.admin().safeMode(Action.FORCE_EXIT).getOn()).isFalse();
      StoredFiles fresh = new StoredFiles(cluster).write("/fresh", 100, CreateOptions.DEFAULT);
      cluster.startDatanode("dn3");

      assertThat(cluster.awaitSettled().getSafeMode().getOn()).isFalse();
      assertThat(files.blocks().get(0).getId()).isGreaterThan(lostId);
      assertThat(cluster.client().status(EbbPath.of("/fresh")).getInode()).isGreaterThan(lostInode);
      fresh.assertIntact();
      files.assertCopies(3);
      cluster.client().delete(EbbPath.of("/fresh"), false);
    }
    long kept = 3 * cluster.client().summarize(EbbPath.ROOT).getBytes();
    cluster.awaitReport(
        "lost replicas gone", report -> report.getCapacity().getUsedBytes() == kept);
    cluster.stopNamenode();
    cluster.startNamenode();
    assertThat(cluster.awaitSettled().getSafeMode().getOn()).isFalse();
  }

  /** Leaves the namenode stopped, on a copy of its directory that lacks the last five files. */
  private void fallBackToAnOldCopy() throws IOException {
    start(2);
    files.small(5);
    cluster.stopNamenode();
    copyDataDir("nn1", "copy");
    cluster.startNamenode();
    files.small(5);
    useNameDir("copy");
  }

  @Test
  void anOldCopyOfTheDirectoryIsNoticedFromWhatTheDatanodesHaveSeen() throws IOException {
    fallBackToAnOldCopy();

    cluster.startNamenode();

    assertThat(cluster.admin().safeMode(Action.GET).getReason())
        .contains("old copy", "has seen later edits");
  }

  @Test
  void anOldCopyThatHasRunAheadOfItsDatanodesIsNoticedFromTheirBlocks() throws IOException {
    fallBackToAnOldCopy();
    List.of("dn1", "dn2").forEach(cluster::stopDatanode);
    cluster.startNamenode();
    for (int edit = 0; edit < 100; edit++) {
      cluster.admin().safeMode(Action.LEAVE);
    }
    cluster.stopNamenode();
    cluster.startNamenode();

    cluster.startDatanode("dn1");

    assertThat(cluster.admin().safeMode(Action.GET).getReason()).contains("old copy", "holds blk_");
    assertThatThrownBy(() -> files.small(1)).hasMessageContaining("safe mode");
  }

  @Test
  void aDamagedBackupIsRefusedAndLeavesNoNamespace() throws IOException {
    start(2);
    files.small(20);
    byte[] whole = Files.readAllBytes(backUp());
    byte[] flipped = whole.clone();
    flipped[whole.length / 2] ^= 1;
    Config blank = cluster.config().with(Map.of(Settings.NAME_DIR.key(), "../blank"));

    for (byte[] bad :
        List.of(flipped, Arrays.copyOf(whole, whole.length - 3), new byte[0], new byte[99])) {
      Path file = Files.write(dir.resolve("bad.gz"), bad);
      assertThatThrownBy(() -> NameNode.restore(blank, file))
          .hasMessageStartingWith("Cannot read the backup");
      assertThat(cluster.dataDir("blank")).isEmptyDirectory();
    }
    assertThatThrownBy(() -> NameNode.restore(cluster.config(), dir.resolve("backup.gz")))
        .hasMessageContaining("already holds a cluster's namespace");
  }

  @Test
  void aNearlyFullDiskMeansSafeModeUntilThereIsRoom() throws IOException {
    start(2);
    files.small(5);

    cluster.configure(Map.of(Settings.NAME_DIR_RESERVED.key(), "100p"));
    cluster.admin().reconfigure(false);
    cluster.awaitReport("safe mode", report -> report.getSafeMode().getOn());
    assertThatThrownBy(() -> files.small(1)).hasMessageContaining("disk has less than");
    assertThatThrownBy(() -> cluster.admin().safeMode(Action.FORCE_EXIT))
        .hasMessageContaining("stays on");
    files.assertIntact();

    cluster.configure(Map.of(Settings.NAME_DIR_RESERVED.key(), ""));
    cluster.admin().reconfigure(false);
    cluster.awaitReport("its end", report -> !report.getSafeMode().getOn());
    files.small(1).assertIntact();
  }
}
