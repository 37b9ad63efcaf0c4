package io.ebbfs.testcluster;

import static io.ebbfs.testcluster.Workbench.fingerprint;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DrainIT {
  @TempDir Path dir;

  @Test
  void everyByteOutlivesADrainedNodeAndTwoMoreKilledAtOnce() throws Exception {
    Path source = Workbench.awkwardTree(dir.resolve("sourcé"));
    EbbLauncher inCLocale = Workbench.launcher(dir).with("LC_ALL", "C");
    try (ProcessCluster cluster =
        ProcessCluster.start(inCLocale, dir.resolve("my clustér"), "-D", "dfs.blocksize=1m")) {
      EbbLauncher ebb = cluster.ebb();
      ebb.run("dfs", "-put", "sourcé", "/données");

      cluster.exclude("dn2");
      assertThat(ebb.run("dfsadmin", "-refreshNodes").out())
          .isEqualTo("Refresh nodes successful\n");
      assertThat(ebb.run("drain", "wait", "dn2", "--timeout", "1m").out())
          .contains("dn2 is decommissioned", "can be removed");
      JsonNode drain = ebb.run("drain", "status", "--json").json().at("/drains/0");
      assertThat(drain.get("state").asText()).isEqualTo("DECOMMISSIONED");
      assertThat(drain.get("blocksTotal").asLong()).isPositive();

      cluster.kill("dn2");
      cluster.wipe("dn2");
      cluster.kill("dn1", "dn4");

      ebb.run("dfs", "-get", "/données", "copié");
      assertThat(fingerprint(dir.resolve("copié"))).isEqualTo(fingerprint(source));
      assertThat(ebb.run("fsck", "/").out()).endsWith("is HEALTHY\n");
    }
  }

  @Test
  void aWaitOutlastsTheNamenodeAndEndsWhenANodeIsAdded() throws Exception {
    Files.writeString(dir.resolve("file"), "some bytes");
    try (ProcessCluster cluster =
        ProcessCluster.start(Workbench.launcher(dir), dir.resolve("cluster"), "--datanodes", "2")) {
      EbbLauncher ebb = cluster.ebb();
      ebb.run("dfs", "-put", "file", "/file");
      cluster.exclude("dn1");
      assertThat(ebb.attempt("dfsadmin", "-refreshNodes").exitCode()).isEqualTo(1);
      ebb.run("dfsadmin", "-refreshNodes", "-force");

      try (EbbLauncher.Running wait = ebb.start("drain", "wait", "dn1")) {
        await()
            .atMost(Duration.ofMinutes(1))
            .until(() -> Files.readString(wait.errFile()).contains("NOT_ENOUGH_NODES"));
        cluster.kill("nn1");
        ebb.run("cluster", "restart", "nn1");
        assertThat(wait.process().isAlive()).isTrue();
        ebb.run("cluster", "add-datanode");

        assertThat(wait.await().orThrow().out()).contains("dn1 is decommissioned");
      }
      cluster.kill("dn1", "dn2");
      assertThat(ebb.run("dfs", "-cat", "/file").out()).isEqualTo("some bytes");
    }
  }
}
