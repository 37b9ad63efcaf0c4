package io.ebbfs.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EbbPathTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "a b",
        " ",
        "café",
        "cafe\u0301",
        "100%20",
        "a:b",
        "数据😀",
        "...",
        "a\\b",
        "a\nb",
        "*"
      })
  void keepsANameExactly(String name) throws EbbException {
    EbbPath path = EbbPath.of("/d").resolve(name);
    assertThat(path.names()).containsExactly("d", name);
    assertThat(EbbPath.of(path.toString())).isEqualTo(path).hasSameHashCodeAs(path);
  }

  @Test
  void extraSlashesMeanNothing() throws EbbException {
    assertThat(EbbPath.of("//a///b/")).hasToString("/a/b");
    assertThat(EbbPath.of("//")).isEqualTo(EbbPath.ROOT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a/b", "/a/../b", "/.", "/a\0b", "/a\ud800"})
  void refusesWhatIsNotAPath(String text) {
    assertThatThrownBy(() -> EbbPath.of(text)).isInstanceOf(EbbException.class);
  }

  @Test
  void limitsCountBytesAndLevels() throws EbbException {
    String name = "é".repeat(Limits.MAX_NAME_BYTES / 2);
    assertThat(EbbPath.ROOT.resolve(name).name()).isEqualTo(name);
    assertThatThrownBy(() -> EbbPath.ROOT.resolve(name + "a"))
        .hasMessageContaining("a name is longer");
    assertThatThrownBy(() -> EbbPath.of(("/" + name).repeat(16)))
        .hasMessageContaining("it is longer");
    EbbPath deepest = EbbPath.of("/a".repeat(Limits.MAX_PATH_DEPTH));
    assertThatThrownBy(() -> deepest.resolve("a")).hasMessageContaining("levels deep");
  }

  @Test
  void ancestryGoesByWholeNames() throws EbbException {
    EbbPath path = EbbPath.of("/ab/c");
    assertThat(List.of(EbbPath.ROOT, path.parent(), path)).allMatch(path::startsWith);
    assertThat(List.of(EbbPath.of("/a"), path.resolve("d"))).noneMatch(path::startsWith);
    assertThat(path.parent().parent().isRoot()).isTrue();
  }
}
