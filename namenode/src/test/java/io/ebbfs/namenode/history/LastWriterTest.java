package io.ebbfs.namenode.history;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Collections2;
import io.ebbfs.proto.VersionMetadata;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LastWriterTest {
  private static final VersionMetadata PLAIN =
      VersionMetadata.newBuilder().setOwner("ann").setMode(0644).build();

  private static String stamp(int clock) {
    return "%016x%016x".formatted(clock, 1);
  }

  private static VersionMetadata retained(VersionMetadata old, long until, int clock) {
    return LastWriter.stamped(
        old, old.toBuilder().setRetainUntilMillis(until).build(), stamp(clock));
  }

  @Test
  void sitesThatHaveSeenTheSameChangesAgree() {
    Random random = new Random(1);
    List<VersionMetadata> states = new ArrayList<>(List.of(PLAIN));
    for (int clock = 1; clock < 200; clock++) {
      VersionMetadata old = states.get(random.nextInt(states.size()));
      VersionMetadata.Builder changed =
          switch (random.nextInt(3)) {
            case 0 -> old.toBuilder().setRetainUntilMillis(random.nextInt(9));
            case 1 -> old.toBuilder().putTags("k" + random.nextInt(2), "v" + clock);
            default -> old.toBuilder().setLegalHold(random.nextBoolean());
          };
      states.add(LastWriter.stamped(old, changed.build(), stamp(clock)));

      VersionMetadata inOrder = states.stream().reduce(PLAIN, LastWriter::merged);
      Collections.shuffle(states, random);
      assertThat(states.stream().reduce(PLAIN, LastWriter::merged)).isEqualTo(inOrder);
    }
  }

  @Test
  void onlyAShorteningUndoesARetention() {
    VersionMetadata far = retained(PLAIN, 9000, 1);
    assertThat(LastWriter.merged(far, retained(PLAIN, 5, 2)).getRetainUntilMillis())
        .isEqualTo(9000);
    assertThat(LastWriter.merged(far, retained(far, 5, 2)).getRetainUntilMillis()).isEqualTo(5);
  }

  @Test
  void aRetentionIsTheLongestFromItsLastShorteningOnInAnyOrder() {
    VersionMetadata first = retained(PLAIN, 50, 1);
    List<VersionMetadata> changes =
        List.of(
            retained(first, 900, 2),
            retained(first, 10, 3),
            retained(first, 100, 4),
            retained(first, 60, 5));
    for (List<VersionMetadata> order : Collections2.permutations(changes)) {
      assertThat(order.stream().reduce(first, LastWriter::merged).getRetainUntilMillis())
          .isEqualTo(100);
    }
  }

  @Test
  void extendingAgainAndAgainTakesNoMoreRoom() {
    VersionMetadata metadata = PLAIN;
    for (int clock = 1; clock < 10; clock++) {
      metadata = retained(metadata, 100L * clock, clock);
    }
    assertThat(metadata.getExtensionsCount()).isOne();
  }
}
