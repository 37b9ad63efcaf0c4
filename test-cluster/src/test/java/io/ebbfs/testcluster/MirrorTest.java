package io.ebbfs.testcluster;

import static io.ebbfs.testcluster.MiniPair.until;
import static io.ebbfs.testcluster.MiniSite.bytes;
import static io.ebbfs.testcluster.MiniSite.path;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.metrics.Readings;
import io.ebbfs.mirror.MirrorWorker;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.MirrorStatus;
import io.ebbfs.proto.VersionStatus;
import io.ebbfs.proto.VersionStatus.State;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** One site ships to another. */
class MirrorTest extends SitesTest {
  private MiniSite a;
  private MiniSite b;

  @BeforeEach
  void start() throws IOException {
    a = site("a");
    b = site("b");
  }

  @Test
  void everyKindOfChangeArrivesAndSharedBytesTravelOnce() throws Exception {
    a.mirrorTo(b, "");
    a.run("mirror pause /b");
    String first = a.put("/b/t/f", bytes(100_000));
    a.append("/b/t/f", bytes(1000));
    a.client().truncate(path("/b/t/f"), 500);
    a.run("version restore /b/t/f " + first);
    a.put("/b/t/empty", "");
    a.run("dfs -mkdir /b/t/hollow");
    a.run("dfs -chmod 700 /b/t");
    a.run("dfs -mv /b/t /b/table");
    a.run("dfs -chown ann /b/table/f");
    a.run("version tag /b/t/f " + first + " stage=raw");
    assertThat(a.versions("/b")).allMatch(version -> version.getState() == State.PENDING);
    assertThat(a.operator.refusal("mirror wait /b --timeout 100ms"))
        .contains("paused", "ebb mirror resume");
    assertThat(b.versions("/b")).isEmpty();

    a.run("mirror resume /b");
    assertAlike(a, b);
    assertThat(b.has("/b/t")).isFalse();
    assertThat(a.status("b").getShippedBytes()).isEqualTo(101_000);
    assertThat(a.versions("/b")).allMatch(version -> version.getState() == State.COMPLETED);
    assertThat(b.versions("/b")).allMatch(version -> version.getState() == State.REPLICA);

    a.run("version hold /b/t/f " + first + " on");
    a.run("version retain /b/t/f " + first + " --until 2999-01-01");
    assertAlike(a, b);
    assertThat(b.operator.refusal("version purge /b/t/f " + first)).contains("legal hold");
  }

  @Test
  void theJsonIsTheSameAtBothSitesButForTheStatus() throws Exception {
    a.put("/b/old", "unshipped");
    a.mirrorTo(b, "");
    a.put("/b/f", "hello");
    a.client().truncate(path("/b/f"), 2);
    a.awaitShipped();

    JsonNode here = Rest.parse(a.run("version list /b --json")).get("versions");
    JsonNode there = Rest.parse(b.run("version list /b --json")).get("versions");
    assertThat(here.at("/0/checksum").asText())
        .isEqualTo(
            Rest.parse(a.run("dfs -checksum /b/f --json")).at("/entries/0/checksum").asText());
    assertThat(here.findValuesAsText("status")).containsExactly("COMPLETED", "COMPLETED");
    assertThat(here.at("/0/targets").toString()).isEqualTo("{\"b\":\"COMPLETED\"}");
    assertThat(there.findValuesAsText("status")).containsExactly("REPLICA", "REPLICA");
    for (String field :
        List.of("path", "versionId", "deleteMarker", "length", "modified", "checksum")) {
      assertThat(there.findValuesAsText(field))
          .hasSize(2)
          .isEqualTo(here.findValuesAsText(field).subList(0, 2));
    }

    String old = here.at("/1/versionId").asText();
    assertThat(b.run("version get /b/f " + old.toUpperCase(Locale.ROOT) + " -")).isEqualTo("hello");
    b.run("version get /b/f " + old + " .");
    assertThat(b.operator.dir().resolve("f")).hasContent("hello");
    assertThat(b.operator.refusal("version get /b/f " + old + " f")).contains("use -f");
  }

