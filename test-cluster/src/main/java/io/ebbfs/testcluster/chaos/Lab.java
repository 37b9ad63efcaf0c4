package io.ebbfs.testcluster.chaos;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.net.HostAndPort;
import io.ebbfs.cli.cluster.Ports;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Setting;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.Bundle;
import io.ebbfs.common.security.Provisioning;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.testcluster.Polling;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * The cluster under test: a pair of namenodes, five datanodes and a mirror worker, with TLS
 * throughout.
 */
final class Lab implements AutoCloseable {
  static final int DATANODES = 5;

  /** Short timers, so that faults of a few seconds run into them. A client waits out any fault. */
  private static final Map<Setting<?>, String> SETTINGS =
      ImmutableMap.<Setting<?>, String>builder()
          .put(Settings.TLS, "always")
          .put(Settings.BLOCK_SIZE, "1536k")
          .put(Settings.UMASK, "000")
          .put(Settings.CLIENT_RETRY_FOR, "3m")
          .put(Settings.SOCKET_TIMEOUT, "4s")
          .put(Settings.HEARTBEAT_INTERVAL, "1s")
          .put(Settings.STALE_AFTER, "4s")
          .put(Settings.DEAD_AFTER, "8s")
          .put(Settings.SAFE_MODE_GRACE, "5s")
          .put(Settings.LEASE_HARD_LIMIT, "20s")
          .put(Settings.SCAN_PERIOD, "15s")
          .put(Settings.ZOOKEEPER_SESSION_TIMEOUT, "5s")
          .put(Settings.HEALTH_RPC_TIMEOUT, "4s")
          .put(Settings.LOG_ROLL_AGE, "20s")
          .buildOrThrow();

  final Hosts hosts;
  private final Path dir;
  private final Path logs;
  private final List<String> java;
  private final Ports ports = new Ports(Set.of());
  private final Map<String, String> addresses = new LinkedHashMap<>();
  private final Map<String, String> shared = new TreeMap<>();
  private final List<Member> members = new ArrayList<>();

  /** {@code java} is the command that runs {@code ebb}. */
  Lab(Hosts hosts, Path dir, Path logs, List<String> java) throws IOException {
    this.hosts = hosts;
    this.dir = dir;
    this.logs = logs;
    this.java = java;
  }

  /** Returns when all are launched, which is before they are ready. */
  void start() throws IOException, InterruptedException {
    for (String host : List.of("nn1", "nn2", "zk1")) {
      addresses.put(host, hosts.add(host));
    }
    SETTINGS.forEach((setting, value) -> shared.put(setting.key(), value));
    shared.put(
        Settings.HA_NAMENODES.key(),
        "nn1=%s,nn2=%s".formatted(freePortOn("nn1"), freePortOn("nn2")));
    shared.put(Settings.ZOOKEEPER_QUORUM.key(), freePortOn("zk1").toString());
    writeConf(Hosts.CLIENTS);
    Provisioning.ensure(config());
    addControlPlane();
    for (int number = 1; number <= DATANODES; number++) {
      addDatanode("dn" + number, "/r" + (number % 2 + 1));
    }

    for (Member member : members) {
      if (member.kind == Member.Kind.ZOOKEEPER || member.kind == Member.Kind.DATANODE) {
        member.startIfDown();
      }
    }
    Pages pages = new Pages(config());
    Polling.until("ZooKeeper", () -> pages.isHealthy(member("zk1")));
    for (Member member : members) {
      member.startIfDown();
    }
  }

  private void addControlPlane() throws IOException, InterruptedException {
    issue("zk1", Bundle.Part.ZOOKEEPER, Bundle.Part.JOURNALNODE, Bundle.Part.MIRROR);
    add(
        "zk1",
        Member.Kind.ZOOKEEPER,
        "zk1",
        Settings.ZOOKEEPER_HTTP_ADDRESS,
        Map.of(
            Settings.ZOOKEEPER_DIR,
            dataOf("zk1"),
            Settings.ZOOKEEPER_ADDRESS,
            requireNonNull(shared.get(Settings.ZOOKEEPER_QUORUM.key()))));
    add("mirror1", Member.Kind.MIRROR_WORKER, "zk1", Settings.MIRROR_HTTP_ADDRESS, Map.of());
    addJournalNode("jn3", "zk1");
    for (int number = 1; number <= 2; number++) {
      String host = "nn" + number;
      issue(host, Bundle.Part.NAMENODE, Bundle.Part.JOURNALNODE);
      addJournalNode("jn" + number, host);
      add(
          host,
          Member.Kind.NAMENODE,
          host,
          Settings.NAMENODE_HTTP_ADDRESS,
          Map.of(Settings.HA_NAMENODE_ID, host, Settings.NAME_DIR, dataOf(host)));
      add(
          "zkfc" + number,
          Member.Kind.ZKFC,
          host,
          Settings.ZKFC_HTTP_ADDRESS,
          Map.of(Settings.HA_NAMENODE_ID, host));
    }
  }

