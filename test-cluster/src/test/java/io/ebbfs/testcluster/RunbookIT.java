package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The runbook's procedures on real processes, under a client that must not notice them. */
class RunbookIT {
  @TempDir Path dir;

  private ProcessCluster start(String... options) throws Exception {
    return ProcessCluster.start(Workbench.launcher(dir), dir.resolve("cluster"), options);
  }

  @Test
  void aWholePoolIsReplacedUnderReadsAndWritesWithNoFailedCall() throws Exception {
    try (ProcessCluster cluster = start("--pools", "old=3", "-D", "dfs.blocksize=1m");
        Traffic traffic = new Traffic(cluster.config())) {
      EbbLauncher ebb = cluster.ebb();
      traffic.awaitCalls(60);
      for (int i = 0; i < 3; i++) {
        ebb.run("cluster", "add-datanode", "--pool", "new", "--pending");
      }
      assertThat(ebb.attempt("drain", "plan", "pool:old").exitCode()).isEqualTo(1);
      assertThat(ebb.attempt("drain", "start", "pool:old").err()).contains("pool activate");

      ebb.run("pool", "activate", "new");
      ebb.run("drain", "plan", "pool:old");
      ebb.run("drain", "start", "pool:old", "--mode", "readonly");
      traffic.awaitCalls(10);
      assertThat(ebb.attempt("node", "safe-to-remove", "pool:old").exitCode()).isEqualTo(1);
      ebb.run("drain", "start", "pool:old", "--verify", "--wait");
      ebb.run("node", "safe-to-remove", "pool:old");
      ebb.run("node", "remove", "pool:old");
      for (String node : List.of("dn1", "dn2", "dn3")) {
        await().atMost(Duration.ofMinutes(1)).until(() -> !cluster.isRunning(node));
        cluster.wipe(node);
      }
      traffic.awaitCalls(20);

      traffic.assertNoCallFailedAndNothingIsLost();
      JsonNode nodes = ebb.run("dfsadmin", "-report", "--json").json().path("datanodes");
      assertThat(nodes.findValuesAsText("pool")).containsExactly("new", "new", "new");
      JsonNode fsck = ebb.run("fsck", "/", "--json").json();
      assertThat(fsck.path("underReplicatedBlocks").asInt(-1)).isZero();
      assertThat(ebb.run("drain", "status", "--history").out()).contains("dn1", "dn2", "dn3");
    }
  }

  @Test
  void nodesAreRestartedInTurnUnderReadsAndWritesWithNoFailedCall() throws Exception {
    try (ProcessCluster cluster = start("--datanodes", "4", "-D", "dfs.blocksize=1m");
        Traffic traffic = new Traffic(cluster.config())) {
      EbbLauncher ebb = cluster.ebb();
      traffic.awaitCalls(30);
      assertThat(ebb.attempt("node", "ok-to-stop", "dn{1...3}").exitCode()).isEqualTo(1);

      for (String node : List.of("dn1", "dn2")) {
        ebb.run("node", "maintenance", node, "--for", "10m", "--wait");
        ebb.run("node", "ok-to-stop", node);
        cluster.kill(node);
        traffic.awaitCalls(10);
        ebb.run("cluster", "restart", node);
        ebb.run("drain", "cancel", node);
      }

      traffic.assertNoCallFailedAndNothingIsLost();
      JsonNode nodes = ebb.run("dfsadmin", "-report", "--json").json().path("datanodes");
      assertThat(nodes.findValuesAsText("adminState")).hasSize(4).containsOnly("NORMAL");
    }
  }
}
