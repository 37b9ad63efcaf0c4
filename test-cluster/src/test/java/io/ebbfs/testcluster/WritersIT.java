package io.ebbfs.testcluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Longs;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbInputStream;
import io.ebbfs.common.EbbPath;
import io.ebbfs.testcluster.EbbLauncher.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writers among processes that are killed and stopped. */
class WritersIT {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @TempDir Path dir;

  @Test
  void writesSurviveTheHangAndTheDeathOfEachMemberAndOfTheNamenode() throws Exception {
    try (ProcessCluster cluster =
            start(
                "--datanodes",
                "4",
                "-D",
                "dfs.client.socket-timeout=6s",
                "-D",
                "dfs.heartbeat.interval=1s",
                "-D",
                "dfs.namenode.stale.datanode.interval=12s",
                "-D",
                "ebb.client.retry-for=2m");
        EbbClient client = EbbClient.connect(cluster.config());
        EbbAdmin admin = EbbAdmin.connect(cluster.config())) {
      List<WrittenFile> files = new ArrayList<>(withMemberInEveryPlace("dn1", client, admin));
      List<WrittenFile> others = withMemberInEveryPlace("dn2", client, admin);

      WrittenFile doomed = new WrittenFile(client, "/doomed", 4).write(1);
      doomed.out.close();

      long hung = cluster.status("dn1").path("pid").asLong();
      signal("STOP", hung);
      InParallel.each(files, file -> file.write(700_000).flush(1).assertIntact());
      client.delete(doomed.path, false);
      cluster.ebb().run("dfsadmin", "-metasave", "meta.txt");
      assertThat(dir.resolve("meta.txt")).content().containsPattern("DELETING blk_\\d+ on=dn1");
      signal("CONT", hung);

      files.addAll(others);
      cluster.kill("nn1");
      CompletableFuture<Void> meanwhile =
          CompletableFuture.runAsync(
              () -> InParallel.each(files.subList(0, 5), file -> file.write(100).out.close()));
      cluster.ebb().run("cluster", "restart", "nn1");
      meanwhile.get();

      cluster.kill("dn2");
      InParallel.each(others, WrittenFile::assertIntact);
      InParallel.each(others, file -> file.write(700_000).out.close());

      InParallel.each(files, WrittenFile::assertIntact);
      // Their close waited for two copies without the dead node.
      cluster.kill("dn3");
      InParallel.each(others, WrittenFile::assertIntact);
    }
  }

  @Test
  void aDrainWaitsForNoWriterAndLosesNoFlushedByte() throws Exception {
    try (ProcessCluster cluster =
            start("--datanodes", "2", "-D", "ebb.namenode.lease-soft-limit=4s");
        EbbClient client = EbbClient.connect(cluster.config());
        Running stopped1 = shipper(cluster, "/stopped1", 1);
        Running stopped2 = shipper(cluster, "/stopped2", 2);
        Running dead1 = shipper(cluster, "/dead1", 1);
        Running dead2 = shipper(cluster, "/dead2", 2)) {
      EbbLauncher ebb = cluster.ebb();
      for (String path : List.of("/stopped1", "/stopped2", "/dead1", "/dead2")) {
        await().atMost(PATIENCE).ignoreExceptions().until(() -> text(client, path).equals("one\n"));
      }
      List<WrittenFile> idle =
          List.of(
              new WrittenFile(client, "/idle1", 1).flush(5000),
              new WrittenFile(client, "/idle2", 2).flush(5000));
      List<WrittenFile> busy =
          List.of(
              new WrittenFile(client, "/busy1", 1).flush(5000),
              new WrittenFile(client, "/busy2", 2).flush(5000));
      ebb.run("cluster", "add-datanode");
      ebb.run("cluster", "add-datanode");
      assertThat(ebb.run("dfsadmin", "-listOpenFiles").out().lines())
          .hasSize(9)
          .anyMatch(line -> line.matches("127.0.0.1\tpid" + dead1.process().pid() + "-.*\t/dead1"));

      AtomicBoolean wiped = new AtomicBoolean();
      CompletableFuture<Void> writing =
          CompletableFuture.runAsync(() -> InParallel.each(busy, file -> writeUntil(wiped, file)));
      try {
        signal("STOP", stopped1.process().pid(), stopped2.process().pid());
        signal("KILL", dead1.process().pid(), dead2.process().pid());
        cluster.exclude("dn1", "dn2");
        ebb.run("dfsadmin", "-refreshNodes");
        ebb.run("drain", "wait", "dn1", "dn2", "--timeout", "1m");
        cluster.kill("dn1", "dn2");
        cluster.wipe("dn1");
        cluster.wipe("dn2");
      } finally {
        wiped.set(true);
        signal("CONT", stopped1.process().pid(), stopped2.process().pid());
      }
      writing.get();

      for (WrittenFile file : Iterables.concat(idle, busy)) {
        file.assertIntact();
        file.write(100).out.close();
        file.assertIntact();
      }
      for (Running resumed : List.of(stopped1, stopped2)) {
        feed(resumed, "two\n");
        resumed.process().getOutputStream().close();
        assertThat(resumed.await().orThrow().err()).isEmpty();
      }
      assertThat(List.of(text(client, "/stopped1"), text(client, "/stopped2")))
          .containsOnly("one\ntwo\n");
      assertThat(List.of(text(client, "/dead1"), text(client, "/dead2"))).containsOnly("one\n");
      takeOverFromTheDead(ebb, client);
    }
  }