  private void addJournalNode(String name, String host) throws IOException, InterruptedException {
    add(
        name,
        Member.Kind.JOURNALNODE,
        host,
        Settings.JOURNAL_HTTP_ADDRESS,
        Map.of(Settings.JOURNAL_DIR, dataOf(name), Settings.JOURNAL_ADDRESS, freePortOn(host)));
  }

  private void addDatanode(String name, String rack) throws IOException, InterruptedException {
    addresses.put(name, hosts.add(name));
    issue(name, Bundle.Part.DATANODE);
    add(
        name,
        Member.Kind.DATANODE,
        name,
        Settings.DATANODE_HTTP_ADDRESS,
        Map.of(
            Settings.DATANODE_NAME,
            name,
            Settings.RACK,
            rack,
            Settings.DATA_DIRS,
            dataOf(name),
            Settings.DATANODE_ADDRESS,
            freePortOn(name),
            Settings.TRANSFER_ADDRESS,
            freePortOn(name)));
  }

  private void add(
      String name,
      Member.Kind kind,
      String host,
      Setting<HostAndPort> httpKey,
      Map<Setting<?>, Object> own)
      throws IOException, InterruptedException {
    if (kind.hasDisk()) {
      hosts.addDisk(diskOf(name));
    }
    HostAndPort http = freePortOn(host);
    List<String> command = new ArrayList<>(hosts.prefix(host));
    command.addAll(java);
    command.addAll(
        List.of(
            kind.command,
            "--conf",
            confOf(host).toString(),
            "-D",
            Settings.HOST.key() + "=" + http.getHost(),
            "-D",
            httpKey.key() + "=" + http));
    own.forEach((setting, value) -> command.addAll(List.of("-D", setting.key() + "=" + value)));
    if (kind == Member.Kind.NAMENODE || kind == Member.Kind.ZOOKEEPER) {
      command.add("-formatIfBlank");
    }
    members.add(
        new Member(
            name,
            kind,
            host,
            http,
            diskOf(name),
            logs.resolve(name + ".log"),
            new ProcessBuilder(command)));
  }

  private void issue(String host, Bundle.Part... parts) throws IOException {
    new Bundle(
            List.of(requireNonNull(addresses.get(host))),
            Set.of(parts),
            Secrets.HOST_LIFETIME,
            true)
        .write(Secrets.of(config()), confOf(host));
    writeConf(host);
  }

  private void writeConf(String host) throws IOException {
    Files.write(
        Files.createDirectories(confOf(host)).resolve(Config.FILE_NAME),
        shared.entrySet().stream().map(Object::toString).toList());
  }

  private HostAndPort freePortOn(String host) throws IOException {
    return HostAndPort.fromParts(
        requireNonNull(addresses.get(host)), HostAndPort.fromString(ports.next()).getPort());
  }

  private Path confOf(String host) {
    return dir.resolve("conf").resolve(host);
  }

  private Path diskOf(String member) {
    return dir.resolve("disks").resolve(member);
  }

  private Path dataOf(String member) {
    return Member.dataOn(diskOf(member));
  }

  /** An admin's. */
  Config config() throws EbbException {
    return Config.load(confOf(Hosts.CLIENTS), Map.of());
  }

  List<Member> members() {
    return List.copyOf(members);
  }

  List<Member> members(Member.Kind kind) {
    return members.stream().filter(member -> member.kind == kind).toList();
  }

  Member member(String name) {
    return members.stream().filter(member -> member.name.equals(name)).findAny().orElseThrow();
  }

  List<String> hostNames() {
    return List.copyOf(addresses.keySet());
  }

  @Override
  public void close() throws IOException {
    members.forEach(Member::kill);
    ports.close();
  }
}
