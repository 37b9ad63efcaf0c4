package io.ebbfs.cli.cluster;

import static io.ebbfs.common.config.Settings.NAME_DIR;

import com.google.common.io.MoreFiles;
import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.namenode.NameNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** One daemon of a local cluster, whether or not it is running. */
public record Member(ClusterDir cluster, Role role, int number) {
  public String name() {
    return role.prefix() + number;
  }

  boolean is(Role wanted) {
    return role == wanted;
  }

  Path settingsFile() {
    return cluster.run().resolve(name() + ".properties");
  }

  Path pidFile() {
    return cluster.run().resolve(name() + ".pid");
  }

  Path log() {
    return cluster.logs().resolve(name() + ".log");
  }

  Path dataDir() throws IOException {
    return is(Role.NAMENODE) ? config().get(NAME_DIR) : cluster.root().resolve(name());
  }

  boolean isBlank() throws IOException {
    if (is(Role.NAMENODE)) {
      return !NameNode.isFormatted(config());
    }
    return !Files.isDirectory(dataDir()) || MoreFiles.listFiles(dataDir()).isEmpty();
  }

  Map<String, String> ownSettings() throws IOException {
    return SettingsFile.read(settingsFile());
  }

  Config config() throws IOException {
    return Config.load(cluster.conf(), ownSettings());
  }

  HostAndPort address() throws IOException {
    return is(Role.NAMENODE)
        ? NamenodeAddress.own(config()).address()
        : config().get(role.ports().get(0));
  }

  Endpoint http() throws IOException {
    return Endpoint.of(config(), role.ports().get(role.ports().size() - 1));
  }

  public HostAndPort httpAddress() throws IOException {
    Endpoint http = http();
    return http.at(http.bind().getPort());
  }

  /** Its present or last process. */
  public Optional<ProcessId> process() throws EbbException {
    return ProcessId.load(pidFile());
  }

  boolean isRunning() throws EbbException {
    return process().filter(ProcessId::isRunning).isPresent();
  }
}
