package io.ebbfs.ha.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.ebbfs.common.EditLog.Identity;
import io.ebbfs.ha.log.LedgerList.Sealed;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class LedgerListTest {
  private static final LedgerList LIST =
      new LedgerList(
          new Identity("c", "l"),
          100,
          4,
          List.of(new Sealed(3, 10, 500), new Sealed(4, 10, 600)),
          List.of(7L, 8L));
  private static final String STORED =
      """
      ebb-log 1
      cluster c
      log l
      first 100
      appender 4
      sealed 3 10 500
      sealed 4 10 600
      open 7
      open 8\
      """;

  @Test
  void theStoredFormStaysAsItIs() {
    assertThat(new String(LIST.toBytes(), UTF_8)).isEqualTo(STORED);
    assertThat(LedgerList.parse(STORED.getBytes(UTF_8))).isEqualTo(LIST);
  }

  @Test
  void aNewerOrDamagedListIsRefused() {
    for (String bad : List.of("", STORED.replace("log 1", "log 2"), STORED + "\nsealed 9 1 1")) {
      assertThatIllegalArgumentException().isThrownBy(() -> LedgerList.parse(bad.getBytes(UTF_8)));
    }
  }

  @Test
  void onlyWholeLedgersThatBothHaveAreTrimmed() {
    assertThat(firstKept(10_000, 109, 120)).isEqualTo(100);
    assertThat(firstKept(10_000, 110, 120)).isEqualTo(110);
    assertThat(firstKept(10_000, 130, 130)).isEqualTo(120);
  }

  @Test
  void pastTheCapTheOldestGoIfOneNamenodeHasThem() {
    assertThat(firstKept(1_000, 0, 120)).isEqualTo(110);
    assertThat(firstKept(0, 0, 119)).isEqualTo(110);
    assertThat(firstKept(0, 0, 109)).isEqualTo(100);
  }

  private static long firstKept(long cap, long one, long other) {
    return new Retention(1, Duration.ZERO, cap, Duration.ZERO)
        .trim(LIST, List.of(one, other))
        .first();
  }
}