  @Test
  void aRuleTakesOnlyItsPrefixAndMayLeaveDeletesOut() throws Exception {
    a.put("/b/logs/app/before", "old");
    a.put("/b/tmp/before", "old");
    a.mirrorTo(b, "--prefix logs/app/ --no-delete-markers --existing");
    a.put("/b/logs/app/after", "new");
    a.put("/b/logs/apple", "new");
    a.awaitShipped();
    a.run("dfs -rm -r /b/logs");
    a.awaitShipped();

    assertThat(b.versions("/b"))
        .map(VersionStatus::getPath)
        .containsExactly("/b/logs/app/after", "/b/logs/app/before");
    assertThat(b.has("/b/logs/app/after")).isTrue();
    assertThat(b.has("/b/tmp")).isFalse();
    assertThat(a.newest("/b/logs/app/after").getState()).isEqualTo(State.NOT_MIRRORED);
  }

  @Test
  void changingAVersionFromBeforeTheRuleShipsItOnlyWithExisting() throws Exception {
    String id = a.put("/b/deleted", "old");
    a.run("dfs -rm /b/deleted");
    a.mirrorTo(b, "");
    a.run("version tag /b/deleted " + id + " first=1");
    a.awaitShipped();
    assertThat(b.versions("/b")).isEmpty();

    a.run("mirror pause /b");
    a.run("version tag /b/deleted " + id + " second=2");
    assertThat(a.versions("/b")).allMatch(version -> version.getState() == State.NOT_MIRRORED);
    a.mirrorTo(b, "--existing");
    // So the walk comes to a version whose tags are still owed.
    b.cluster.stopNamenode();
    a.run("mirror resume /b");
    until("the walk is over", () -> a.status("b").getExisting().getExamined() == 2);
    b.cluster.startNamenode();
    assertAlike(a, b);
    assertThat(a.status("b").getExisting().getShipped()).isEqualTo(2);
  }

  @Test
  void theBacklogLeavesOutBytesThatTheTargetHasAndHasAnAge() throws Exception {
    a.mirrorTo(b, "");
    a.put("/b/moved", bytes(1000));
    a.put("/b/log", bytes(1000));
    a.awaitShipped();
    assertThat(a.status("b").getLagMillis()).isZero();
    a.run("mirror pause /b");

    a.cluster.skewClock(Duration.ofHours(-1));
    a.run("dfs -mv /b/moved /b/there");
    a.append("/b/log", bytes(7));

    assertThat(a.status("b").getPendingBytes()).isEqualTo(7);
    assertThat(Duration.ofMillis(a.status("b").getLagMillis()))
        .isBetween(Duration.ofHours(1), Duration.ofHours(2));
    assertThat(a.run("mirror list")).contains("/b", "paused");
  }

  @Test
  void aDrainHasWhatIsDueExpireAtOnce() throws Exception {
    a.put("/b/f", bytes(1000));
    a.put("/b/f", bytes(20));
    // The walk that this starts would next be due in ten minutes.
    a.run("bucket lifecycle /b --expire-noncurrent 30d");
    a.cluster.addDatanode("/r1", Map.of());
    a.cluster.skewClock(Duration.ofDays(31));

    a.run("drain start dn1");

    until("it has expired", () -> a.versions("/b").size() == 1);
  }

  @Test
  void aPurgeTravelsOnlyWhenAskedAndWaitsForEveryTarget() throws Exception {
    MiniSite c = site("c");
    a.mirrorTo(b, "--purges");
    a.mirrorTo(c, "");
    String kept = a.put("/b/f", "kept");
    String id = a.put("/b/f", "secret");
    a.awaitShipped();
    b.run("version hold /b/f " + id + " on");

    assertThat(a.run("version purge /b/f " + id)).contains("stays listed");
    until("the target has refused", () -> a.newest("/b/f").getState() == State.FAILED);
    assertThat(a.newest("/b/f").getPendingPurge()).isTrue();
    assertThat(a.operator.refusal("version get /b/f " + id + " -")).contains("has been purged");
    assertThat(a.run("dfs -cat /b/f")).isEqualTo("kept");
    assertThat(a.run("mirror status /b"))
        .contains("/b to b: failing", "/b/f: At the target", "legal hold", "/b to c: caught up");

    b.run("version hold /b/f " + id + " off");
    assertAlike(a, b);
    assertThat(a.versions("/b")).map(version -> version.getVersion().getId()).containsExactly(kept);
    assertThat(c.versions("/b")).hasSize(2);
  }

