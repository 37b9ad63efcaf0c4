package io.ebbfs.common.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.EbbException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigTest {
  @TempDir Path dir;

  private Config load(String text) throws IOException {
    Files.writeString(dir.resolve(Config.FILE_NAME), text);
    return Config.load(dir, Map.of());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "dfs.blocksize=64m",
        "dfs.blocksize=64M\r\n",
        "\uFEFFdfs.blocksize=64m\r\n",
        "# café\rdfs.blocksize=64m\r",
        "  dfs.blocksize = 64m \t\n",
        "dfs.blocksize\u00a0=\u00a064m\u00a0",
        "dfs.blocksize: 64 MiB",
        "dfs.blocksize 67108864",
        "dfs.blocksize=1m\nDFS.BlockSize=64m"
      })
  void readsASettingHoweverItIsSaved(String text) throws IOException {
    Config config = load(text);
    assertThat(config.get(Settings.BLOCK_SIZE)).isEqualTo(64L << 20);
    assertThat(config.warnings()).isEmpty();
  }

  @Test
  void anEmptyValueIsTheDefault() throws IOException {
    Config config = load("dfs.replication= \ndfs.hosts=\n");
    assertThat(config.get(Settings.REPLICATION)).isEqualTo(3);
    assertThat(config.get(Settings.HOSTS)).isEmpty();
    assertThat(config.isSet(Settings.REPLICATION)).isFalse();
  }

  @Test
  void hdfsValuesKeepTheirMeaning() throws IOException {
    Config config =
        load(
            """
            dfs.heartbeat.interval=5
            dfs.namenode.stale.datanode.interval=45000
            dfs.namenode.invalidate.work.pct.per.iteration=0.25f
            dfs.datanode.data.dir=file:///data/1, file:/data/2 , \\
                my disks/#3,
            """);
    assertThat(config.get(Settings.HEARTBEAT_INTERVAL)).hasSeconds(5);
    assertThat(config.get(Settings.STALE_AFTER)).hasSeconds(45);
    assertThat(config.get(Settings.INVALIDATE_SHARE)).contains(0.25);
    assertThat(config.get(Settings.DATA_DIRS))
        .containsExactly(Path.of("/data/1"), Path.of("/data/2"), dir.resolve("my disks/#3"));
  }

  @Test
  void overridesWinAndOutlastAReload() throws IOException {
    load("dfs.replication=1");
    Config config = Config.load(dir, Map.of("dfs.replication", "5"));
    load("dfs.replication=2\ndfs.blocksize=4k");
    assertThat(config.reload().get(Settings.REPLICATION)).isEqualTo(5);
    assertThat(config.reload().get(Settings.BLOCK_SIZE)).isEqualTo(4096);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "dfs.replication=0",
        "dfs.replication=513",
        "dfs.replication=3 # copies",
        "dfs.blocksize=1000",
        "dfs.blocksize=5g",
        "dfs.heartbeat.interval=0",
        "dfs.heartbeat.interval=1,5s",
        "dfs.namenode.invalidate.work.pct.per.iteration=32",
        "dfs.namenode.rpc-address=localhost",
        "dfs.namenode.rpc-address=my host:8020",
        "dfs.namenode.rpc-address=hdfs://nn:8020",
        "ebb.datanode.name=a b",
        "ebb.datanode.rack=/",
        "dfs.datanode.data.dir=a,./a",
        "dfs.datanode.data.dir=,"
      })
  void aBadValueNamesItsKey(String line) {
    String[] keyAndValue = line.split("=", 2);
    assertThatThrownBy(() -> load(line))
        .isInstanceOf(EbbException.class)
        .hasMessageStartingWith("The setting %s cannot be '%s': ", keyAndValue[0], keyAndValue[1]);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/data/1 # fast",
        "\"/data/1\"",
        "'/data/1'",
        "“/data/1”",
        "~/data",
        "$HOME/data",
        "file://${hadoop.tmp.dir}/data",
        "/data/${user.name}",
        "[SSD]/data/1",
        "file://data/1",
        "hdfs://nn/data",
        "/data/1;/data/2",
        "/data/1 /data/2"
      })
  void aPathThatWouldPutDataSomewhereUnmeantIsRefused(String value) {
    assertThatThrownBy(() -> load("dfs.datanode.data.dir=" + value))
        .isInstanceOf(EbbException.class)
        .hasMessageStartingWith("The setting dfs.datanode.data.dir cannot be");
  }

  @Test
  void anUnknownKeyIsNamedWithItsNearestMatch() throws IOException {
    assertThat(load("dfs.host.exclude=x").warnings())
        .containsExactly(
            "The setting dfs.host.exclude is unknown and has no effect; did you mean"
                + " dfs.hosts.exclude?");
  }

  @Test
  void quotesControlCharactersAsText() throws IOException {
    assertThatThrownBy(() -> load("dfs.replication=1\\n2")).hasMessageNotContaining("\n");
    assertThat(load("a\\nb=1").warnings()).singleElement().asString().doesNotContain("\n");
  }

  @Test
  void aStrayBackslashIsExplained() {
    assertThatThrownBy(() -> load("dfs.hosts=conf\\users"))
        .isInstanceOf(EbbException.class)
        .hasMessageEndingWith("write a backslash as two.");
  }
}
