package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.primitives.Bytes;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbInputStream;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.BacklogEntry;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What writers and readers are promised when nodes, leases and files are taken from them. */
class WriterFaultsTest extends ClusterTest {
  @Test
  void withTooFewNodesAWriteFailsInsteadOfWaitingAndKeepsWhatWasFlushed() throws IOException {
    start(2, 1, Map.of("ebb.client.retry-for", "1d"));
    WrittenFile file = new WrittenFile(cluster.client(), "/f", 2).flush(5000);
    byte[] flushed = file.given();
    cluster.stopDatanode("dn2");

    assertThatThrownBy(() -> file.flush(1))
        .hasMessageContainingAll("/f", "needs 2 live datanodes", "start more");
    assertThat(file.stored()).startsWith(flushed);
  }

  @Test
  void aWriteOutwaitsASlowRepairAndTheBacklogShowsIt() throws Exception {
    start(3, 1, Map.of("dfs.namenode.replication.work.multiplier.per.iteration", "1"));
    try (EbbClient impatient =
        EbbClient.connect(cluster.config().with(Map.of("ebb.client.retry-for", "1500ms")))) {
      List<WrittenFile> affected = new ArrayList<>();
      for (int i = 0; affected.size() < 5; i++) {
        WrittenFile file = new WrittenFile(impatient, "/f" + i, 2).flush(5000);
        if (file.pipeline(cluster.admin()).contains("dn1")) {
          affected.add(file);
        }
      }
      cluster.stopDatanode("dn1");
      // Two copies begin every 3 s, so the last of these waits for longer than that.
      Future<?> closing =
          CompletableFuture.runAsync(
              () -> InParallel.each(affected, file -> file.write(1).out.close()));
      await()
          .until(
              () ->
                  backlog().stream()
                      .anyMatch(
                          entry ->
                              entry.getPriority().equals("ONE_LEFT")
                                  && entry.getPath().startsWith("/f")));
      closing.get();

      InParallel.each(affected, WrittenFile::assertIntact);
    }
  }

  @Test
  void syncedBytesOutliveAPipelineThatLostTheBytesAfterThem() throws IOException {
    start(1);
    WrittenFile file = new WrittenFile(cluster.client(), "/f", 1).write(5000);
    file.out.hsync();
    byte[] synced = file.given();
    Path disk = cluster.dataDir("dn1");
    Path beforePowerLoss = dir.resolve("synced");
    copyTree(disk, beforePowerLoss);
    file.flush(3000);
    cluster.wipe("dn1");
    Files.move(beforePowerLoss, disk);
    cluster.startDatanode("dn1");

    assertThatThrownBy(() -> file.flush(1)).hasMessageContaining("Only 5000 of the 8000 bytes");
    assertThat(file.stored()).isEqualTo(synced);
  }

  @Test
  void syncedBytesAreReadFromAShortCopyOnceTheOnlyWholeOneIsLost() throws IOException {
    start(2);
    WrittenFile file = new WrittenFile(cluster.client(), "/f", 2).write(2_000_001);
    file.out.hsync();
    byte[] synced = file.given();
    Path beforePowerLoss = dir.resolve("synced");
    copyTree(cluster.dataDir("dn2"), beforePowerLoss);
    file.flush(3000);
    cluster.wipe("dn2");
    cluster.client().recoverLease(file.path);
    file.assertIntact();
    cluster.wipe("dn1");
    cluster.startDatanode("dn1");
    Files.move(beforePowerLoss, cluster.dataDir("dn2"));
    cluster.startDatanode("dn2");

    try (EbbInputStream in = cluster.client().open(file.path)) {
      assertThat(in.length()).isEqualTo(2_003_001);
      assertThat(in.readNBytes(synced.length)).isEqualTo(synced);
      assertThatThrownBy(in::read)
          .hasMessageContainingAll("Cannot read /f at byte 2000001", "only 2000001 bytes");
      byte[] range = new byte[10];
      assertThat(in.read(synced.length - 10, range, 0, 10)).isEqualTo(10);
      assertThat(synced).endsWith(range);
      assertThatThrownBy(() -> in.read(synced.length - 9, range, 0, 10))
          .hasMessageContaining("at byte 2000001");
    }
  }

  @Test
  void aSyncIsRefusedForAFileThatIsNoLongerTheWritersButNeedsNoNamenode() throws IOException {
    start(2);
    EbbClient client = cluster.client();
    WrittenFile deleted = new WrittenFile(client, "/dir/deleted", 2).write(10);
    WrittenFile taken = new WrittenFile(client, "/taken", 2).write(10);
    WrittenFile kept = new WrittenFile(client, "/kept", 2).flush(10);
    deleted.out.hsync();
    taken.out.hsync();
    client.delete(deleted.path.parent(), true);
    client.recoverLease(taken.path);

    assertThatThrownBy(deleted.out::hsync).hasMessageContaining("deleted");
    assertThatThrownBy(taken.out::hsync).hasMessageContaining("taken away");
    taken.assertIntact();
    cluster.stopNamenode();
    kept.write(10).out.hsync();
    cluster.startNamenode();
    kept.assertIntact();
  }

