package io.ebbfs.testcluster;

import static io.ebbfs.testcluster.Workbench.modeOf;
import static io.ebbfs.testcluster.Workbench.processesUnder;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import io.ebbfs.common.security.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalClusterIT {
  @TempDir Path dir;

  @Test
  void aClusterIsReconfiguredRestartedAndResumed() throws Exception {
    Path temp = Files.createDirectory(dir.resolve("temp"));
    Path root = dir.resolve("cluster");
    EbbLauncher launcher = Workbench.launcher(dir).with("TMPDIR", temp.toString());
    try (ProcessCluster cluster =
        ProcessCluster.start(launcher, root, "--datanodes", "2", "--racks", "2")) {
      EbbLauncher ebb = cluster.ebb();
      assertThat(ebb.run("dfsadmin", "-printTopology").out())
          .containsSubsequence("Rack: /r1", "(dn1)", "Rack: /r2", "(dn2)");
      JsonNode namenode = cluster.status("nn1");
      Secrets secrets = Secrets.of(cluster.config());
      String viewer = ebb.run("token", "create", "--user", "eye", "--role", "viewer").out().strip();
      assertThat(cluster.page("nn1", "/health", "")).isEqualTo("ok\n");
      assertThat(cluster.page("nn1", "/metrics", viewer)).contains("# TYPE ");
      assertThat(cluster.page("dn1", "/metrics", viewer)).contains("datanode_token_seconds_left");
      assertThatThrownBy(() -> cluster.page("nn1", "/metrics?token=" + viewer, ""))
          .hasMessageContaining("401");
      assertThat(ebb.run("console").out()).startsWith(cluster.httpUrl("nn1") + "/console/#ticket=");
      assertThat(cluster.page("nn1", "/admin/v1/nodes", viewer)).contains("\"dn2\"");
      keepsItsSecrets(cluster, root, viewer);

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
      Files.delete(secrets.token());
      assertThat(Files.readString(root.resolve("logs/nn1.log"))).endsWith("has stopped\n");
      try (EbbLauncher.Running rival = ebb.start("cluster", "start")) {
        ebb.run("cluster", "start");
        rival.await().orThrow();
      }
      assertThat(processesUnder(root))
          .as("a namenode, two datanodes and a mirror worker")
          .hasSize(4);
      assertThat(cluster.status("nn1").get("address")).isEqualTo(namenode.get("address"));
      ebb.run("dfs", "-test", "-d", "/kept");
    }
    assertThat(temp).isEmptyDirectory();
  }

  @Test
  void aRemovedNodeStaysDownUntilItsDirectoryIsDeleted() throws Exception {
    EbbLauncher launcher = Workbench.launcher(dir);
    try (ProcessCluster cluster =
        ProcessCluster.start(launcher, dir.resolve("cluster"), "--pools", "old=1,new=1")) {
      EbbLauncher ebb = cluster.ebb();
      assertThat(ebb.run("dfsadmin", "-report", "--json").json().findValuesAsText("pool"))
          .containsExactly("old", "new");

      ebb.run("node", "remove", "pool:old", "--force");
      await().atMost(Duration.ofMinutes(1)).until(() -> !cluster.isRunning("dn1"));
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

  /** Also through a rotation of the keys, which the datanodes must follow by themselves. */
  private static void keepsItsSecrets(ProcessCluster cluster, Path root, String viewer)
      throws Exception {
    EbbLauncher ebb = cluster.ebb();
    Secrets secrets = Secrets.of(cluster.config());
    List<String> hidden = new ArrayList<>(List.of(viewer.substring(viewer.lastIndexOf('.'))));
    StringBuilder shown = new StringBuilder();
    shown.append(ebb.attempt("policy", "unset", "/a\nFORGED \033[2J" + viewer).err());
    shown.append(ebb.run("keys", "rotate").out());
    hidden.addAll(secretWords(secrets));
    shown.append(ebb.run("keys", "retire").out());
    hidden.addAll(secretWords(secrets));

    assertThat(List.of(modeOf(root), modeOf(secrets.dir()))).containsOnly("rwx------");
    for (Path file :
        Iterables.concat(MoreFiles.listFiles(secrets.dir()), List.of(secrets.token()))) {
      assertThat(modeOf(file)).as("%s", file).isEqualTo("rw-------");
    }
    for (String line : List.of("cluster status", "dfsadmin -report", "events", "token show")) {
      shown.append(ebb.run((line + " --json").split(" ")).out());
    }
    for (ProcessHandle process : processesUnder(root)) {
      shown.append(Files.readString(Path.of("/proc/" + process.pid() + "/cmdline")));
    }
    for (Path log : MoreFiles.listFiles(root.resolve("logs"))) {
      shown.append(Files.readString(log));
    }
    assertThat(Files.readString(root.resolve("logs/nn1-audit.log")))
        .contains("UnsetPolicy", "FORGED")
        .doesNotContain("Heartbeats");
    assertThat(hidden).hasSizeGreaterThan(10);
    assertThat(shown).doesNotContain(hidden).doesNotContain("\nFORGED", "\033");
  }

  /** The signatures of tokens, and the lines of keys. */
  private static List<String> secretWords(Secrets secrets) throws IOException {
    List<String> words = new ArrayList<>();
    for (Path file :
        Iterables.concat(MoreFiles.listFiles(secrets.dir()), List.of(secrets.token()))) {
      Pattern.compile("[\\w+/-]{40,}")
          .matcher(Files.readString(file))
          .results()
          .forEach(word -> words.add(word.group()));
    }
    return words;
  }
}
