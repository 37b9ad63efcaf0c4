package io.ebbfs.testcluster;

import static io.ebbfs.proto.Blocked.Reason.NOT_ENOUGH_NODES;
import static io.ebbfs.proto.Blocked.Reason.NOT_ENOUGH_RACKS;
import static io.ebbfs.proto.Blocked.Reason.NO_READABLE_COPY;
import static io.ebbfs.proto.Blocked.Reason.NO_SPACE;
import static io.ebbfs.proto.Blocked.Reason.SAFE_MODE;
import static io.ebbfs.proto.Blocked.Reason.STRICT_POLICY;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.ControlDrainRequest.Action;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.ExplainedBlock;
import io.ebbfs.proto.ExplainedBlock.Candidate;
import io.ebbfs.proto.Explanation;
import io.ebbfs.proto.SafeModeRequest;
import io.ebbfs.proto.StartDrainRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class ExplainTest extends PlanningTest {
  @Test
  void whatWaitsForNothingGetsAPlainAnswer() throws IOException {
    start(3);
    files.small(10);
    cluster.awaitSettled();
    cluster.addDatanode("/r1", Map.of(Settings.DATANODE_NAME.key(), "2"));

    Explanation tree = explain("/small");

    assertThat(tree.getSummaryList())
        .containsExactly("/small has 10 blocks, and nothing needs to be done.");
    assertThat(tree.getBlocksList()).hasSize(3).allMatch(block -> block.getRemedy().isEmpty());
    assertThat(tree.getBlocksLeftOut()).isEqualTo(7);
    assertThat(explain("dn1").getSummary(0)).startsWith("dn1 is not draining; it holds 10 blocks");
    assertThat(explain("2").getSummary(0)).startsWith("2 is not draining");
    assertThat(explain("1")).isEqualTo(explain("blk_1"));
    ExplainedBlock block = explain("blk_2").getBlocks(0);
    assertThat(block.getPath()).isEqualTo("/small/1");
    assertThat(block.getBlock().getReplicasCount()).isEqualTo(3);
    assertThat(takers(block)).containsExactly("2");
    assertFails(() -> explain("/nowhere"), ErrorCode.NOT_FOUND, "/nowhere");
    assertFails(() -> explain("blk_999"), ErrorCode.NOT_FOUND, "blk_999 belongs to no file");
    assertFails(() -> explain("dn9"), ErrorCode.NOT_FOUND, "dn9");
    assertFails(() -> explain(" "), ErrorCode.INVALID_ARGUMENT, "Name a datanode");
  }

  @Test
  void eachNodeHasItsOneReasonAndInALargeClusterTheyAreGrouped() throws IOException {
    start(3);
    files.write("/a", 1000, CreateOptions.DEFAULT);
    cluster.awaitSettled();
    for (int i = 0; i < 4; i++) {
      addToPool("default");
    }
    Map<String, String> pending =
        Map.of(Settings.POOL.key(), "new", Settings.POOL_PENDING.key(), "true");
    cluster.addDatanode("/r1", pending);
    begin(drain("dn4").setMode(StartDrainRequest.Mode.READ_ONLY));
    cluster.admin().startMaintenance(List.of("dn5"), Duration.ofHours(1));
    begin(drain("dn6"));
    awaitDecommissioned("dn6");
    cluster.stopDatanode("dn7");
    begin(drain("dn1").setForce(true));

    ExplainedBlock block = awaitBlockedBlock("dn1", NOT_ENOUGH_NODES);

    assertThat(reasons(block))
        .isEqualTo(
            Map.of(
                "dn1", "leaving",
                "dn2", "has a copy already",
                "dn3", "has a copy already",
                "dn4", "read-only",
                "dn5", "in maintenance",
                "dn6", "decommissioned",
                "dn7", "stale",
                "dn8", "in a pool that is pending"));
    assertThat(block.getState()).contains("3 datanodes in service, and has 2");
    assertThat(block.getRemedy()).contains("ebb pool activate new", "Down now: dn7");
    assertThat(explain("dn1").getSummaryList())
        .containsExactly(
            "dn1 is leaving; it waits for 1 block (1000 B).",
            "1 block: blocked (NOT_ENOUGH_NODES).");

    for (int i = 0; i < 5; i++) {
      cluster.addDatanode("/r1", pending);
    }
    assertThat(reasons(explain("/a").getBlocks(0)))
        .containsEntry("dn2, dn3", "has a copy already")
        .containsEntry("dn8, dn9, dn10, dn11, dn12 and 1 more", "in a pool that is pending");
  }

  @Test
  void aFullDiskIsToldFromOneOverTheLimitAndWaitingBlocksComeFirst() throws IOException {
    start(1);
    files.write("/d/a", 10, ONE_COPY).write("/d/b", 4 << 20, ONE_COPY);
    addWithCapacity("1m");
    addWithCapacity("4300k");
    begin(drain("dn1").setForce(true));
    awaitBlocked("dn1", NO_SPACE);

    Explanation tree = explain("/d");

    assertThat(tree.getBlocksList())
        .extracting(ExplainedBlock::getPath)
        .containsExactly("/d/b", "/d/a");
    assertThat(tree.getBlocks(0).getBlocked()).isEqualTo(NO_SPACE);
    assertThat(reasons(tree.getBlocks(0)).get("dn2")).contains("no disk has room");
    assertThat(reasons(tree.getBlocks(0)).get("dn3")).contains("past 90%");
  }

  @Test
  void aNodeOnTheWrongRackIsRuledOutOnlyWhileThePlannerRulesItOut() throws IOException {
    start(4);
    cluster.addDatanode("/r2", Map.of());
    files.write("/a", 1000, CreateOptions.DEFAULT);
    cluster.awaitSettled();
    cluster.addDatanode("/r2", Map.of());
    cluster.admin().safeMode(SafeModeRequest.Action.ENTER);
    begin(drain("dn5"));

    assertThat(takers(awaitBlockedBlock("dn5", SAFE_MODE))).containsExactly("dn6");
    cluster.stopDatanode("dn6");
    assertThat(takers(explain("dn5").getBlocks(0))).as("better than a copy too few").hasSize(2);
    cluster.admin().safeMode(SafeModeRequest.Action.LEAVE);

    ExplainedBlock block =
        awaitBlock(
            "dn5",
            each -> each.getBlocked() == NOT_ENOUGH_RACKS && each.getState().contains("second"));
    assertThat(takers(block)).isEmpty();
    assertThat(reasons(block).values()).filteredOn(why -> why.contains("rack")).hasSize(1);
  }

  @Test
  void aStrictPolicyComesWithItsCommandAndALostCopyWithItsNode() throws IOException {
    start(1);
    addToPool("old");
    setPolicy("/strict", "old", true);
    files.write("/strict/a", 1000, ONE_COPY);
    begin(drain("dn2").setForce(true));

    ExplainedBlock strict = awaitBlockedBlock("pool:old", STRICT_POLICY);
    cluster.stopDatanode("dn2");
    ExplainedBlock unreadable = awaitBlockedBlock("/strict/a", NO_READABLE_COPY);

    assertThat(reasons(strict).get("dn1")).contains("strict policy");
    assertThat(strict.getRemedy()).endsWith("ebb policy set /strict --pools old=100");
    assertThat(unreadable.getRemedy()).contains("Down now: dn2");
  }

  @Test
  void aLimitAndAPauseNameTheCommandThatLiftsThem() throws IOException {
    start(1);
    files.write("/a", 3 << 20, ONE_COPY.withBlockSize(1 << 20));
    addToPool("default");
    begin(drain("dn1").setLimit(10 << 10));

    ExplainedBlock held = awaitBlock("dn1", block -> block.getState().contains("held by a limit"));
    ExplainedBlock moving = awaitBlock("dn1", block -> block.getState().contains("in flight"));
    cluster.admin().controlDrain(Action.PAUSE, List.of("dn1"));
    ExplainedBlock paused = awaitBlock("/a", block -> block.getState().contains("paused"));

    assertThat(held.getRemedy()).contains("'ebb drain limit off dn1'");
    assertThat(takers(held)).containsExactly("dn2");
    assertThat(moving.getState()).contains("from dn1 to dn2");
    assertThat(reasons(moving).get("dn2")).contains("on its way");
    assertThat(paused.getRemedy()).contains("'ebb drain resume dn1'");
  }

  @Test
  void anOpenBlockIsSaidToBeOpen() throws IOException {
    start(1);
    try (EbbOutputStream out = cluster.client().create(EbbPath.of("/open"), ONE_COPY)) {
      out.write(new byte[100]);
      out.hsync();

      assertThat(explain("/open").getBlocks(0).getState()).isEqualTo("It is being written.");
    }
  }

  private Explanation explain(String subject) throws IOException {
    return cluster.admin().explain(subject);
  }

  private ExplainedBlock awaitBlockedBlock(String subject, Blocked.Reason reason) {
    return awaitBlock(subject, block -> block.hasBlocked() && block.getBlocked() == reason);
  }

  private ExplainedBlock awaitBlock(String subject, Predicate<ExplainedBlock> wanted) {
    return await()
        .atMost(Duration.ofSeconds(60))
        .pollInterval(Duration.ofMillis(10))
        .until(() -> explain(subject).getBlocksList(), blocks -> blocks.stream().anyMatch(wanted))
        .stream()
        .filter(wanted)
        .findFirst()
        .orElseThrow();
  }

  private static Map<String, String> reasons(ExplainedBlock block) {
    return block.getCandidatesList().stream().collect(toMap(Candidate::getNode, Candidate::getWhy));
  }

  private static List<String> takers(ExplainedBlock block) {
    return block.getCandidatesList().stream()
        .filter(Candidate::getCouldTake)
        .map(Candidate::getNode)
        .toList();
  }
}
