package io.ebbfs.testcluster.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.ebbfs.cli.Ebb;
import io.ebbfs.cli.shell.Invocation;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.SafeModeRequest;
import io.ebbfs.testcluster.MiniCluster;
import io.ebbfs.testcluster.files.Dfs.Outcome;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that add to files, cut them, follow them and look at their writers. */
class WriterCommandsTest {
  @TempDir private Path local;
  private MiniCluster cluster;
  private Dfs dfs;

  @BeforeEach
  void start(@TempDir Path dir) throws IOException {
    cluster = MiniCluster.start(dir, 3);
    dfs = new Dfs(cluster.confDir(), local);
  }

  @AfterEach
  void stop() throws IOException {
    cluster.close();
  }

  @Test
  void appendsAndTruncates() throws IOException {
    Files.writeString(local.resolve("a"), "one ");
    Files.writeString(local.resolve("b"), "two ");

    dfs.ok("-appendToFile", "a", "b", "/new/f");
    assertThat(dfs.fails("-appendToFile", "a", "missing", "/new/f")).contains("No such file");
    assertThat(dfs.fails("-appendToFile", "a", ".", "/new/f")).contains("Is a directory");
    assertThat(dfs.fails("-appendToFile", "a", "/new")).contains("/new: Is a directory");
    assertThat(dfs.fails("-truncate", "9", "/new/f")).contains("from 0 to its own, 8");
    assertThat(dfs.run("-truncate", "/new/f", "5").exitCode()).isEqualTo(2);
    assertThat(dfs.ok("-truncate", "-w", "5", "/new/*"))
        .isEqualTo("Truncated /new/f to length: 5\n");
    append("/new/f", "hree ");

    assertThat(dfs.json("-appendToFile", "a", "/new/f").get("length").asLong()).isEqualTo(14);
    assertThat(dfs.ok("-cat", "/new/f")).isEqualTo("one three one ");
  }

  @Test
  void everyCommandSeesWhatAShipperHasFlushed() throws Exception {
    PipedOutputStream source = new PipedOutputStream();
    PipedInputStream stdin = new PipedInputStream(source);
    CompletableFuture<Outcome> put =
        CompletableFuture.supplyAsync(() -> dfs.run(stdin, "-put", "--flush", "-", "/logs/f"));
    source.write("line\n".getBytes(UTF_8));
    source.flush();
    await().until(() -> dfs.run("-cat", "/logs/f").out().equals("line\n"));

    assertThat(dfs.ok("-stat", "%b", "/logs/f")).isEqualTo("5\n");
    assertThat(dfs.json("-ls", "/logs").at("/entries/0/length").asLong()).isEqualTo(5);
    assertThat(dfs.ok("-tail", "/logs/f")).isEqualTo("line\n");
    dfs.ok("-get", "/logs/f", "copy");
    assertThat(local.resolve("copy")).hasContent("line\n");
    assertThat(dfs.fails("-truncate", "0", "/logs/f")).contains("being written by client pid");
    assertThat(dfs.fails("-put", "copy", "/logs/f")).contains("being written by", "use -f");
    assertThat(ebb("fsck", "/", "-openforwrite")).contains("/logs/f", "OPENFORWRITE");
    assertThat(ebb("dfsadmin", "-listOpenFiles", "-path", "/logs"))
        .matches("Client Host\tClient Name\tOpen File Path\n127.0.0.1\tpid.*\t/logs/f\n");
    assertThat(ebb("dfsadmin", "-listOpenFiles", "-path", "/log").lines()).hasSize(1);

    assertThat(ebb("debug", "recoverLease", "-path", "/logs/f")).contains("SUCCEEDED");
    source.write("late\n".getBytes(UTF_8));
    source.close();
    assertThat(put.get().err()).contains("taken away");
    assertThat(dfs.ok("-cat", "/logs/f")).isEqualTo("line\n");
  }

