package io.ebbfs.cli.cluster;

import static io.ebbfs.common.config.Settings.DATANODE_ADDRESS;
import static io.ebbfs.common.config.Settings.DATANODE_HTTP_ADDRESS;
import static io.ebbfs.common.config.Settings.NAMENODE_ADDRESS;
import static io.ebbfs.common.config.Settings.NAMENODE_HTTP_ADDRESS;
import static io.ebbfs.common.config.Settings.NAME_DIR;

import com.google.common.base.CharMatcher;
import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** One daemon of a local cluster, whether or not it is running. */
public record Member(ClusterDir cluster, String name) {
  boolean isNamenode() {
    return name.equals(ClusterDir.NAMENODE);
  }

  /** Also the subcommand that runs it. */
  String role() {
    return isNamenode() ? "namenode" : "datanode";
  }

  int number() {
    return Integer.parseInt(CharMatcher.inRange('0', '9').retainFrom(name));
  }

  Path settingsFile() {
    return cluster.run().resolve(name + ".properties");
  }

  Path pidFile() {
    return cluster.run().resolve(name + ".pid");
  }

  Path log() {
    return cluster.logs().resolve(name + ".log");
  }

  Path dataDir() throws IOException {
    return isNamenode() ? config().get(NAME_DIR) : cluster.root().resolve(name);
  }

  Map<String, String> ownSettings() throws IOException {
    return SettingsFile.read(settingsFile());
  }

  Config config() throws IOException {
    return Config.load(cluster.conf(), ownSettings());
  }

  HostAndPort address() throws IOException {
    return config().get(isNamenode() ? NAMENODE_ADDRESS : DATANODE_ADDRESS);
  }

  HostAndPort httpAddress() throws IOException {
    return config().get(isNamenode() ? NAMENODE_HTTP_ADDRESS : DATANODE_HTTP_ADDRESS);
  }

  /** Its present or last process. */
  public Optional<ProcessId> process() throws EbbException {
    return ProcessId.load(pidFile());
  }

  boolean isRunning() throws EbbException {
    return process().filter(ProcessId::isRunning).isPresent();
  }
}
