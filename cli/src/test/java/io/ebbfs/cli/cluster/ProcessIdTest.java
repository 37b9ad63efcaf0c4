package io.ebbfs.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProcessIdTest {
  @Test
  void aProcessThatHasTakenOverAPidIsLeftAlone(@TempDir Path dir) throws IOException {
    Process other = new ProcessBuilder("cat").start();
    try {
      new ProcessId(other.pid(), "an earlier boot").save(dir.resolve("pid"));
      ProcessId old = ProcessId.load(dir.resolve("pid")).orElseThrow();

      old.kill();

      assertThat(old.isRunning()).isFalse();
      other.getOutputStream().close();
      assertThat(other.onExit().join().exitValue()).isZero();
    } finally {
      other.destroyForcibly();
    }
  }

  @Test
  void aZombieIsNotRunning() throws IOException {
    // The shell becomes a cat, which never reaps the shell's child.
    Process parent = new ProcessBuilder("sh", "-c", "sleep 60 & echo $!; exec cat").start();
    try {
      ProcessId child = ProcessId.of(Long.parseLong(parent.inputReader().readLine()));
      assertThat(child.isRunning()).isTrue();
      await().until(() -> parent.info().command().orElse("").endsWith("cat"));

      child.kill();

      await().until(() -> !child.isRunning());
      assertThat(Path.of("/proc/" + child.pid())).exists();
    } finally {
      parent.destroyForcibly();
    }
  }
}