  @Test
  void aRecoveryGoesOnWithoutAMemberWhoseReturnChangesNothing() throws IOException {
    start(3);
    WrittenFile file = new WrittenFile(cluster.client(), "/f", 3).flush(5000);
    String absent = file.pipeline(cluster.admin()).get(1);
    cluster.stopDatanode(absent);
    file.assertIntact();

    cluster.client().recoverLease(file.path);
    try (EbbOutputStream out = cluster.client().append(file.path)) {
      assertThat(out.position()).isEqualTo(5000);
      out.write('x');
    }
    cluster.startDatanode(absent);
    cluster.awaitSettled();

    assertThat(file.stored()).isEqualTo(Bytes.concat(file.given(), new byte[] {'x'}));
    files.assertCopies(3);
  }

  @Test
  void aShortReplicaThatReportsFirstIsTheOneReplaced() throws IOException {
    start(3);
    WrittenFile file = new WrittenFile(cluster.client(), "/f", 3).write(5000);
    file.out.hsync();
    copyTree(cluster.dataDir("dn1"), dir.resolve("short"));
    file.write(3000).out.close();
    cluster.wipe("dn1");
    Files.move(dir.resolve("short"), cluster.dataDir("dn1"));
    cluster.stopDatanode("dn2");
    cluster.stopDatanode("dn3");
    cluster.stopNamenode();

    cluster.startNamenode();
    for (String node : List.of("dn1", "dn2", "dn3")) {
      cluster.startDatanode(node);
    }
    cluster.awaitSettled();

    files.assertCopies(3);
    cluster.stopDatanode("dn2");
    cluster.stopDatanode("dn3");
    file.assertIntact();
  }

  @Test
  void aFileClosesWhileAllItsPipelineIsLeavingAndCannotLeave() throws IOException {
    start(2);
    WrittenFile file = new WrittenFile(cluster.client(), "/f", 2).flush(5000);
    forceExclude("dn1", "dn2");

    file.out.close();

    file.assertIntact();
    assertThat(stateOf("dn1")).isEqualTo(AdminState.DECOMMISSION_INPROGRESS);
  }

  @Test
  void aReaderNeverGetsBytesThatWereAppendedInPlaceOfItsOwn() throws IOException {
    start(2);
    EbbClient client = cluster.client();
    EbbPath path = EbbPath.of("/f");
    byte[] old = new byte[130 * 4096];
    new Random(1).nextBytes(old);
    client.write(path, CreateOptions.DEFAULT.withBlockSize(4096), new ByteArrayInputStream(old));
    int cut = 128 * 4096 + 100;

    try (EbbInputStream in = client.open(path)) {
      client.truncate(path, cut);
      try (EbbOutputStream out = client.append(path)) {
        out.write(new byte[3 * 4096]);
      }

      assertThat(in.readNBytes(cut)).isEqualTo(Arrays.copyOf(old, cut));
      assertThatThrownBy(in::read).hasMessageContaining("cut short after it was opened");
    }
    try (EbbInputStream in = client.open(path)) {
      assertThat(in.readAllBytes())
          .isEqualTo(Bytes.concat(Arrays.copyOf(old, cut), new byte[3 * 4096]));
    }
  }

  @Test
  void theBacklogNamesEachMissingBlockOnceHoweverManyThereAre() throws IOException {
    start(1);
    files.write("/f", 300 * 4096, CreateOptions.DEFAULT.withReplication(1).withBlockSize(4096));
    cluster.wipe("dn1");
    cluster.startDatanode("dn1");
    cluster.awaitReport("missing", report -> report.getMissingBlocks() == 300);

    assertThat(backlog())
        .allMatch(
            entry -> entry.getKind() == BacklogEntry.Kind.MISSING && entry.getPath().equals("/f"))
        .extracting(entry -> entry.getBlock().getId())
        .hasSize(300)
        .doesNotHaveDuplicates();
  }

  private List<BacklogEntry> backlog() throws IOException {
    List<BacklogEntry> entries = new ArrayList<>();
    cluster.admin().listBacklog(entries::add);
    return entries;
  }

  private static void copyTree(Path from, Path to) throws IOException {
    try (Stream<Path> paths = Files.walk(from)) {
      for (Path path : paths.toList()) {
        Files.copy(path, to.resolve(from.relativize(path)));
      }
    }
  }
}
