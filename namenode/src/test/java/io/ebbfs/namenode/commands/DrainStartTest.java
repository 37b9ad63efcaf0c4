package io.ebbfs.namenode.commands;

import static io.ebbfs.proto.AdminState.DECOMMISSION_INPROGRESS;
import static io.ebbfs.proto.AdminState.NORMAL;
import static io.ebbfs.proto.AdminState.READ_ONLY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.namenode.blocks.Terms;
import io.ebbfs.namenode.decommission.DrainArithmetic.Shortfall;
import io.ebbfs.namenode.decommission.RelaxCommand;
import io.ebbfs.namenode.namespace.Policies;
import io.ebbfs.proto.ControlDrainRequest.Action;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.Policy;
import io.ebbfs.proto.rows.DrainRow;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DrainStartTest extends DecisionFixture {
  @Test
  void theSecondOfTwoRequestsIsJudgedWithTheFirstOnTheSameCensus() throws IOException {
    join(4, "");
    store(10, THREE_COPIES, "id1", "id2", "id3");

    refresh("[]", "dn1");

    assertThat(start(drain("dn2")).shortfall().orElseThrow().arithmetic())
        .contains("only 2 datanodes would remain (4 in service, less 2 leaving)");
    assertThat(state("id2")).isEqualTo(NORMAL);
  }

  @Test
  void aForcedDrainRefusesNothingLaterAndAStaleNodeIsNeverRefused() throws IOException {
    join(5, "");
    store(10, THREE_COPIES, "id1", "id2", "id3");
    set("id3", Liveness.STALE, 0);

    assertThat(start(drain("dn1", "dn2", "dn4").setForce(true)).outcome().getWarningsList())
        .anyMatch(warning -> warning.startsWith("The drain will wait"));
    assertThat(start(drain("dn5")).shortfall()).isEmpty();
    assertThat(start(drain("dn3")).shortfall()).isEmpty();
  }

  @Test
  void aReadOnlyNodeKeepsOnlyBlocksOfWhichItHasAll() throws IOException {
    join(4, "");
    store(10, THREE_COPIES, "id1", "id2", "id3");
    readOnly("dn3");
    assertThat(start(drain("dn1")).shortfall()).isEmpty();
    control(Action.CANCEL, "dn1");

    store(1, THREE_COPIES, "id1", "id2", "id4");
    Shortfall lack = start(drain("dn1")).shortfall().orElseThrow();

    assertThat(lack.arithmetic()).endsWith("no copies go to dn3 (read-only)");
    assertThat(lack.remedy()).startsWith("Make dn3 writable");
  }

  @Test
  void aPendingPoolTakesNoCopiesAndTheRemedyIsToActivateIt() throws IOException {
    join(3, "old");
    register(registration("id4", 4, "new").setPoolPending(true));
    register(registration("id5", 5, "new"));
    store(10, THREE_COPIES, "id1", "id2", "id3");

    Shortfall lack = start(drain("dn1")).shortfall().orElseThrow();

    assertThat(lack.arithmetic()).endsWith("dn4, dn5 (in a pending pool)");
    assertThat(lack.remedy()).startsWith("Run 'ebb pool activate new'");
  }

  private Terms strictlyIn(String pool, String directory) throws EbbException {
    Policy.Builder policy = Policy.newBuilder().setStrict(true);
    policy.addSharesBuilder().setPool(pool).setWeight(100);
    return edit(
        tx -> {
          Policies.set(tx, EbbPath.of(directory), policy.build());
          return new Terms(3, Policies.all(tx).get(0).id());
        });
  }

  @Test
  void aStrictPolicyIsJudgedWithinItsPools() throws IOException {
    join(4, "ssd");
    join(4, "hdd");
    store(100, strictlyIn("ssd", "/"), "id1", "id2", "id3");
    set("id4", Liveness.LIVE, 30 * MIB);

    Shortfall nodes = start(drain("dn1", "dn2")).shortfall().orElseThrow();
    Shortfall bytes = start(drain("dn1")).shortfall().orElseThrow();

    assertThat(nodes.arithmetic()).contains("3 datanodes within pool ssd", "only 2 datanodes");
    assertThat(bytes.arithmetic())
        .contains("100.0 MiB must move within pool ssd", "only 30.0 MiB", "max-disk-fill");
    assertThat(List.of(nodes.remedy(), bytes.remedy()))
        .allMatch(remedy -> remedy.contains("ebb policy set / --pools ssd=100"));
    assertThat(start(drain("pool:hdd").setForce(true)).outcome().getWarningsList())
        .noneMatch(warning -> warning.contains("strict"));
  }

  @Test
  void theCommandThatRelaxesAPolicyKeepsAnyPathOneWord() {
    Policy.Builder policy = Policy.newBuilder();
    policy.addSharesBuilder().setPool("a").setWeight(70);
    policy.addSharesBuilder().setPool("b").setWeight(30);

    assertThat(RelaxCommand.of(new Policies.Placed(1, "/Ann's $HOME", policy.build())))
        .isEqualTo("ebb policy set '/Ann'\\''s $HOME' --pools a=70,b=30");
  }

  @Test
  void readOnlyIsNeverRefusedForCapacityButSaysWhichWritesWillFail() throws IOException {
    join(3, "ssd");
    store(10, strictlyIn("ssd", "/"), "id1", "id2", "id3");

    assertThat(readOnly("dn1", "dn2").getWarningsList())
        .satisfiesExactly(
            all -> assertThat(all).startsWith("New writes will fail"),
            strict -> assertThat(strict).startsWith("Writes under / will be refused"));
    assertThat(state("id2")).isEqualTo(READ_ONLY);
  }

  @Test
  void oneUnfitTargetRefusesAll() throws IOException {
    join(4, "");
    start(drain("dn2"));

    assertThatThrownBy(() -> readOnly("dn1", "dn2")).hasMessageContaining("dn2 is leaving");
    assertThatThrownBy(() -> maintain(1000, "dn1", "dn2")).hasMessageContaining("dn2 is leaving");
    assertThatThrownBy(() -> start(drain("dn1", "dn9"))).hasMessageContaining("dn9");
    assertThatThrownBy(() -> start(drain())).hasMessageContaining("No target");
    assertThatThrownBy(() -> start(drain("dn1").setLimit(-1))).hasMessageContaining("negative");

    assertThat(state("id1")).isEqualTo(NORMAL);
  }

  @Test
  void startingAgainAppliesOnlyAGivenLimitOrVerify() throws IOException {
    join(4, "");
    start(drain("dn1", "dn2").setLimit(MIB));
    control(Action.PAUSE, "dn1");
    DrainRow before = row("id1").getDrain();
    assertThat(row("id2").getDrain().getRequest()).isEqualTo(before.getRequest());
    nowMillis++;

    assertThat(start(drain("dn1", "dn2").setLimit(MIB)).outcome().getChangesList()).isEmpty();
    assertThat(start(drain("dn1")).outcome().getChangesList()).isEmpty();
    start(drain("dn1", "dn3").setLimit(2 * MIB).setVerify(true));

    long request = row("id3").getDrain().getRequest();
    assertThat(request).isNotEqualTo(before.getRequest());
    assertThat(row("id1").getDrain())
        .isEqualTo(
            before.toBuilder().setRequest(request).setLimit(2 * MIB).setVerify(true).build());
    assertThat(row("id2").getDrain().getLimit()).isEqualTo(MIB);
  }

  @Test
  void aNameStartsNothingOnTheNodeThatItsBearerReplaced() throws IOException {
    join(4, "");
    register(registration("blank", 2, ""));

    start(drain("dn2"));
    maintain(1000, "dn1");
    assertThat(state("blank")).isEqualTo(DECOMMISSION_INPROGRESS);
    assertThat(state("id2")).isEqualTo(NORMAL);

    start(drain("id2"));
    control(Action.PAUSE, "dn2");
    assertThat(row("id2").getDrain().getPaused()).isTrue();
  }

  @Test
  void aRequestForVeryManyNodesLeavesTheOtherEventsInTheLog() throws IOException {
    join(1, "");
    join(300, "old");
    readOnly("dn1");

    assertThat(start(drain("pool:old")).outcome().getChangesList()).hasSize(300);

    assertThat(events()).hasSize(1 + 6).allMatch(event -> event.getWho().equals(WHO));
    assertThat(events().stream().flatMap(event -> Stream.of(event.getTarget().split(" "))))
        .hasSize(301)
        .doesNotHaveDuplicates();
  }
}
