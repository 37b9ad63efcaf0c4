package io.ebbfs.testcluster.bench;

import io.ebbfs.cli.cluster.Ports;
import io.ebbfs.testcluster.Polling;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.SafeModeAction;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.HdfsConstants.DatanodeReportType;

/** Apache HDFS on loopback, tuned for the workload as hard as we know how. */
final class HdfsContender implements Contender {
  private static final String SERVER = "org.apache.hadoop.hdfs.server.";
  private static final String LARGE_BUFFER = "524288";

  private final Path dir;
  private final List<String> java = new ArrayList<>();
  private final List<Process> daemons = new ArrayList<>();
  private final Configuration settings = new Configuration(false);
  private final Ports ports = new Ports(Set.of());
  private final List<String> addresses = new ArrayList<>();
  private final DistributedFileSystem dfs;

  HdfsContender(Path home, Path dir, Workload workload) throws IOException, InterruptedException {
    this.dir = dir;
    Path peer = home.resolve("test-cluster/hdfs-peer");
    configure(peer.resolve("tuned.properties"), workload);
    chooseJvm(peer, home.resolve("test-cluster/target/hdfs-peer/server"), workload);
    Configuration client = new Configuration();
    settings.forEach(setting -> client.set(setting.getKey(), setting.getValue()));
    dfs = (DistributedFileSystem) FileSystem.newInstance(client);
    try {
      start();
    } catch (IOException | InterruptedException | RuntimeException e) {
      close();
      throw e;
    }
  }

  private void configure(Path tuning, Workload workload) throws IOException {
    Properties tuned = new Properties();
    try (Reader in = Files.newBufferedReader(tuning)) {
      tuned.load(in);
    }
    tuned.stringPropertyNames().forEach(key -> settings.set(key, tuned.getProperty(key)));
    settings.set("fs.defaultFS", "hdfs://" + ports.next());
    settings.set("hadoop.tmp.dir", dir.resolve("tmp").toString());
    settings.set("dfs.namenode.name.dir", dir.resolve("nn").toUri().toString());
    settings.set("dfs.namenode.http-address", ports.next());
    settings.set("dfs.datanode.hostname", "localhost");
    settings.set("dfs.hosts.exclude", Files.createFile(dir.resolve("exclude")).toString());
    if (workload == Workload.LARGE) {
      settings.set("io.file.buffer.size", LARGE_BUFFER);
      settings.set("dfs.client-write-packet-size", LARGE_BUFFER);
      // Without this its copies are still in memory when it says that the node can go.
      settings.set("dfs.datanode.synconclose", "true");
    }
    // The Maven jars hold no web pages, and the daemons need these folders to exist.
    for (String pages : List.of("hdfs", "datanode", "static")) {
      Files.createDirectories(dir.resolve("conf/webapps").resolve(pages));
    }
    try (OutputStream out = Files.newOutputStream(dir.resolve("conf/core-site.xml"))) {
      settings.writeXml(out);
    }
    Files.copy(dir.resolve("conf/core-site.xml"), dir.resolve("conf/hdfs-site.xml"));
  }

  private void chooseJvm(Path peer, Path jars, Workload workload) throws IOException {
    // Names are resolved from this file alone, never through DNS.
    String machine = Files.readString(Path.of("/proc/sys/kernel/hostname"));
    Path hosts = Files.writeString(dir.resolve("hosts"), "127.0.0.1 localhost " + machine);
    java.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    java.addAll(List.of("-Djdk.net.hosts.file=" + hosts, "-Djava.net.preferIPv4Stack=true"));
    java.add("-XX:+UseParallelGC");
    if (workload == Workload.SMALL) {
      // In a short run on few cores, the optimising compiler costs more than it gains.
      java.add("-XX:TieredStopAtLevel=1");
    }
    java.add("-cp");
    java.add(String.join(File.pathSeparator, dir + "/conf", peer.toString(), jars + "/*"));
  }

  private void start() throws IOException, InterruptedException {
    String namenode = SERVER + "namenode.NameNode";
    if (launch("format", namenode, "-format", "-nonInteractive").waitFor() != 0) {
      throw new IOException("HDFS did not format:\n" + Files.readString(dir.resolve("format.log")));
    }
    daemons.add(launch("nn", "-Xmx4g", namenode));
    for (int i = 1; i <= DATANODES; i++) {
      addresses.add(ports.next());
      daemons.add(
          launch(
              "dn" + i,
              "-Xmx1g",
              SERVER + "datanode.DataNode",
              "-Ddfs.datanode.data.dir=" + dir.resolve("dn" + i).toUri(),
              "-Ddfs.datanode.address=" + addresses.get(i - 1),
              "-Ddfs.datanode.ipc.address=" + ports.next(),
              "-Ddfs.datanode.http.address=" + ports.next()));
    }
    Polling.until("HDFS to start", this::isReady);
  }

  private boolean isReady() throws IOException {
    try {
      return live().size() == DATANODES && !dfs.setSafeMode(SafeModeAction.GET);
    } catch (IOException notYet) {
      if (!daemons.stream().allMatch(Process::isAlive)) {
        throw new IOException(
            "An HDFS daemon exited:\n" + Files.readString(dir.resolve("nn.log")), notYet);
      }
      return false;
    }
  }

  private Process launch(String name, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(java);
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(dir.resolve(name + ".log").toFile())
        .start();
  }

  private List<DatanodeInfo> live() throws IOException {
    return Arrays.stream(dfs.getDataNodeStats(DatanodeReportType.LIVE))
        .sorted(Comparator.comparing(node -> addresses.indexOf(node.getXferAddr())))
        .toList();
  }

  @Override
  public OutputStream create(String path) throws IOException {
    return dfs.create(new org.apache.hadoop.fs.Path(path));
  }

  @Override
  public InputStream open(String path) throws IOException {
    return dfs.open(new org.apache.hadoop.fs.Path(path));
  }

  @Override
  public List<Long> replicas() throws IOException {
    return live().stream().map(node -> (long) node.getNumBlocks()).toList();
  }

  @Override
  public void startDrain(int node) throws IOException {
    Files.writeString(dir.resolve("exclude"), addresses.get(node));
    dfs.refreshNodes();
  }

  @Override
  public boolean isDecommissioned(int node) throws IOException {
    return live().get(node).isDecommissioned();
  }

  @Override
  public void kill(int node) {
    daemons.get(1 + node).destroyForcibly().onExit().join();
  }

  @Override
  public List<ProcessHandle> daemons() {
    return daemons.stream().map(Process::toHandle).toList();
  }

  @Override
  public void close() throws IOException {
    daemons.forEach(daemon -> daemon.destroyForcibly().onExit().join());
    dfs.close();
    ports.close();
  }
}
