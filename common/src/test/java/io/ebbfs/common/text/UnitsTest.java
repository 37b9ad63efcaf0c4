package io.ebbfs.common.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnitsTest {
  @ParameterizedTest
  @CsvSource({
    "0, 0",
    "512b, 512",
    "64k, 65536",
    "128M, 134217728",
    "128 MiB, 134217728",
    "1.5GB, 1610612736",
    "1p, 1125899906842624",
    "9223372036854775807, 9223372036854775807"
  })
  void readsBinarySizes(String text, long bytes) {
    assertThat(Units.parseSize(text)).isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "m",
        "-1",
        "1,024",
        "1.024",
        "0.5",
        "1e6",
        "12x",
        "8192p",
        "9223372036854775808"
      })
  void refusesOtherSizes(String text) {
    assertThatThrownBy(() -> Units.parseSize(text)).isInstanceOf(IllegalArgumentException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "500ms, PT0.5S",
    "30, PT30S",
    "0.25, PT0.25S",
    "10M, PT10M",
    "1.5 h, PT1H30M",
    "7d, P7D"
  })
  void readsTimes(String text, Duration time) {
    assertThat(Units.parseTime(text, ChronoUnit.SECONDS)).isEqualTo(time);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-1s", "1h30m", "1w", "36501d"})
  void refusesOtherTimes(String text) {
    assertThatThrownBy(() -> Units.parseTime(text, ChronoUnit.SECONDS))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "1023, 1023 B",
    "1024, 1.0 KiB",
    "1048575, 1.0 MiB",
    "1610612736, 1.5 GiB",
    "9223372036854775807, 8.0 EiB"
  })
  void writesSizes(long bytes, String text) {
    assertThat(Units.size(bytes)).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({"PT0.25S, 250 ms", "PT4.2S, 4.2 s", "PT185S, 3 min 5 s", "PT26H10M, 26 h 10 min"})
  void writesTimes(Duration time, String text) {
    assertThat(Units.time(time)).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({"0, 0 blocks", "1, 1 block", "6000, '6,000 blocks'"})
  void writesCounts(long count, String text) {
    assertThat(Units.count(count, "block")).isEqualTo(text);
  }
}