  private void takeOverFromTheDead(EbbLauncher ebb, EbbClient client) throws Exception {
    Files.writeString(dir.resolve("more"), "more\n");
    try (Running tail = ebb.start("dfs", "-tail", "-f", "/dead1")) {
      await().atMost(PATIENCE).until(() -> tail.outSoFar().equals("one\n"));
      await()
          .atMost(PATIENCE)
          .until(() -> ebb.attempt("dfs", "-appendToFile", "more", "/dead1").exitCode() == 0);
      await().atMost(PATIENCE).until(() -> tail.outSoFar().equals("one\nmore\n"));
    }
    assertThat(ebb.run("debug", "recoverLease", "-path", "/dead2").out()).contains("SUCCEEDED");
    ebb.run("dfs", "-truncate", "-w", "2", "/dead2");
    assertThat(text(client, "/dead2")).isEqualTo("on");
  }

  private ProcessCluster start(String... options) throws Exception {
    return ProcessCluster.start(Workbench.launcher(dir), dir.resolve("cluster"), options);
  }

  /** Five open files: two of replication 2 and three of 3, each with the node in another place. */
  private static List<WrittenFile> withMemberInEveryPlace(
      String node, EbbClient client, EbbAdmin admin) throws IOException {
    Map<List<Integer>, WrittenFile> byPlace = new HashMap<>();
    for (int i = 0; byPlace.size() < 5; i++) {
      assertThat(i).as("files tried").isLessThan(500);
      int replication = 2 + i % 2;
      WrittenFile file = new WrittenFile(client, "/" + node + "/" + i, replication).flush(5000);
      int place = file.pipeline(admin).indexOf(node);
      if (place < 0 || byPlace.putIfAbsent(List.of(replication, place), file) != null) {
        file.out.close();
      }
    }
    return List.copyOf(byPlace.values());
  }

  private static void writeUntil(AtomicBoolean done, WrittenFile file) throws IOException {
    while (!done.get()) {
      file.flush(100);
      // Leaves the cores to the daemons.
      LockSupport.parkNanos(5_000_000);
    }
  }

  private static Running shipper(ProcessCluster cluster, String path, int replication)
      throws IOException {
    Running put =
        cluster
            .ebb()
            .startPiped(
                "dfs", "-put", "-D", "dfs.replication=" + replication, "--flush", "-", path);
    feed(put, "one\n");
    return put;
  }

  private static void feed(Running command, String text) throws IOException {
    command.process().getOutputStream().write(text.getBytes(UTF_8));
    command.process().getOutputStream().flush();
  }

  private static String text(EbbClient client, String path) throws IOException {
    try (EbbInputStream in = client.open(EbbPath.of(path))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private static void signal(String name, long... pids) throws Exception {
    String command = "kill -" + name + " " + Longs.join(" ", pids);
    assertThat(new ProcessBuilder("bash", "-c", command).start().waitFor()).isZero();
  }
}
