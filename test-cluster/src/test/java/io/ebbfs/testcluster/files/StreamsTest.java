package io.ebbfs.testcluster.files;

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
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.SafeModeRequest;
import io.ebbfs.testcluster.MiniCluster;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The client's streams while datanodes and the namenode come and go. */
class StreamsTest {
  private static final int MIB = 1 << 20;
  private static final byte[] BYTES = randomBytes(5 * MIB + 777);
  private static final CreateOptions SMALL_BLOCKS = CreateOptions.DEFAULT.withBlockSize(2 * MIB);

  @TempDir private Path local;
  private MiniCluster cluster;
  private EbbClient client;
  private EbbPath path;

  @BeforeEach
  void start(@TempDir Path dir) throws IOException {
    cluster = MiniCluster.start(dir, 4);
    client = cluster.client();
    path = EbbPath.of("/dir/file");
  }

  @AfterEach
  void stop() throws IOException {
    cluster.close();
  }

  @Test
  void flushedBytesAreVisibleToNewReadersAtEveryBoundary() throws IOException {
    try (EbbOutputStream out = client.create(path, SMALL_BLOCKS)) {
      for (int end : new int[] {0, 1, 4095, 4096, 4097, MIB, 2 * MIB, 2 * MIB + 1, BYTES.length}) {
        writeUpTo(out, end);
        out.hflush();

        assertThat(stored()).isEqualTo(Arrays.copyOf(BYTES, end));
      }
    }
    assertThat(client.status(path).getLength()).isEqualTo(BYTES.length);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void aWriteSurvivesTheLossOfAnyMember(int member) throws IOException {
    try (EbbOutputStream out = client.create(path, SMALL_BLOCKS)) {
      writeUpTo(out, 5000);
      out.hflush();
      writeUpTo(out, MIB);
      cluster.wipe(holders().get(member));
      writeUpTo(out, BYTES.length);
    }

    assertThat(stored()).isEqualTo(BYTES);
  }

  @Test
  void aWriteSurvivesARestartOfTheNamenode() throws IOException {
    try (EbbOutputStream out = client.create(path, SMALL_BLOCKS)) {
      writeUpTo(out, 3 * MIB + 1);
      out.hsync();
      cluster.stopNamenode();
      cluster.startNamenode();
      writeUpTo(out, BYTES.length);
    }

    assertThat(stored()).isEqualTo(BYTES);
  }

  @Test
  void anIdleWriterAndAReaderNoticeNothingOfADrain() throws IOException {
    try (EbbOutputStream out = client.create(path, SMALL_BLOCKS.withReplication(1))) {
      writeUpTo(out, 5000);
      out.hflush();
      try (EbbInputStream in = client.open(path)) {
        String holder = holders().get(0);
        cluster.exclude(holder);
        cluster.awaitReport(
            "decommissioned",
            report ->
                report.getDatanodesList().stream()
                    .anyMatch(node -> node.getAdminState() == AdminState.DECOMMISSIONED));
        cluster.wipe(holder);

        assertThat(in.readAllBytes()).isEqualTo(Arrays.copyOf(BYTES, 5000));
      }
      writeUpTo(out, BYTES.length);
    }

    assertThat(stored()).isEqualTo(BYTES);
  }

  @Test
  void aReadOutlivesAllButOneReplicaAndARename() throws IOException {
    client.write(path, SMALL_BLOCKS, new ByteArrayInputStream(BYTES));

    try (EbbInputStream in = client.open(path)) {
      byte[] start = in.readNBytes(100);
      client.rename(path, EbbPath.of("/elsewhere"), false);
      cluster.stopDatanode("dn1");
      cluster.stopDatanode("dn2");

      assertThat(Bytes.concat(start, in.readAllBytes())).isEqualTo(BYTES);
    }
  }

  @Test
  void anAbortedFileKeepsWhatWasFlushed() throws IOException {
    EbbOutputStream out = client.create(path);
    writeUpTo(out, 5000);
    out.hflush();
    writeUpTo(out, 6000);

    out.abort();

    await().until(() -> !client.status(path).getOpen());
    assertThat(stored()).isEqualTo(Arrays.copyOf(BYTES, 5000));
  }

  @Test
  void aWriterWhoseFileWasDeletedCannotCloseIt() throws IOException {
    EbbOutputStream out = client.create(path);
    writeUpTo(out, 5000);
    client.delete(path, false);

    assertThatThrownBy(out::close).hasMessageContaining("Cannot write /dir/file");
    assertThat(client.find(path)).isEmpty();
  }

  @Test
  void aGetThatFailsHalfWayLeavesTheLocalFileAlone() throws IOException {
    try (EbbOutputStream out =
        client.create(path, SMALL_BLOCKS.withReplication(1).withBlockSize(65_536))) {
      out.write(BYTES);
    }
    List<String> holders = holders();
    cluster.stopDatanode(
        holders.stream().filter(node -> !node.equals(holders.get(0))).findFirst().orElseThrow());
    Files.writeString(local.resolve("old"), "old");
    Dfs dfs = new Dfs(cluster.confDir(), local);

    assertThat(dfs.fails("-get", "-f", "/dir/file", "old"))
        .contains("Cannot read /dir/file at byte");
    assertThat(dfs.fails("-get", "/dir/file", "new")).contains("Cannot read /dir/file at byte");

    assertThat(local.toFile().list()).containsExactly("old");
    assertThat(local.resolve("old")).hasContent("old");
  }

  @Test
  void aFaultOfTheWholeClusterIsToldOnce() throws IOException {
    for (int i = 0; i < 50; i++) {
      Files.writeString(local.resolve("f" + i), "x");
    }
    Dfs dfs = new Dfs(cluster.confDir(), local);

    cluster.admin().safeMode(SafeModeRequest.Action.ENTER);
    assertThat(dfs.fails("-put", "f*", "/").lines())
        .singleElement()
        .asString()
        .containsIgnoringCase("safe mode");

    cluster.stopNamenode();
    assertThat(dfs.fails("-ls", "/a", "/b").lines())
        .singleElement()
        .asString()
        .contains("Cannot reach the namenode");
  }

  private static byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    new Random(1).nextBytes(bytes);
    return bytes;
  }

  private static void writeUpTo(EbbOutputStream out, int end) throws IOException {
    int start = (int) out.position();
    out.write(BYTES, start, end - start);
  }

  /** The names of the datanodes of each block in turn. */
  private List<String> holders() {
    // A block that has only just been added lists none.
    return await()
        .until(
            this::blocks, blocks -> blocks.stream().allMatch(block -> block.getReplicasCount() > 0))
        .stream()
        .flatMap(block -> block.getReplicasList().stream())
        .map(replica -> replica.getNode().getName())
        .toList();
  }

  private List<CheckedBlock> blocks() throws IOException {
    List<CheckedBlock> blocks = new ArrayList<>();
    cluster.admin().checkTree(path, file -> blocks.addAll(file.getBlocksList()));
    return blocks;
  }

  private byte[] stored() throws IOException {
    try (EbbInputStream in = client.open(path)) {
      return in.readAllBytes();
    }
  }
}
