package io.ebbfs.testcluster.bench;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.BiMap;
import com.google.common.collect.HashBiMap;
import com.google.common.net.HostAndPort;
import io.ebbfs.cli.cluster.Ports;
import io.ebbfs.testcluster.Polling;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.SafeModeAction;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.HdfsConstants.DatanodeReportType;

/** Apache HDFS on loopback, tuned for the workload as hard as we know how. */
final class HdfsContender implements Contender {
  /** By name, as only their own JVM has the server's jars. */
  private static final String STAND_INS = "io.ebbfs.testcluster.bench.standin.HdfsStandIns";

  private final Path dir;
  private final HdfsProcesses processes;
  private final Ports ports = new Ports(Set.of());
  private final String namenode = ports.next();
  private final Map<String, String> settings;
  private final BiMap<String, String> addresses = HashBiMap.create();
  private final DistributedFileSystem dfs;

  HdfsContender(Path dir, HdfsTuning tuning) throws IOException {
    this(dir, tuning, false);
  }

  private HdfsContender(Path dir, HdfsTuning tuning, boolean rehearsal) throws IOException {
    this.dir = dir;
    processes = new HdfsProcesses(dir, tuning, rehearsal);
    settings = tuning.settings();
    settings.put("fs.defaultFS", "hdfs://" + namenode);
    settings.put("hadoop.tmp.dir", dir.resolve("tmp").toString());
    settings.put("dfs.namenode.name.dir", dir.resolve(NAMENODE).toUri().toString());
    settings.put("dfs.namenode.http-address", ports.next());
    settings.put("dfs.datanode.hostname", "localhost");
    settings.put("dfs.hosts.exclude", Files.createFile(dir.resolve("exclude")).toString());
    writeConf(dir.resolve("conf"));
    Configuration own = new Configuration();
    settings.forEach(own::set);
    // The harness polls, and must not be found asleep between two tries.
    own.setInt("ipc.client.connect.max.retries", 0);
    dfs = (DistributedFileSystem) FileSystem.newInstance(own);
  }

  /** A cluster that is only for {@link #rehearse}. */
  static HdfsContender forRehearsal(Path dir) throws IOException {
    return new HdfsContender(dir, HdfsTuning.START, true);
  }

  void rehearse() throws IOException, InterruptedException {
    start();
    try (OutputStream out = dfs.create(new org.apache.hadoop.fs.Path("/f"), (short) DATANODES)) {
      out.write(1);
    }
    listRoot();
    processes.keepArchives();
  }

  private void writeConf(Path conf) throws IOException {
    // The Maven jars hold no web pages, and the daemons need these folders to exist.
    for (String pages : List.of("hdfs", "datanode", "static")) {
      Files.createDirectories(conf.resolve("webapps").resolve(pages));
    }
    Configuration site = new Configuration(false);
    settings.forEach(site::set);
    try (OutputStream out = Files.newOutputStream(conf.resolve("core-site.xml"))) {
      site.writeXml(out);
    }
    Files.copy(conf.resolve("core-site.xml"), conf.resolve("hdfs-site.xml"));
    Files.copy(
        Checkout.HDFS_SETTINGS.resolve("log4j.properties"), conf.resolve("log4j.properties"));
  }

  @Override
  public void start() throws IOException, InterruptedException {
    for (int i = 0; i < DATANODES; i++) {
      launchDatanode();
    }
    startNamenode();
    awaitDatanodes();
  }

  private void startNamenode() throws IOException, InterruptedException {
    processes.format();
    launchNamenode();
    Polling.until(
        "HDFS to start",
        () -> {
          processes.requireAlive();
          return isUp();
        });
  }

  private void launchDatanode() throws IOException {
    String name = "dn" + (addresses.size() + 1);
    addresses.put(name, ports.next());
    processes.launchDatanode(
        name,
        List.of(
            "-Ddfs.datanode.data.dir=" + dir.resolve(name).toUri(),
            "-Ddfs.datanode.address=" + addresses.get(name),
            "-Ddfs.datanode.ipc.address=" + ports.next(),
            "-Ddfs.datanode.http.address=" + ports.next()));
  }

  @Override
  public ProcessBuilder startForStandIns(List<String> standIns)
      throws IOException, InterruptedException {
    standIns.forEach(address -> addresses.put("standin" + (addresses.size() + 1), address));
    startNamenode();
    return Commands.java(
        dir,
        List.of("-XX:+UseParallelGC"),
        List.of(Checkout.HADOOP_SERVER_JARS, dir.resolve("conf"), Checkout.HARNESS_CLASSES),
        STAND_INS,
        standIns);
  }

  @Override
  public Map<String, String> clientSettings() {
    return settings;
  }

  @Override
  public Map<String, ProcessHandle> daemons() {
    return processes.handles();
  }

  /** By name. */
  private Map<String, DatanodeInfo> live() throws IOException {
    Map<String, DatanodeInfo> live = new LinkedHashMap<>();
    for (DatanodeInfo node : dfs.getDataNodeStats(DatanodeReportType.LIVE)) {
      live.put(requireNonNull(addresses.inverse().get(node.getXferAddr())), node);
    }
    return live;
  }

  @Override
  public Map<String, Long> replicas() throws IOException {
    Map<String, Long> replicas = new LinkedHashMap<>();
    live()
        .forEach(
            (name, node) -> {
              if (node.isInService()) {
                replicas.put(name, (long) node.getNumBlocks());
              }
            });
    return replicas;
  }

  @Override
  public void exclude(List<String> nodes) throws IOException {
    Files.write(dir.resolve("exclude"), nodes.stream().map(addresses::get).toList());
    dfs.refreshNodes();
  }

  @Override
  public State stateOf(String name) throws IOException {
    DatanodeInfo node = requireNonNull(live().get(name));
    if (node.isInService()) {
      return State.IN_SERVICE;
    }
    return node.isDecommissioned() ? State.DECOMMISSIONED : State.DRAINING;
  }

  @Override
  public void kill(String node) {
    processes.kill(node);
  }

  @Override
  public void addDatanode() throws IOException, InterruptedException {
    launchDatanode();
    awaitDatanodes();
  }

  /** With a fresh image, so that it has no edits to replay. */
  @Override
  public void stopNamenode() throws IOException {
    dfs.setSafeMode(SafeModeAction.ENTER);
    dfs.saveNamespace();
    processes.stop(NAMENODE);
  }

  @Override
  public long launchNamenode() throws IOException {
    long began = System.nanoTime();
    processes.launchNamenode();
    return began;
  }

  @Override
  public HostAndPort namenodeAddress() {
    return HostAndPort.fromString(namenode);
  }

  @Override
  public boolean answers() {
    try {
      return dfs.getFileStatus(new org.apache.hadoop.fs.Path("/")).isDirectory();
    } catch (IOException notYet) {
      return false;
    }
  }

  @Override
  public boolean isInSafeMode() throws IOException {
    return dfs.setSafeMode(SafeModeAction.GET);
  }

  @Override
  public String listRoot() throws IOException, InterruptedException {
    return processes.runShell("-ls", "/");
  }

  @Override
  public void close() throws IOException {
    processes.close();
    dfs.close();
    ports.close();
  }
}