  @Test
  void aDeadTargetHoldsUpNeitherACloseNorAnotherTarget() throws Exception {
    MiniSite c = site("c");
    a.mirrorTo(b, "--sync");
    a.mirrorTo(c, "--sync");
    a.put("/b/first", bytes(300_000));
    assertThat(a.newest("/b/first").getState()).isEqualTo(State.COMPLETED);

    b.cluster.stopNamenode();
    a.put("/b/second", "two");
    a.put("/b/third", "three");
    VersionStatus third = a.newest("/b/third");
    assertThat(third.getState()).isEqualTo(State.FAILED);
    assertThat(third.getTargetsList())
        .map(VersionStatus.AtTarget::getState)
        .containsExactly(State.FAILED, State.COMPLETED);
    assertThat(a.run("mirror status /b --target b")).contains("2 changes", "Cannot reach");
    Readings readings = Readings.of(a.cluster.namenode().metrics());
    assertThat(readings.numbers().get("mirror.outage"))
        .containsEntry(Map.of("bucket", "/b", "target", "b"), 1.0);
    assertThat(readings.numbers().get("mirror.pending"))
        .containsEntry(Map.of("bucket", "/b", "target", "b"), 2.0);

    b.cluster.startNamenode();
    assertAlike(a, b, c);
  }

  @Test
  void aSynchronousCloseDoesNotWaitForAWorkerThatIsNotThere() throws Exception {
    a.mirrorTo(b, "--sync");
    a.stopWorker();
    a.put("/b/f", "text");
    assertThat(a.newest("/b/f").getTargets(0).getFailure()).contains("No mirror worker");

    a.startWorker();
    assertAlike(a, b);
  }

  @Test
  void nothingExpiresBeforeItIsShippedAndNoDrainCopiesWhatHas() throws Exception {
    a.mirrorTo(b, "");
    a.run("mirror pause /b");
    a.run("bucket create /other");
    for (String bucket : List.of("/b", "/other")) {
      a.put(bucket + "/f", bytes(1000));
      a.put(bucket + "/f", bytes(20));
      a.run("bucket lifecycle " + bucket + " --expire-noncurrent 1ms");
    }
    until("the other's has expired", () -> a.versions("/other").size() == 1);
    assertThat(a.versions("/b")).hasSize(2);

    List<String> before = a.state();
    a.cluster.addDatanode("/r1", Map.of());
    a.run("drain start dn1 --wait --timeout 60s");
    a.cluster.wipe("dn1");
    assertThat(a.state()).isEqualTo(before);
    assertThat(a.cluster.reportOf("dn2").getBlocks()).isEqualTo(3);

    a.run("mirror resume /b");
    until("it has expired too", () -> a.versions("/b").size() == 1);
    assertThat(b.state()).isEqualTo(before);
  }

  @Test
  void mirroredWritesObeyTheTargetsDrainsAndPolicies() throws Exception {
    b.cluster.addDatanode("/r1", Map.of(Settings.POOL.key(), "cold"));
    b.cluster.addDatanode("/r1", Map.of(Settings.POOL.key(), "cold"));
    b.run("policy set /b --pools cold --strict");
    b.run("drain start dn2 --mode readonly");
    a.mirrorTo(b, "");
    for (int i = 0; i < 10; i++) {
      a.put("/b/d/" + i, "text");
    }
    assertAlike(a, b);
    assertThat(b.cluster.reportOf("dn3").getBlocks()).isEqualTo(10);
  }

  @Test
  void aLimitAndTheCountsHoldAcrossWorkersAndChangeAtOnce() throws Exception {
    MirrorWorker second = a.startWorker();
    until("both have called", () -> a.cluster.admin().mirrors().status("", "").getWorkers() == 2);
    a.mirrorTo(b, "--limit 1k --workers 2");
    for (int i = 0; i < 6; i++) {
      a.put("/b/" + i, bytes(1_000_000 + i));
    }
    until("each has its part", () -> running(second) == 1 && a.status("b").getInFlight() == 2);
    a.run("mirror set /b --workers 4");
    until("each has a larger one", () -> running(second) == 2 && a.status("b").getInFlight() == 4);
    assertThat(a.status("b").getPending()).isEqualTo(6);

    a.stopWorker();
    a.run("mirror set /b --limit off");
    assertAlike(a, b);
  }

