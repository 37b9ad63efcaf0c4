package io.ebbfs.testcluster;

import static io.ebbfs.testcluster.MiniPair.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.proto.VersionStatus;
import io.ebbfs.proto.VersionStatus.State;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Holds and retention dates travel, and meet purges. */
class MirroredLocksTest extends SitesTest {
  private MiniSite a;
  private MiniSite b;

  @BeforeEach
  void start() throws IOException {
    a = site("a");
    b = site("b");
    a.mirrorTo(b, "--purges");
  }

  /** Returns the path and the id, as commands take them. */
  private String locked(String path) throws IOException {
    String version = path + " " + a.put(path, "text");
    a.run("version hold " + version + " on");
    a.run("version retain " + version + " --until 2999-01-01");
    return version;
  }

  private static void unlock(MiniSite site, String version) {
    site.run("version hold " + version + " off");
    site.run("version retain " + version + " --until 2000-01-01");
  }

  @Test
  void anUnlockingArrivesByItselfOrWithThePurgeThatOvertakesIt() throws Exception {
    String kept = locked("/b/kept");
    String purged = locked("/b/purged");
    a.awaitShipped();
    a.run("mirror pause /b");
    unlock(a, kept);
    unlock(a, purged);
    a.run("version purge " + purged);

    a.run("mirror resume /b");

    assertAlike(a, b);
    assertThat(b.versions("/b")).map(VersionStatus::getPath).containsExactly("/b/kept");
    assertThat(b.run("version purge " + kept)).contains("Purged");
  }

  @Test
  void purgingAReplicaLiftsNoLockAtItsSourceUnlessChangesTravelBack() throws Exception {
    b.mirrorTo(a, "--purges");
    String version = locked("/b/f");
    a.awaitShipped();
    unlock(b, version);

    b.run("version purge " + version);

    until("the source has refused", () -> b.status("a").getFailed() == 1);
    assertThat(b.newest("/b/f").getTargets(0).getFailure()).contains("legal hold");
    assertThat(a.newest("/b/f").getState()).isEqualTo(State.COMPLETED);

    b.mirrorTo(a, "--purges --replica-metadata");
    b.awaitShipped();
    assertThat(a.versions("/b")).isEmpty();
  }

  @Test
  void anExtensionOutweighsAnEarlierShorteningAtTheTarget() throws Exception {
    String version = "/b/f " + a.put("/b/f", "text");
    a.run("version retain " + version + " --until 2998-01-01");
    a.awaitShipped();
    b.run("version retain " + version + " --until 2000-01-01");

    a.run("version retain " + version + " --until 2999-01-01");

    assertAlike(a, b);
    assertThat(b.operator.refusal("version purge " + version)).contains("retained until 2999");
  }
}
