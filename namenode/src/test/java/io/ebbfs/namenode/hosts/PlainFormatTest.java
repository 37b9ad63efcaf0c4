package io.ebbfs.namenode.hosts;

import static io.ebbfs.namenode.hosts.Hosts.NODES;
import static io.ebbfs.namenode.hosts.Hosts.admitted;
import static io.ebbfs.namenode.hosts.Hosts.excluded;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.EbbException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlainFormatTest {
  private Hosts hosts;

  @BeforeEach
  void useDirectory(@TempDir Path dir) {
    hosts = new Hosts(dir);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "node2.example.com\n",
        "node2.example.com",
        "\uFEFFnode2.example.com\r\n",
        "NODE2.Example.COM",
        "node2.example.com.",
        "node2.example.com:9866",
        "node2.example.com.:9866",
        "node2.example.com:0",
        "dn2",
        "10.0.0.2",
        "10.0.0.2:9866",
        "::ffff:10.0.0.2",
        "  node2.example.com\t\n\n\n",
        "\u00a0node2.example.com\u00a0\n",
        "\u200bnode2.exam\u00adple.com\u200e",
        "# old racks\nnode2.example.com # disk errors, café\n#node3.example.com\n",
        "node2.example.com#bad disk",
        "dn2,,\n,,\n;;\n",
        "dn2\ndn2\n"
      })
  void readsOneNodeHoweverItIsSaved(String text) throws IOException {
    HostsLists lists = hosts.exclude(text);
    assertThat(excluded(lists)).containsExactly("dn2");
    assertThat(lists.warnings(NODES)).isEmpty();
    assertThat(admitted(hosts.include(text))).containsExactly("dn2");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\r\n", "\r", " ", ",", ";", ", ", "\t", "\f", " # why\r", "\n\uFEFF"})
  void separatesEntries(String between) throws IOException {
    assertThat(excluded(hosts.exclude("node2.example.com" + between + "node3.example.com\r\n")))
        .containsExactly("dn2", "dn3");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "node2.example.com:98x6",
        "dn2:",
        ":9866",
        "dn2:65536",
        "dn2:-1",
        "dn2:1:2",
        "[::1",
        "[dn2]",
        "[::1]9866",
        "*.example.com",
        "10.0.0.0/24",
        "dn{1...4}",
        "\"dn2\"",
        "//dn2",
        "dn2 - replaced by dn3",
        "; dn2",
        "."
      })
  void refusesABadEntryWithFileAndLine(String line) {
    assertThatThrownBy(() -> hosts.exclude("dn1\r\n\r\n" + line))
        .isInstanceOf(EbbException.class)
        .hasMessageStartingWith(hosts.dir().resolve("exclude") + ", line 3: ");
  }

  @Test
  void quotesControlCharactersAsText() {
    assertThatThrownBy(() -> hosts.exclude("dn2\033c")).hasMessageContaining("'dn2\\u001bc'");
  }

  @Test
  void saysWhereJsonBelongs() {
    assertThatThrownBy(() -> hosts.exclude("[{\"hostName\": \"dn2\"}]"))
        .hasMessageContaining("ends in .json");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "UTF-16LE", "ISO-8859-1"})
  void refusesOtherEncodings(String charset) throws IOException {
    Path file =
        Files.writeString(hosts.dir().resolve("x"), "dn2 # café\n", Charset.forName(charset));
    assertThatThrownBy(() -> hosts.read(Map.of("dfs.hosts.exclude", "x")))
        .hasMessage(file + " is not UTF-8 text; save it as UTF-8.");
  }

  @ParameterizedTest
  @CsvSource({
    "dfs.hosts, missing",
    "dfs.hosts, missing.json",
    "dfs.hosts.exclude, missing",
    "dfs.hosts.exclude, directory"
  })
  void refusesAFileThatCannotBeRead(String key, String name) throws IOException {
    Files.createDirectory(hosts.dir().resolve("directory"));
    assertThatThrownBy(() -> hosts.read(Map.of(key, name)))
        .isInstanceOf(EbbException.class)
        .hasMessageStartingWith("Cannot read " + hosts.dir().resolve(name));
  }

  @Test
  void emptyOrUnsetFilesAdmitEveryNodeAndDrainNone() throws IOException {
    for (HostsLists lists :
        List.of(hosts.both("", ""), hosts.both("# dn1\n", "\n"), hosts.read(Map.of()))) {
      assertThat(lists.admitsAll()).isTrue();
      assertThat(admitted(lists)).hasSize(5);
      assertThat(excluded(lists)).isEmpty();
    }
  }

  @Test
  void refusesAFilePastItsLimits() throws IOException {
    assertThat(excluded(hosts.exclude("dn2\n".repeat(200_000)))).containsExactly("dn2");
    assertThatThrownBy(() -> hosts.exclude("dn2\n".repeat(200_001)))
        .hasMessageContaining("limit of 200,000 entries");
    assertThatThrownBy(() -> hosts.exclude("#".repeat((16 << 20) + 1)))
        .hasMessageContaining("limit of 16.0 MiB");
  }
}