  @Test
  void largeFilesHaveWorkersOfTheirOwn() throws Exception {
    a.put("/b/large", bytes(1 << 20));
    for (int doublings = 0; doublings < 7; doublings++) {
      String id = a.newest("/b/large").getVersion().getId();
      a.run("dfs -mv /b/large /b/half");
      a.run("version restore /b/large " + id);
      a.client().concat(path("/b/large"), List.of(path("/b/half")));
    }
    a.mirrorTo(b, "--limit 100k --workers 1 --large-workers 1");
    String large = a.newest("/b/large").getVersion().getId();
    a.run("version restore /b/large " + large);
    a.run("version restore /b/large " + large);
    until("one is on its way", () -> a.status("b").getBytesPerSecond() > 0);
    a.put("/b/small", "text");

    until(
        "the small one has passed them", () -> a.newest("/b/small").getState() == State.COMPLETED);
    assertThat(a.status("b").getInFlight()).isOne();
    a.run("mirror set /b --large-workers 2");
    until("the other is on its way too", () -> a.status("b").getInFlight() == 2);
    assertThat(a.run("mirror remove /b")).contains("Removed");
    until(
        "the transfers are given up",
        () ->
            b.run("dfsadmin -listOpenFiles").lines().noneMatch(line -> line.contains("/b/large")));
  }

  @Test
  void aTargetThatCannotBeUsedIsRefusedWithTheCause() throws Exception {
    b.run("dfs -mkdir /plain");
    assertThat(a.operator.refusal(a.addCommand(b, "--target-bucket /plain")))
        .contains("Cannot mirror to b", "/plain: Is not a bucket");
    assertThat(a.operator.refusal(a.addCommand(a, ""))).contains("this bucket itself");
    assertThat(a.operator.refusal(a.addCommand(b, "--target-conf nowhere")))
        .contains("no ebb.properties");
    assertThat(a.operator.refusal(a.addCommand(b, "").replace("add /b", "add /none")))
        .contains("/none: Is not a bucket");
    assertThat(a.operator.refusal(a.addCommand(b, "--target a/b")))
        .contains("cannot name a target");
    assertThat(a.operator.refusal("mirror pause /b")).contains("Is not mirrored");
    a.mirrorTo(b, "");
    assertThat(a.operator.refusal(a.addCommand(b, "--target again")))
        .contains("already, as the target b");
    assertThat(a.operator.refusal("mirror pause /b --target c")).contains("it has b");

    b.cluster.stopNamenode();
    assertThat(a.operator.refusal(a.addCommand(b, "")))
        .contains("Cannot mirror to b", "Cannot reach");
  }

  private static double running(MirrorWorker worker) {
    return Readings.of(worker.metrics()).numbers().get("mirror.tasks.running").get(Map.of());
  }

  @Test
  void anAppendLeavesAReplicaTheSameFile() throws Exception {
    a.mirrorTo(b, "--sync");
    a.put("/b/log", "one");
    FileStatus before = b.client().status(path("/b/log"));
    a.append("/b/log", " two".getBytes(UTF_8));
    try (InputStream in = b.client().reopen(before)) {
      assertThat(in).hasContent("one two");
    }
  }

  @Test
  void anOutageEndsWithItsBacklogAndACloseWaitsForAsLongAsItTakes() throws Exception {
    a.mirrorTo(b, "--sync --limit 100k");
    b.cluster.stopNamenode();
    a.run("version purge /b/f " + a.put("/b/f", "text"));
    b.cluster.startNamenode();
    until("no late result is left", () -> a.status("b").getInFlight() == 0);

    a.put("/b/slow", bytes(150_000));
    assertThat(a.newest("/b/slow").getState()).isEqualTo(State.COMPLETED);
  }

  @Test
  void targetsThatAreSlowLeaveRoomForAnother() throws Exception {
    a.mirrorTo(b, "");
    for (String bucket : List.of("/x", "/y", "/z")) {
      a.run("bucket create " + bucket);
      b.run("bucket create " + bucket);
      a.run(
          a.addCommand(b, "--limit 1 --workers 128 --target-bucket " + bucket)
              .replace("add /b", "add " + bucket));
      InParallel.each(
          IntStream.range(0, 90).boxed().toList(),
          i ->
              a.client()
                  .write(
                      path(bucket + "/" + i),
                      CreateOptions.DEFAULT,
                      new ByteArrayInputStream(bytes(1000))));
    }
    until(
        "they have filled the worker",
        () ->
            a.cluster.admin().mirrors().status("", "").getMirrorsList().stream()
                    .mapToInt(MirrorStatus::getInFlight)
                    .sum()
                >= 256);
    a.put("/b/f", "text");
    assertAlike(a, b);
  }
}
