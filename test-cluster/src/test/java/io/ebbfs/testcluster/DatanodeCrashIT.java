package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One real datanode, so that no other copy can hide a loss. */
class DatanodeCrashIT {
  private static final long SEED = 7;
  private static final int KILLS = 4;

  @TempDir Path dir;

  @Test
  void killsUnderWritesDeletesAndCompactionLoseNothing() throws Exception {
    try (ProcessCluster cluster =
        ProcessCluster.start(Workbench.launcher(dir), dir.resolve("cluster"), "--datanodes", "1")) {
      Path data = Path.of(cluster.status("dn1").path("dir").asText());
      Workload workload = new Workload(cluster.config());
      Random random = new Random(SEED);
      for (int kill = 0; kill < KILLS; kill++) {
        try (Workload.Run run = workload.start(random.nextInt(1_000_000))) {
          run.awaitFiles(20 + random.nextInt(60));
          if (kill % 2 == 1) {
            // This little data gets a new segment only when the last is about to be compacted.
            List<Path> before = MoreFiles.listFiles(data.resolve("segments"));
            run.awaitMoment(
                () -> !before.containsAll(MoreFiles.listFiles(data.resolve("segments"))));
          }
          cluster.kill("dn1");
        }
        cluster.ebb().run("cluster", "restart", "dn1");
        workload.assertNothingLost();
      }
      assertLocatedBytesAreTheReplica(cluster.ebb());
    }
  }

  private void assertLocatedBytesAreTheReplica(EbbLauncher ebb) throws Exception {
    // Too large for a segment, so that no compaction moves it.
    Files.write(dir.resolve("file"), new byte[2 << 20]);
    ebb.run("dfs", "-put", "file", "/file");
    String block =
        ebb.run("fsck", "/file", "-files", "-blocks", "-locations", "--json")
            .json()
            .at("/blockList/0/id")
            .asText();

    JsonNode at = ebb.run("debug", "locateReplica", block, "dn1", "--json").json();
    assertThat(at.path("length").asLong()).isEqualTo(2 << 20);
    Damage.flipByte(Path.of(at.path("file").asText()), at.path("offset").asLong());

    assertThat(ebb.attempt("dfs", "-cat", "/file").err()).contains("Cannot read /file at byte 0");
    assertThat(ebb.attempt("debug", "locateReplica", block, "dn7").err()).contains("mean dn1?");
  }
}
