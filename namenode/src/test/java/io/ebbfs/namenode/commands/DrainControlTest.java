package io.ebbfs.namenode.commands;

import static io.ebbfs.proto.AdminState.DECOMMISSION_INPROGRESS;
import static io.ebbfs.proto.AdminState.ENTERING_MAINTENANCE;
import static io.ebbfs.proto.AdminState.NORMAL;
import static io.ebbfs.proto.AdminState.READ_ONLY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.proto.ControlDrainRequest.Action;
import io.ebbfs.proto.Event;
import io.ebbfs.proto.Event.Kind;
import io.ebbfs.proto.LimitRequest;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.PastDrain;
import io.ebbfs.proto.PastDrain.Ending;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class DrainControlTest extends DecisionFixture {
  @Test
  void aRefreshUndoesNeitherAPauseNorWhatACommandStarted() throws IOException {
    join(6, "");
    refresh("[]", "dn1");
    control(Action.PAUSE, "dn1");
    start(drain("dn2"));
    readOnly("dn3");
    maintain(1000, "dn4");

    refresh("[]", "dn1 dn2");
    refresh("[]", "dn1");

    assertThat(row("id1").getDrain().getPaused()).isTrue();
    assertThat(List.of(state("id2"), state("id3"), state("id4")))
        .containsExactly(DECOMMISSION_INPROGRESS, READ_ONLY, ENTERING_MAINTENANCE);

    refresh("[]", "dn3 dn4");
    assertThat(List.of(state("id1"), state("id3"), state("id4")))
        .containsExactly(NORMAL, DECOMMISSION_INPROGRESS, DECOMMISSION_INPROGRESS);
    assertThat(history()).extracting(PastDrain::getEnding).containsExactly(Ending.CANCELLED);
  }

  @Test
  void cancelNamesTheLineThatKeepsANodeOut() throws IOException {
    join(4, "");
    start(drain("dn3"));
    refresh("[{'hostName': 'dn2', 'adminState': 'IN_MAINTENANCE'}]", "# old\ndn1");

    assertThatThrownBy(() -> control(Action.CANCEL, "dn1", "dn2", "dn3"))
        .hasMessageContainingAll("dn1, dn2 are listed", "exclude, line 2", "hosts.json, line 1");
    assertThat(state("id3")).isEqualTo(DECOMMISSION_INPROGRESS);
  }

  @Test
  void aDecommissionedNodeComesBackOnlyWhileItRuns() throws IOException {
    join(4, "");
    start(drain("dn1"));
    prove("id1");

    set("id1", Liveness.STALE, 0);
    assertThatThrownBy(() -> control(Action.CANCEL, "dn1")).hasMessageContaining("not running");
    set("id1", Liveness.LIVE, 0);
    control(Action.CANCEL, "dn1");

    assertThat(state("id1")).isEqualTo(NORMAL);
    assertThat(history()).extracting(PastDrain::getEnding).containsExactly(Ending.FINISHED);
    assertThat(control(Action.CANCEL, "dn1").getChangesList()).isEmpty();
  }

  @Test
  void aDrainCompletesOnceAndNotWhileItIsPaused() throws IOException {
    join(4, "");
    start(drain("dn1"));
    control(Action.PAUSE, "dn1");
    assertThat(prove("id1")).isEmpty();
    control(Action.RESUME, "dn1");

    assertThat(prove("id1")).isPresent();
    assertThat(prove("id1")).isEmpty();

    assertThat(completions()).isOne();
    assertThat(history("dn1"))
        .singleElement()
        .matches(past -> past.getHeldBack() && past.getBytesMoved() == 7);
    assertThat(history("dn2")).isEmpty();
    assertThat(events())
        .extracting(Event::getKind)
        .containsExactly(
            Kind.DRAIN_STARTED, Kind.DRAIN_PAUSED, Kind.DRAIN_RESUMED, Kind.DRAIN_COMPLETED);
  }

  @Test
  void pausingARackPassesOverItsOtherNodesButNeedsOneDrain() throws IOException {
    join(4, "");
    assertThatThrownBy(() -> control(Action.PAUSE, "dn1"))
        .hasMessageContaining("not being evacuated");
    start(drain("dn1"));

    Outcome outcome = control(Action.PAUSE, "rack:/default-rack");

    assertThat(outcome.getChangesList()).hasSize(1);
    assertThat(outcome.getWarningsList()).hasSize(3);
  }

  @Test
  void aLimitOnSomeDrainsMakesThemARequestOfTheirOwn() throws IOException {
    join(5, "");
    start(drain("dn1", "dn2", "dn3").setLimit(MIB));
    LimitRequest limit = LimitRequest.newBuilder().setLimit(MIB).addTargets("dn{1...2}").build();

    edit(tx -> DrainLimits.decide(tx, limit, WHO));

    assertThat(row("id1").getDrain().getRequest())
        .isEqualTo(row("id2").getDrain().getRequest())
        .isNotEqualTo(row("id3").getDrain().getRequest());
    assertThat(edit(tx -> DrainLimits.decide(tx, limit, WHO)).getChangesList()).isEmpty();
  }
}
