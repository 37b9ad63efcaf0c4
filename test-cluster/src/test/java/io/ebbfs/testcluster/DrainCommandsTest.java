package io.ebbfs.testcluster;

import static io.ebbfs.proto.AdminState.READ_ONLY;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.proto.ControlDrainRequest.Action;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.DrainStatus.Origin;
import io.ebbfs.proto.DrainsResponse;
import io.ebbfs.proto.Event.Kind;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.PastDrain;
import io.ebbfs.proto.PastDrain.Ending;
import io.ebbfs.proto.StartDrainRequest;
import io.ebbfs.proto.StartDrainRequest.Mode;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DrainCommandsTest extends ClusterTest {
  private static final long CRAWL = 64 << 10;

  private Outcome drain(StartDrainRequest.Builder request, String... targets) throws IOException {
    return cluster.admin().startDrain(request.addAllTargets(List.of(targets)).build());
  }

  private static StartDrainRequest.Builder evacuate() {
    return StartDrainRequest.newBuilder();
  }

  private void control(Action action, String target) throws IOException {
    cluster.admin().controlDrain(action, List.of(target));
  }

  @Test
  void aPausedDrainKeepsItsProgressAcrossARestartAndCompletesOnce() throws IOException {
    start(4);
    files.small(60);
    cluster.awaitSettled();
    assertThat(drain(evacuate().setLimit(CRAWL).setVerify(true), "dn2").getChanges(0))
        .contains("dn2: decommissioning", "onto 3 datanodes");
    DrainStatus moving =
        awaitDrain("dn2", drain -> drain.getBytesMoved() > 0 && drain.hasEtaSeconds());
    assertThat(moving.getBytesPerSecond()).isBetween(1L, CRAWL);

    control(Action.PAUSE, "dn2");
    assertThat(drainOf("dn2"))
        .matches(drain -> !drain.hasEtaSeconds() && drain.getBytesPerSecond() == 0);
    restartNamenode();
    DrainStatus paused = awaitDrain("dn2", drain -> drain.getBlockedCount() == 0);
    assertThat(paused.getPaused()).isTrue();
    assertThat(paused.getLimit()).isEqualTo(CRAWL);
    assertThat(paused.getStartedBy()).isEqualTo(Origin.COMMAND);
    assertThat(paused.getBytesMoved()).isGreaterThanOrEqualTo(moving.getBytesMoved());

    cluster.admin().setLimit(0, List.of("dn2"));
    control(Action.RESUME, "dn2");
    DrainStatus done = awaitDecommissioned("dn2");
    restartNamenode();

    assertThat(drainOf("dn2")).isEqualTo(done);
    assertThat(gauge("drains.completed")).isOne();
    assertThat(cluster.admin().drainHistory(List.of()).getDrainsList())
        .singleElement()
        .matches(past -> past.getEnding() == Ending.FINISHED)
        .matches(past -> past.getBytesMoved() == done.getBytesMoved());
    files.assertCopies(3);
  }

  @Test
  void aReadOnlyNodeGetsNothingNewAndCanBeRaisedAndCancelled() throws IOException {
    start(4);
    files.small(30);
    cluster.awaitSettled();
    long held = cluster.reportOf("dn1").getBlocks();

    drain(evacuate().setMode(Mode.READ_ONLY), "dn1");
    files.small(20);
    cluster.awaitSettled();
    assertThat(drainOf("dn1").getState()).isEqualTo(READ_ONLY);
    assertThat(cluster.reportOf("dn1").getBlocks()).isEqualTo(held);
    assertThat(gauge("copies.done")).isZero();

    cluster.admin().setLimit(CRAWL, List.of());
    drain(evacuate(), "dn1");
    long moved = awaitDrain("dn1", drain -> drain.getBytesMoved() > 0).getBytesMoved();
    control(Action.CANCEL, "dn1");
    cluster.awaitSettled();

    files.assertCopies(3);
    DrainsResponse status = cluster.admin().drains(List.of("dn1"));
    assertThat(status.getNotDrainingList()).containsExactly("dn1");
    assertThat(status.getClusterLimit()).isEqualTo(CRAWL);
    PastDrain past = cluster.admin().drainHistory(List.of("dn1")).getDrains(0);
    assertThat(past.getEnding()).isEqualTo(Ending.CANCELLED);
    assertThat(past.getBytesMoved()).isGreaterThanOrEqualTo(moved);
  }

  @Test
  void ofTwoRequestsAtOnceThatCannotBothFinishOneIsRefusedOnTheRecord() throws IOException {
    start(4);
    files.small(30);
    cluster.awaitSettled();

    List<String> refusals =
        Stream.of("dn1", "dn2").parallel().flatMap(node -> refusalOf(node).stream()).toList();

    assertThat(refusals)
        .singleElement()
        .asString()
        .contains("only 2 datanodes", "/small/", "--force");
    assertThat(cluster.admin().eventsAfter(0).getEventsList())
        .filteredOn(event -> event.getKind() == Kind.REFUSED)
        .singleElement()
        .matches(event -> event.getWho().endsWith("@127.0.0.1"))
        .matches(event -> event.getWhat().endsWith(refusals.get(0)));
  }

  private Optional<String> refusalOf(String node) {
    try {
      drain(evacuate(), node);
      return Optional.empty();
    } catch (IOException refusal) {
      return Optional.of(refusal.getMessage());
    }
  }
}
