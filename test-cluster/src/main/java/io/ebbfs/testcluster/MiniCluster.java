package io.ebbfs.testcluster;

import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.ebbfs.cli.cluster.Ports;
import io.ebbfs.cli.daemon.WebServer;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbClient;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.config.TlsMode;
import io.ebbfs.common.security.Provisioning;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.datanode.DataNode;
import io.ebbfs.datanode.files.FileLayer;
import io.ebbfs.namenode.NameNode;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.RefreshNodesResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.awaitility.Awaitility;
import org.jspecify.annotations.Nullable;

/**
 * A real namenode and datanodes in this JVM, with real sockets and disks. The datanodes are {@code
 * dn1}, {@code dn2}, ... on the hosts {@code node1.example.com}, ... No name is ever looked up.
 */
public final class MiniCluster implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private final Path dir;
  private final Ports ports = new Ports(Set.of());
  private final Map<String, String> settings = new LinkedHashMap<>();
  private final Map<String, Map<String, String>> datanodeSettings = new LinkedHashMap<>();
  private final Map<String, DataNode> running = new LinkedHashMap<>();
  private final EbbClient client;
  private final EbbAdmin admin;
  private final boolean paired;
  private @Nullable NameNode namenode;
  private boolean servesHttp;
  private volatile Duration skew = Duration.ZERO;
  private @Nullable WebServer web;
  private UnaryOperator<FileLayer> fileLayer = UnaryOperator.identity();

  /** It has no namenode or datanode yet. */
  MiniCluster(Path dir, Map<String, String> extraSettings) throws IOException {
    this.dir = dir;
    Files.createDirectories(confDir());
    Files.writeString(includeFile(), "");
    Files.writeString(excludeFile(), "");
    settings.put(Settings.NAMENODE_ADDRESS.key(), ports.next());
    settings.put(Settings.NAMENODE_HTTP_ADDRESS.key(), ports.next());
    settings.put(Settings.NAME_DIR.key(), "../nn1");
    settings.put(Settings.HOSTS.key(), "dfs.include");
    settings.put(Settings.HOSTS_EXCLUDE.key(), "dfs.exclude");
    configure(extraSettings);
    if (config().get(Settings.TLS) == TlsMode.ALWAYS) {
      Provisioning.ensure(config());
    }
    Secrets.of(config()).createIfMissing();
    paired = NamenodeAddress.isPair(config());
    client = EbbClient.connect(config());
    admin = EbbAdmin.connect(config());
  }

  public static MiniCluster start(Path dir, int datanodes) throws IOException {
    return start(dir, datanodes, 1, Map.of());
  }

  /** Racks are dealt to the datanodes in turn. Returns when every node has reported. */
  public static MiniCluster start(Path dir, int datanodes, int racks, Map<String, String> settings)
      throws IOException {
    MiniCluster cluster = new MiniCluster(dir, settings);
    try {
      NameNode.format(cluster.config());
      cluster.startNamenode();
      for (int i = 0; i < datanodes; i++) {
        cluster.addDatanode("/r" + (i % racks + 1), Map.of());
      }
      return cluster;
    } catch (IOException | RuntimeException e) {
      cluster.close();
      throw e;
    }
  }

  public Path confDir() {
    return dir.resolve("conf");
  }

  public Path includeFile() {
    return confDir().resolve("dfs.include");
  }

  public Path excludeFile() {
    return confDir().resolve("dfs.exclude");
  }

  /** Where a daemon, {@code nn1} or a datanode, keeps its data. */
  public Path dataDir(String name) {
    return dir.resolve(name);
  }

  public Config config() throws EbbException {
    return Config.load(confDir(), Map.of());
  }

  /** Saves settings in {@code ebb.properties}. An empty value unsets a key. */
  public void configure(Map<String, String> changes) throws IOException {
    settings.putAll(changes);
    Files.write(
        confDir().resolve(Config.FILE_NAME),
        settings.entrySet().stream().map(line -> line.getKey() + "=" + line.getValue()).toList());
  }

  public EbbClient client() {
    return client;
  }

  public EbbAdmin admin() {
    return admin;
  }

  public NameNode namenode() {
    return requireNonNull(namenode, "the namenode is stopped");
  }

  public DataNode datanode(String name) {
    return requireNonNull(running.get(name), name + " is stopped");
  }

  /** Returns when it has started and the running datanodes have reported to it. */
  public void startNamenode() throws IOException {
    namenode = NameNode.start(config(), name -> List.of(), () -> Instant.now().plus(skew));
    if (servesHttp) {
      serveHttp();
    }
    running.keySet().forEach(this::awaitReported);
  }

  /** Puts the clock of the namenode's edits ahead by so much, or behind. */
  public void skewClock(Duration ahead) {
    skew = ahead;
  }

  /** Gives the namenode its HTTP server, now and after each restart. Returns its URL. */
  public String serveHttp() throws EbbException {
    servesHttp = true;
    if (web == null) {
      web = WebServer.bind(config(), Settings.NAMENODE_HTTP_ADDRESS);
      web.serve(namenode());
    }
    return web.url();
  }

  public void stopNamenode() {
    if (web != null) {
      web.close();
      web = null;
    }
    if (namenode != null) {
      namenode.close();
      namenode = null;
    }
  }

  /** Returns its name, when it has reported. */
  public String addDatanode(String rack, Map<String, String> ownSettings) throws IOException {
    int number = datanodeSettings.size() + 1;
    String name = "dn" + number;
    Map<String, String> own = new HashMap<>();
    own.put(Settings.DATANODE_NAME.key(), name);
    own.put(Settings.DATANODE_HOSTNAME.key(), "node" + number + ".example.com");
    own.put(Settings.RACK.key(), rack);
    own.put(Settings.DATA_DIRS.key(), "../" + name);
    own.put(Settings.DATANODE_ADDRESS.key(), ports.next());
    own.put(Settings.TRANSFER_ADDRESS.key(), ports.next());
    own.putAll(ownSettings);
    datanodeSettings.put(name, own);
    startDatanode(name);
    return name;
  }

  /** Datanodes that start from now on change their files through this layer. */
  public void useFileLayer(UnaryOperator<FileLayer> layer) {
    fileLayer = layer;
  }

  public Config datanodeConfig(String name) throws EbbException {
    return Config.load(confDir(), requireNonNull(datanodeSettings.get(name)));
  }

  /** Changes a datanode's own settings, for its next start. */
  public void configureDatanode(String name, Map<String, String> changes) {
    requireNonNull(datanodeSettings.get(name)).putAll(changes);
  }

  /** Returns when it has reported. */
  public void startDatanode(String name) throws IOException {
    running.put(name, DataNode.start(datanodeConfig(name), fileLayer));
    awaitReported(name);
  }

  /** Returns when the namenode, if it is up, has noticed. */
  public void stopDatanode(String name) {
    DataNode node = datanode(name);
    running.remove(name);
    node.close();
    if (namenode != null || paired) {
      awaitNode(node, "gone", report -> report.getLiveness() != Liveness.LIVE);
    }
  }

  /** Stops a datanode and deletes all that it stored. */
  public void wipe(String name) throws IOException {
    stopDatanode(name);
    MoreFiles.deleteRecursively(dataDir(name), RecursiveDeleteOption.ALLOW_INSECURE);
  }

  /** Makes these the lines of the exclude file, and refreshes the nodes. */
  public RefreshNodesResponse exclude(String... entries) throws IOException {
    Files.write(excludeFile(), List.of(entries));
    return admin.refreshNodes(false, false);
  }

  /** The newest node of that name. */
  public DatanodeReport reportOf(String name) throws EbbException {
    return admin.report().getDatanodesList().stream()
        .filter(node -> node.getAddress().getName().equals(name))
        .findFirst()
        .orElseThrow();
  }

  public ClusterReport awaitSettled() {
    return awaitReport("settled", ClusterReport::getSettled);
  }

  public ClusterReport awaitReport(String what, Predicate<ClusterReport> condition) {
    return Awaitility.await(what)
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(10))
        .pollInSameThread()
        .until(admin::report, condition);
  }

  private void awaitReported(String name) {
    awaitNode(datanode(name), "reported", DatanodeReport::getReported);
  }

  private void awaitNode(DataNode node, String what, Predicate<DatanodeReport> condition) {
    awaitReport(
        "the datanode at " + node.address() + " " + what,
        report ->
            report.getDatanodesList().stream()
                .filter(each -> each.getAddress().getId().equals(node.id().value()))
                .anyMatch(condition));
  }

  @Override
  public void close() throws IOException {
    client.close();
    admin.close();
    running.values().forEach(DataNode::close);
    stopNamenode();
    ports.close();
  }
}
