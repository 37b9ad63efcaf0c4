package io.ebbfs.namenode.commands;

import static io.ebbfs.proto.AdminState.READ_ONLY;
import static io.ebbfs.proto.AdminState.REMOVED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.replication.Finding;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.PastDrain;
import io.ebbfs.proto.PastDrain.Ending;
import io.ebbfs.proto.RemoveNodesRequest;
import io.ebbfs.proto.Verdict.Answer;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class NodeRemovalTest extends DecisionFixture {
  private Finding finding(Answer answer, long lost) throws EbbException {
    Finding.Blocks blocks = new Finding.Blocks(lost, List.of());
    return edit(
        tx ->
            new Finding(
                answer,
                List.of(),
                blocks,
                blocks,
                true,
                tx.get(Counter.TXID),
                tx.get(Counter.LAST_BLOCK_ID)));
  }

  private Optional<Outcome> remove(String id, Finding finding, boolean force) throws EbbException {
    return edit(
        tx ->
            NodeRemoval.decide(
                tx, census(), List.of(new NodeId(id)), finding, List.of(), force, WHO));
  }

  private List<String> idsOf(String target, boolean force) throws EbbException {
    RemoveNodesRequest request =
        RemoveNodesRequest.newBuilder().addTargets(target).setForce(force).build();
    return edit(tx -> NodeRemoval.targetsOf(request, NodeRows.all(tx))).stream()
        .map(row -> row.getAddress().getId())
        .toList();
  }

  @Test
  void ofTwoRemovalsThatWereJudgedAtOnceTheSecondIsJudgedAgain() throws IOException {
    join(4, "");
    readOnly("dn1", "dn2");
    Finding safe = finding(Answer.YES, 0);

    assertThat(remove("id1", safe, false)).isPresent();
    assertThat(remove("id2", safe, false)).isEmpty();

    assertThat(List.of(state("id1"), state("id2"))).containsExactly(REMOVED, READ_ONLY);
  }

  @Test
  void aNodeThatMayHaveTakenABlockSinceItWasJudgedIsJudgedAgain() throws IOException {
    join(3, "");
    readOnly("dn2");
    set("id3", Liveness.STALE, 0);

    assertThat(forceAcrossAWrite("id1")).isEmpty();
    assertThat(forceAcrossAWrite("id2")).isPresent();
    assertThat(forceAcrossAWrite("id3")).isPresent();
    assertThat(remove("id1", finding(Answer.NO, 0), true)).isPresent();
  }

  private Optional<Outcome> forceAcrossAWrite(String id) throws EbbException {
    Finding nothingLost = finding(Answer.NO, 0);
    edit(tx -> tx.next(Counter.LAST_BLOCK_ID));
    return remove(id, nothingLost, true);
  }

  @Test
  void anythingShortOfAYesRefusesAndSoDoesAnUnfinishedVerify() throws IOException {
    join(4, "");
    start(drain("dn1").setVerify(true));

    assertThatThrownBy(() -> remove("id2", finding(Answer.CANNOT_TELL, 0), false))
        .hasMessageContaining("not proven safe");
    assertThatThrownBy(() -> remove("id1", finding(Answer.YES, 0), false))
        .hasMessageContaining("verify");
  }

  @Test
  void aProvenRemovalFinishesADrainAndAForcedOneGivesItUp() throws IOException {
    join(4, "");
    start(drain("dn1", "dn2"));

    remove("id1", finding(Answer.YES, 0), false);
    remove("id2", finding(Answer.YES, 0), true);

    assertThat(history())
        .extracting(PastDrain::getEnding)
        .containsExactly(Ending.GIVEN_UP, Ending.FINISHED);
    assertThat(completions()).isOne();
  }

  @Test
  void aRemovedNodeIsInNoGroupOrFileAndYieldsItsName() throws IOException {
    join(2, "");
    remove("id1", finding(Answer.YES, 0), true);

    refresh("[]", "dn1");
    assertThat(state("id1")).isEqualTo(REMOVED);
    assertThat(idsOf("pool:default", false)).containsExactly("id2");
    assertThat(idsOf("127.0.0.1", false)).containsExactly("id2");
    assertThat(idsOf("dn1", false)).containsExactly("id1");
    assertThatThrownBy(() -> register(registration("id1", 1, "")))
        .hasMessageContainingAll("was removed", "drain start --force id1");

    register(registration("blank", 1, ""));
    assertThat(idsOf("dn1", true)).containsExactly("blank");
    assertThat(idsOf("id1", false)).containsExactly("id1");
  }

  @Test
  void forceTakesNoNameThatALostNodeSharesWithItsSuccessor() throws IOException {
    join(2, "");
    register(registration("blank", 1, ""));

    assertThatThrownBy(() -> idsOf("dn1", true)).hasMessageContainingAll("blank is the new", "id1");
    assertThat(idsOf("id1", true)).containsExactly("id1");
    assertThat(idsOf("blank", true)).containsExactly("blank");
  }

  @Test
  void forceDoesNotHitTheSuccessorOfANodeWhoseDrainHasJustFinished() throws IOException {
    join(4, "");
    start(drain("dn1"));
    register(registration("blank", 1, ""));
    prove("id1");

    assertThat(completions()).isOne();
    assertThatThrownBy(() -> idsOf("dn1", true)).hasMessageContaining("blank is the new");
  }
}
