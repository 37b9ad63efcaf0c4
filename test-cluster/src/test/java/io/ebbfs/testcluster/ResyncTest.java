package io.ebbfs.testcluster;

import static io.ebbfs.testcluster.MiniPair.until;
import static io.ebbfs.testcluster.MiniSite.bytes;
import static io.ebbfs.testcluster.MiniSite.path;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.proto.MirrorPass;
import io.ebbfs.proto.VersionStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A target that has lost versions gets them again. */
class ResyncTest extends SitesTest {
  @Test
  void anEmptiedTargetIsRebuiltThroughARestartAndSkipsWhatItHas() throws Exception {
    MiniSite a = site("a");
    MiniSite b = site("b");
    InParallel.each(
        List.of(0, 1, 2, 3, 4, 5),
        thread -> {
          for (int i = 0; i < 220; i++) {
            a.client().create(path("/b/empty/%d/%d".formatted(thread, i))).close();
          }
        });
    a.put("/b/lost/log", bytes(50_000));
    a.append("/b/lost/log", bytes(100));
    a.mirrorTo(b, "--existing");
    assertAlike(a, b);
    b.run("version purge /b/lost --all");

    a.run("mirror set /b --limit 1k --workers 2");
    a.run("mirror resync start /b --target b");
    assertThat(a.operator.refusal("mirror resync start /b")).contains("is running");
    until("it has got going", () -> a.status("b").getResync().getExamined() > 1000);
    a.put("/b/new", "a change");
    until("the change has overtaken it", () -> b.has("/b/new"));
    assertThat(a.run("mirror resync status /b --target b")).contains("is running");

    a.cluster.stopNamenode();
    a.cluster.startNamenode();
    a.run("mirror set /b --limit off --workers 16");
    assertAlike(a, b);
    MirrorPass resync = a.status("b").getResync();
    assertThat(resync.getState()).isEqualTo(MirrorPass.State.COMPLETED);
    assertThat(List.of(resync.getShipped(), resync.getShippedBytes(), resync.getSkipped()))
        .containsExactly(2L, 50_100L, 1320L);
    assertThat(a.versions("/b/empty"))
        .allMatch(version -> version.getTargets(0).getResetId().equals(resync.getResetId()));
    assertThat(a.run("version list /b/lost"))
        .contains("resync " + resync.getResetId() + " to b at 20");
  }

  @Test
  void aNewSiteGetsTheReplicasTooAndAnAgeLeavesOutTheYoung() throws Exception {
    MiniSite a = site("a");
    MiniSite b = site("b");
    a.mirrorTo(b, "");
    a.put("/b/old", "old");
    a.client().setModified(path("/b/old"), Instant.now().minus(Duration.ofDays(8)));
    a.put("/b/young", "young");
    a.awaitShipped();

    MiniSite c = site("c");
    b.mirrorTo(c, "--existing");
    b.awaitShipped();
    assertThat(c.versions("/b")).isEmpty();
    b.run("mirror resync start /b --target c --older-than 7d");
    b.awaitShipped();
    assertThat(c.versions("/b")).map(VersionStatus::getPath).containsExactly("/b/old");

    c.cluster.stopNamenode();
    b.run("mirror resync start /b --target c");
    until("it has failed", () -> b.status("c").getFailed() > 0);
    b.put("/b/own", "owed");
    b.run("mirror resync cancel /b --target c");
    assertThat(b.status("c").getPending()).isOne();
    assertThat(b.run("mirror resync status /b")).contains("is cancelled");

    MiniSite replacement = site("c2");
    assertThat(b.mirrorTo(replacement, "--target c")).contains("another bucket than before");
    assertThat(b.newest("/b/old").getTargetsList()).isEmpty();
    b.run("mirror resync start /b --target c");
    assertAlike(b, replacement);
  }

  @Test
  void versionsThatHaveLostTheirBlocksAreSentAgain() throws Exception {
    MiniSite a = site("a");
    MiniSite b = site("b");
    a.mirrorTo(b, "");
    a.put("/b/t/log", bytes(5000));
    a.append("/b/t/log", bytes(100));
    a.run("dfs -mv /b/t/log /b/t/moved");
    a.run("version hold /b/t/moved " + a.newest("/b/t/moved").getVersion().getId() + " on");
    a.put("/b/growing", bytes(700));
    a.put("/b/empty", "");
    a.awaitShipped();
    b.run("dfs -setrep 2 /b/t/moved");
    b.cluster.stopDatanode("dn1");
    b.cluster.addDatanode("/r1", Map.of());
    b.cluster.addDatanode("/r1", Map.of());
    b.run("node remove dn1 --force");
    b.cluster.awaitReport("all is lost", report -> report.getMissingBlocks() == 3);

    a.append("/b/growing", bytes(7));
    a.awaitShipped();
    assertThat(b.read(b.newest("/b/growing"))).hasSize(707);

    a.run("mirror set /b --workers 1");
    a.run("mirror resync start /b");
    assertAlike(a, b);
    assertThat(a.status("b").getResync().getShipped()).isEqualTo(4);
    b.cluster.awaitReport("the lost blocks are let go", report -> report.getMissingBlocks() == 0);
    assertThat(b.client().status(path("/b/t/moved")).getReplication()).isEqualTo(2);
    assertThat(b.operator.refusal("dfs -rm -r /b/t")).contains("legal hold");
  }

  @Test
  void aPurgeThatWasGivenUpIsUndoneFromTheSiteThatKeptTheVersion() throws Exception {
    MiniSite a = site("a");
    MiniSite b = site("b");
    MiniSite c = site("c");
    a.mirrorTo(b, "");
    b.mirrorTo(a, "--purges");
    b.mirrorTo(c, "--purges");
    String id = a.put("/b/f", "precious");
    a.awaitShipped();
    b.run("mirror pause /b --target a");
    b.run("version purge /b/f " + id);
    b.run("mirror wait /b --target c --timeout 60s");
    assertThat(b.newest("/b/f").getPendingPurge())
        .as("while one target has yet to confirm")
        .isTrue();

    b.run("mirror remove /b --target a");
    until("the purge is given up", () -> b.versions("/b").isEmpty());
    a.run("mirror resync start /b");

    assertAlike(a, b);
  }
}