  @Test
  void tailFollowsTheNameThroughEveryChange() throws Exception {
    dfs.put("/f", "one\n");
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Thread tail =
        new Thread(() -> Ebb.run(invocation(out, err), "dfs", "-tail", "-f", "-s", "10", "/f"));
    tail.start();
    try {
      awaitText(out, "one\n");
      try (EbbOutputStream writer = cluster.client().append(EbbPath.of("/f"))) {
        writer.write("two\n".getBytes(UTF_8));
        writer.hflush();
        awaitText(out, "one\ntwo\n");
        Files.writeString(cluster.excludeFile(), "dn1");
        cluster.admin().refreshNodes(true, false);
        await().until(() -> cluster.client().status(EbbPath.of("/f")).getLength() == 8);
        writer.write("three\n".getBytes(UTF_8));
      }
      awaitText(out, "one\ntwo\nthree\n");
      out.reset();

      dfs.ok("-truncate", "4", "/f");
      append("/f", "longer than what was cut\n");
      awaitText(out, "longer than what was cut\n");
      out.reset();

      dfs.ok("-mv", "/f", "/rotated");
      dfs.put("/f", "new\n");
      awaitText(out, "new\n");
      err.reset();
      dfs.ok("-rm", "/f");
      await().until(() -> err.toString(UTF_8).contains("/f is gone"));
      dfs.put("/f", "back\n");
      awaitText(out, "new\nback\n");
    } finally {
      tail.interrupt();
      tail.join();
    }
  }

  @Test
  void anOperatorSeesWhatHoldsUpTheNamenode() throws IOException {
    dfs.put("/short", "text");
    dfs.put("/other", "text");
    EbbOutputStream open = cluster.client().create(EbbPath.of("/open"));
    open.write(1);
    open.hflush();
    cluster.client().create(EbbPath.of("/blockless"));
    assertThat(ebb("dfsadmin", "-listOpenFiles", "-blockingDecommission")).doesNotContain("/open");
    long before = cluster.reportOf("dn2").getLastReportMillis();
    assertThat(ebb("dfsadmin", "-triggerBlockReport", "dn2"))
        .isEqualTo("dn2 has reported 3 blocks.\n");
    assertThat(cluster.reportOf("dn2").getLastReportMillis()).isGreaterThan(before);

    cluster.admin().safeMode(SafeModeRequest.Action.ENTER);
    Files.writeString(cluster.excludeFile(), "dn1");
    cluster.admin().refreshNodes(true, false);

    assertThat(ebb("dfsadmin", "-listOpenFiles", "-blockingDecommission"))
        .contains("/open")
        .doesNotContain("/blockless");
    cluster.awaitReport("judged", report -> report.getNeededReplications() == 2);
    ebb("dfsadmin", "-metasave", "meta.txt");
    assertThat(local.resolve("meta.txt"))
        .content()
        .containsPattern(
            "NEEDED blk_\\d+ queue=PLANNED_MOVE len=4 copies=2/3 .*dn1 DECOMM.* /short\n")
        .containsPattern("dn1 .* LIVE DECOMMISSION_INPROGRESS")
        .contains("Blocks waiting for reconstruction: 2");
  }

  private void append(String path, String text) {
    assertThat(dfs.run(new ByteArrayInputStream(text.getBytes(UTF_8)), "-appendToFile", "-", path))
        .isEqualTo(new Outcome(0, "", ""));
  }

  private static void awaitText(ByteArrayOutputStream stream, String text) {
    await().untilAsserted(() -> assertThat(stream.toString(UTF_8)).isEqualTo(text));
  }

  private String ebb(String... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    int exitCode = Ebb.run(invocation(out, out), arguments);
    assertThat(exitCode).as(out.toString(UTF_8)).isZero();
    return out.toString(UTF_8);
  }

  private Invocation invocation(OutputStream out, OutputStream err) {
    Map<String, String> environment = Map.of("EBB_CONF_DIR", cluster.confDir().toString());
    return new Invocation(
        InputStream.nullInputStream(), out, err, environment, local, local, false);
  }
}
