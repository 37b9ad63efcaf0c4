package io.ebbfs.testcluster.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.config.Settings;
import io.ebbfs.testcluster.MiniCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Disks that are smaller than one block. */
class SmallDisksTest {
  private static final String MEBIBYTE = "0123456789abcde\n".repeat(1 << 16);

  @TempDir private Path local;
  private MiniCluster cluster;
  private Dfs dfs;

  @BeforeEach
  void start(@TempDir Path dir) throws IOException {
    cluster = MiniCluster.start(dir, 3, 1, Map.of(Settings.DISK_CAPACITY.key(), "20m"));
    dfs = new Dfs(cluster.confDir(), local);
  }

  @AfterEach
  void stop() throws IOException {
    cluster.close();
  }

  @Test
  void filesThatFitAreStoredSideBySide() throws IOException {
    Path tree = Files.createDirectory(local.resolve("tree"));
    for (int i = 0; i < 8; i++) {
      Files.writeString(tree.resolve("file" + i), MEBIBYTE + i);
    }

    dfs.ok("-put", "tree", "/tree");

    for (int i = 0; i < 8; i++) {
      assertThat(dfs.ok("-cat", "/tree/file" + i)).isEqualTo(MEBIBYTE + i);
    }
  }

  @Test
  void aStreamOfUnknownLengthGoesIntoShorterBlocks() {
    dfs.put("/stream", MEBIBYTE.repeat(17));

    assertThat(dfs.ok("-cat", "/stream")).isEqualTo(MEBIBYTE.repeat(17));
  }

  @Test
  void aFileThatDoesNotFitFailsAndLeavesNothing() throws IOException {
    Files.writeString(local.resolve("large"), MEBIBYTE.repeat(24));

    assertThat(dfs.fails("-put", "large", "/large")).contains("/large", "room");
    assertThat(dfs.paths("/")).isEmpty();
  }
}
