package io.ebbfs.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;

/** A cluster of real processes, started by bin/ebb and shared by all the tests. */
final class LocalCluster {
  private static final LocalCluster ALONE = new LocalCluster("--datanodes", "3", "--racks", "3");
  private static final LocalCluster PAIR =
      new LocalCluster(
          "--ha", "--datanodes", "1", "-D", "ebb.tls=always", "-D", "dfs.replication=1");

  private final java.nio.file.Path dir;
  private final String[] options;
  private URI uri;

  private LocalCluster(String... options) {
    this.options = options;
    this.dir = Paths.get(System.getProperty("java.io.tmpdir"), "ebb-hadoop-" + UUID.randomUUID());
  }

  /** One namenode, and a datanode in each of three racks. */
  static LocalCluster alone() {
    return ALONE.started();
  }

  /** Two namenodes and one datanode, with TLS. */
  static LocalCluster pair() {
    return PAIR.started();
  }

  private synchronized LocalCluster started() {
    if (uri == null) {
      Runtime.getRuntime().addShutdownHook(new Thread(this::destroy));
      String status =
          run(
              System.getProperty("ebb.command"),
              List.of("cluster", "start", "--json", "--dir", dir.toString()),
              options);
      uri = URI.create(status.replaceFirst("(?s).*\"(ebb://[^\"]+)\".*", "$1/"));
    }
    return this;
  }

  private void destroy() {
    ebb("cluster", "stop");
    run("rm", List.of("-rf", dir.toString()));
  }

  URI uri() {
    return uri;
  }

  String confDir() {
    return dir.resolve("conf").toString();
  }

  Configuration conf() {
    Configuration conf = new Configuration();
    conf.set("fs.ebb.conf.dir", confDir());
    return conf;
  }

  String ebb(String... arguments) {
    return run(
        "env", List.of("EBB_CONF_DIR=" + confDir(), System.getProperty("ebb.command")), arguments);
  }

  /** Runs one of Hadoop's programs with only these variables, and gives all that it printed. */
  static String hadoop(List<String> variables, String... arguments) {
    List<String> command = new ArrayList<>(variables);
    command.add(System.getProperty("java.home") + "/bin/java");
    command.addAll(
        List.of("-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path")));
    return run("env", command, arguments);
  }

  private static String run(String program, List<String> first, String... rest) {
    List<String> command = new ArrayList<>(List.of(program));
    command.addAll(first);
    command.addAll(List.of(rest));
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.onExit().join().exitValue()).as(output).isZero();
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
