package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MILLISECOND;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.proto.WriteBlockRequest.Durability;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A long edit would cost the active its lease, and a long turn would fail its health check. */
class BulkWorkTest extends Story {
  private static final int NODES = 40;
  private static final int BLOCKS = 12_000;
  private static final int SLICE = 32;
  private static final long SMALL = 64 << 10;

  @Test
  void excludingAndRecommissioningHalfOfTheClusterIsDoneInSmallSteps() {
    sim =
        cluster(NODES)
            .racks(4)
            .pair(true)
            .setup(new Setup(SLICE, SLICE, MILLISECOND, MILLISECOND))
            .start();
    for (int i = 0; i < NODES; i++) {
      sim.create("/f" + i, 3, SMALL).write(SMALL * BLOCKS / NODES, Durability.CLOSE);
    }
    sim.await(
        "all is written",
        ofMinutes(1),
        () -> sim.writers().stream().allMatch(w -> w.state() == SimWriter.State.CLOSED));
    sim.settle();
    String[] half =
        IntStream.rangeClosed(1, NODES / 2).mapToObj(i -> "dn" + i).toArray(String[]::new);
    int editsBefore = sim.world.commits.all().size();
    sim.world.history.mostBlocksInATurn = 0;

    sim.drain(half);
    sim.await("the drains are under way", ofMinutes(1), () -> sim.copies().size() > BLOCKS / 2);
    sim.cancel(half);
    sim.converge(ofMinutes(1));

    assertThat(sim.namenodes.failovers()).isZero();
    assertThat(sim.world.commits.all().stream().skip(editsBefore))
        .allSatisfy(edit -> assertThat(edit.changes()).hasSizeLessThan(5 * NODES));
    // A batch of trims is the largest step, at 1,024 blocks.
    assertThat(sim.world.history.mostBlocksInATurn).isBetween((long) SLICE, 2048L);
  }
}
