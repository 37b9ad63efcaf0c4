package io.ebbfs.testcluster;

import static io.ebbfs.testcluster.Workbench.CHECKOUT;
import static io.ebbfs.testcluster.Workbench.processesUnder;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalClusterIT {
  @TempDir Path dir;

  @Test
  void aClusterIsReconfiguredRestartedAndResumed() throws Exception {
    Path temp = Files.createDirectory(dir.resolve("temp"));
    Path root = dir.resolve("cluster");
    EbbLauncher launcher = EbbLauncher.of(CHECKOUT, dir).with("TMPDIR", temp.toString());
    try (ProcessCluster cluster =
        ProcessCluster.start(launcher, root, "--datanodes", "2", "--racks", "2")) {
      EbbLauncher ebb = cluster.ebb();
      assertThat(ebb.run("dfsadmin", "-printTopology").out())
          .containsSubsequence("Rack: /r1", "(dn1)", "Rack: /r2", "(dn2)");
      JsonNode namenode = cluster.status("nn1");
      assertThat(page(namenode, "/health")).isEqualTo("ok\n");
      assertThat(page(namenode, "/metrics")).contains("# TYPE ");
      assertThat(page(cluster.status("dn1"), "/metrics")).contains("# TYPE ");

      String ceiling = "dfs.namenode.replication.max-streams";
      Files.writeString(cluster.confDir().resolve("ebb.properties"), ceiling + "=2\n", APPEND);
      assertThat(ebb.run("dfsadmin", "-reconfig").out())
          .contains("SUCCESS: Changed property " + ceiling);

      ebb.run("dfsadmin", "-safemode", "enter");
      String oldId = ebb.run("dfsadmin", "-report", "--json").json().at("/datanodes/1/id").asText();
      cluster.kill("dn2");
      assertThat(cluster.status("dn2").get("running").asBoolean()).isFalse();
      cluster.wipe("dn2");
      ebb.run("cluster", "restart", "dn2");
      assertThat(ebb.run("dfsadmin", "-report", "-live", "--json").json().findValuesAsText("id"))
          .hasSize(2)
          .doesNotContain(oldId);
      assertThat(ebb.run("dfsadmin", "-safemode", "leave").out()).isEqualTo("Safe mode is OFF\n");

      ebb.run("dfs", "-mkdir", "/kept");
      ebb.run("cluster", "stop");
      assertThat(processesUnder(root)).isEmpty();
      assertThat(Files.readString(root.resolve("logs/nn1.log"))).endsWith("has stopped\n");
      try (EbbLauncher.Running rival = ebb.start("cluster", "start")) {
        ebb.run("cluster", "start");
        rival.await().orThrow();
      }
      assertThat(processesUnder(root)).hasSize(3);
      assertThat(cluster.status("nn1").get("address")).isEqualTo(namenode.get("address"));
      ebb.run("dfs", "-test", "-d", "/kept");
    }
    assertThat(temp).isEmptyDirectory();
  }

  @Test
  void aRemovedNodeStaysDownUntilItsDirectoryIsDeleted() throws Exception {
    EbbLauncher launcher = EbbLauncher.of(CHECKOUT, dir);
    try (ProcessCluster cluster =
        ProcessCluster.start(launcher, dir.resolve("cluster"), "--pools", "old=1,new=1")) {
      EbbLauncher ebb = cluster.ebb();
      assertThat(ebb.run("dfsadmin", "-report", "--json").json().findValuesAsText("pool"))
          .containsExactly("old", "new");

      ebb.run("node", "remove", "pool:old", "--force");
      await().until(() -> !cluster.status("dn1").get("running").asBoolean());
      ebb.run("cluster", "stop");
      assertThat(ebb.run("cluster", "start").err()).contains("dn1 was removed");
      EbbLauncher.Result refused = ebb.attempt("cluster", "restart", "dn1");
      assertThat(refused.exitCode()).isEqualTo(1);
      assertThat(refused.err()).contains("dn1 was removed");

      cluster.wipe("dn1");
      ebb.run("cluster", "restart", "dn1");
      assertThat(ebb.run("dfsadmin", "-report", "--json").json().findValuesAsText("adminState"))
          .containsExactly("NORMAL", "NORMAL");
    }
  }

  private static String page(JsonNode process, String path) throws IOException {
    URI page = URI.create("http://" + process.get("http").asText() + path);
    try (InputStream body = page.toURL().openConnection(Proxy.NO_PROXY).getInputStream()) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }
}
