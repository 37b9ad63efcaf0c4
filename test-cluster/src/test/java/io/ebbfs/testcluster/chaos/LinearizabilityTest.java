package io.ebbfs.testcluster.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class LinearizabilityTest {
  private static NameOperation call(
      NameOperation.Kind kind, int argument, int answer, long began, long ended) {
    return new NameOperation(kind, 0, argument, answer, began, ended);
  }

  @Test
  void callsThatOverlapMayTakeEffectInEitherOrder() {
    NameOperation mkdir = call(NameOperation.Kind.MKDIR, 0700, NameOperation.DONE, 1, 10);
    NameOperation before = call(NameOperation.Kind.STAT, 0, NameOperation.REFUSED, 2, 3);
    NameOperation after = call(NameOperation.Kind.STAT, 0, 0700, 4, 5);
    NameOperation backAgain = call(NameOperation.Kind.STAT, 0, NameOperation.REFUSED, 6, 7);

    assertThat(Linearizability.firstInexplicable(List.of(mkdir, before, after))).isEmpty();
    assertThat(Linearizability.firstInexplicable(List.of(mkdir, before, after, backAgain)))
        .hasValue(backAgain);
  }

  @Test
  void aStaleReadIsFound() {
    NameOperation stale = call(NameOperation.Kind.STAT, 0, 0700, 5, 6);
    assertThat(
            Linearizability.firstInexplicable(
                List.of(
                    call(NameOperation.Kind.MKDIR, 0700, NameOperation.DONE, 1, 2),
                    call(NameOperation.Kind.CHMOD, 0750, NameOperation.DONE, 3, 4),
                    stale)))
        .hasValue(stale);
  }

  @Test
  void aCallThatRanTwiceIsFound() {
    NameOperation repeated = call(NameOperation.Kind.RENAME, 1, NameOperation.REFUSED, 3, 4);
    assertThat(
            Linearizability.firstInexplicable(
                List.of(call(NameOperation.Kind.MKDIR, 0700, NameOperation.DONE, 1, 2), repeated)))
        .hasValue(repeated);
  }
}
