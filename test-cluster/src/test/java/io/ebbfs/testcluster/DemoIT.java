package io.ebbfs.testcluster;

import static io.ebbfs.testcluster.Workbench.fingerprint;
import static io.ebbfs.testcluster.Workbench.processesUnder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DemoIT {
  @TempDir Path dir;
  private Path temp;
  private Path source;

  @BeforeEach
  void prepare() throws IOException {
    temp = Files.createDirectory(dir.resolve("temp dir"));
    source = Workbench.awkwardTree(dir.resolve("source"));
  }

  @AfterEach
  void nothingIsLeft() {
    List<ProcessHandle> left = processesUnder(temp);
    left.forEach(ProcessHandle::destroyForcibly);
    assertThat(left).isEmpty();
    assertThat(temp).isEmptyDirectory();
  }

  @Test
  void theDistributionRunsTheDemoFromAPathWithSpacesAndThroughALink() throws Exception {
    Path home = Files.createDirectory(dir.resolve("un packed"));
    String archive = System.getProperty("ebb.distribution");
    succeed("tar", "-xzf", archive, "--strip-components=1", "-C", home.toString());
    Files.createSymbolicLink(
        Files.createDirectory(dir.resolve("bin")).resolve("ebb"), home.resolve("bin/ebb"));
    Files.createSymbolicLink(source.resolve("broken"), dir.resolve("nothing"));
    Map<Path, String> before = fingerprint(source);

    String out =
        EbbLauncher.of(dir, dir)
            .with("TMPDIR", temp.toString())
            .with("EBB_CONF_DIR", "another")
            .run("demo", "source")
            .out();

    assertThat(out)
        .containsSubsequence(
            "$ ebb cluster start",
            "Skipping broken: a dangling link",
            "$ ebb dfs -put",
            "$ ebb dfsadmin -refreshNodes",
            "is decommissioned",
            "$ kill -9",
            "Identical, byte for byte: 123 files");
    assertThat(fingerprint(source)).isEqualTo(before);
    assertThat(home.resolve("conf").toFile().list())
        .containsExactlyInAnyOrder(
            "ebb.properties",
            "ebb.env",
            "ebb.alerts.yml",
            "dfs.include",
            "dfs.exclude",
            "hosts.example.json");
    assertThat(home.resolve("systemd/ebb-datanode.service")).exists();
    assertThat(home.resolve("systemd/ebb-.service.d/common.conf")).exists();
    assertThat(home.resolve("completion/ebb")).content().contains("-refreshNodes");
    assertThat(home.resolve("docs/commands.md")).exists();
  }

  @ParameterizedTest
  @CsvSource({"TERM, ebb cluster start", "INT, ebb dfs -put"})
  void aSignalLeavesNothingBehind(String signal, String step) throws Exception {
    assumeFalse(signal.equals("INT") && ignoresSigint(), "SIGINT cannot reach a background job");
    try (EbbLauncher.Running demo = launcher().start("demo", "source")) {
      await()
          .atMost(Duration.ofMinutes(2))
          .pollInterval(Duration.ofMillis(10))
          .until(() -> demo.outSoFar().contains(step) && !processesUnder(temp).isEmpty());

      succeed("sh", "-c", "kill -" + signal + " " + demo.process().pid());

      EbbLauncher.Result result = demo.await();
      assertThat(result.exitCode()).isNotZero();
      assertThat(result.err()).contains("Cleaned up").doesNotContain("Exception");
    }
  }

  @Test
  void aDifferenceFailsTheDemo() throws Exception {
    try (EbbLauncher.Running demo = launcher().start("demo", "source")) {
      await()
          .atMost(Duration.ofMinutes(2))
          .pollInterval(Duration.ofMillis(10))
          .until(() -> demo.outSoFar().contains("# Drain"));

      Files.writeString(source.resolve("large"), "changed");

      EbbLauncher.Result result = demo.await();
      assertThat(result.exitCode()).isEqualTo(1);
      assertThat(result.err()).contains("large differs at byte 0");
    }
  }

  /** A script's background jobs ignore it, and hand that down to all that they start. */
  private static boolean ignoresSigint() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
        .anyMatch(line -> line.matches("SigIgn:.*[2367abef]"));
  }

  private EbbLauncher launcher() {
    return Workbench.launcher(dir).with("TMPDIR", temp.toString());
  }

  private static void succeed(String... command) throws IOException, InterruptedException {
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
  }
}
