package io.ebbfs.common.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PrintableTest {
  @ParameterizedTest
  @ValueSource(strings = {"", "a b%:\\", "café 数据 😀", "שלום"})
  void leavesOrdinaryTextAlone(String text) {
    assertThat(Printable.of(text)).isEqualTo(text);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0000", "000a", "000d", "001b", "007f", "009b", "2028", "202e", "2066"})
  void escapesWhatATerminalWouldActOn(String hex) {
    String text = "😀" + Character.toString(Integer.parseInt(hex, 16)) + "b";
    assertThat(Printable.of(text)).isEqualTo("😀\\u" + hex + "b");
  }
}
