package io.ebbfs.cli.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsFileTest {
  @TempDir Path dir;

  @Test
  void anUpdateReplacesItsKeyAndKeepsEveryOtherLine() throws IOException {
    Path file = Files.writeString(dir.resolve("f"), "# mine\ndfs.hosts = a\ndfs.hosts.exclude=b");

    SettingsFile.update(file, Map.of("dfs.hosts", "c"));

    assertThat(file).hasContent("# mine\ndfs.hosts.exclude=b\ndfs.hosts=c\n");
  }

  @Test
  void aValueComesBackAsItWasAndCannotAddALine() throws IOException {
    Map<String, String> settings = Map.of("dfs.hosts", "é\\u b:#\ndfs.replication=1\\");

    SettingsFile.create(dir.resolve("f"), "A comment.", settings);

    assertThat(SettingsFile.read(dir.resolve("f"))).isEqualTo(settings);
  }
}
