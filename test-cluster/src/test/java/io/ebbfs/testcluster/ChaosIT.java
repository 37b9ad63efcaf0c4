package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A short fault campaign on loopback. See docs/testing.md for the long ones. */
class ChaosIT {
  @Test
  void aMinuteOfFaultsBreaksNoPromise(@TempDir Path dir) throws Exception {
    EbbLauncher ebb = EbbLauncher.of(Workbench.CHECKOUT, dir);
    EbbLauncher chaos =
        new EbbLauncher(ebb.script().resolveSibling("chaos"), dir, ebb.environment());

    assertThat(chaos.run("--loopback", "--time", "1m").out())
        .contains(
            "Seed 1: every check passed",
            "fault: kill",
            "fault: flip a byte",
            "proofs checked",
            "hsyncs");
  }
}
