package io.ebbfs.common.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextFileTest {
  @TempDir Path dir;

  @Test
  void dropsTheByteOrderMarksOfJoinedFiles() throws IOException {
    Path file = Files.writeString(dir.resolve("f"), "\uFEFFcafé\r\n\uFEFFb");
    assertThat(TextFile.read(file, 100)).isEqualTo("café\r\nb");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "UTF-16LE", "UTF-16BE", "UTF-32", "windows-1252"})
  void refusesOtherEncodings(String charset) throws IOException {
    Path file = Files.writeString(dir.resolve("f"), "café\n", Charset.forName(charset));
    assertThatThrownBy(() -> TextFile.read(file, 100))
        .hasMessage(file + " is not UTF-8 text; save it as UTF-8.");
  }

  @Test
  void readsUpToTheLimitAndNoFurther() throws IOException {
    Path file = Files.writeString(dir.resolve("f"), "12345");
    assertThat(TextFile.read(file, 5)).isEqualTo("12345");
    assertThatThrownBy(() -> TextFile.read(file, 4)).hasMessageEndingWith("limit of 4 B.");
  }

  @Test
  void boundsAFileThatHasNoSize() throws IOException {
    assertThat(TextFile.read(Path.of("/dev/null"), 4)).isEmpty();
    assertThatThrownBy(() -> TextFile.read(Path.of("/dev/zero"), 4))
        .hasMessageEndingWith("limit of 4 B.");
  }

  @Test
  void namesAMissingFile() {
    Path file = dir.resolve("missing");
    assertThatThrownBy(() -> TextFile.read(file, 4))
        .hasMessage("Cannot read " + file + ": no such file or directory.");
  }
}
