package io.ebbfs.testcluster.bench;

import com.google.common.collect.ImmutableList;
import com.google.common.io.Closer;
import com.google.common.net.HostAndPort;
import io.ebbfs.cli.cluster.ClusterDir;
import io.ebbfs.cli.cluster.Member;
import io.ebbfs.cli.cluster.ProcessId;
import io.ebbfs.cli.cluster.Stopper;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbClient;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.Credential;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.SafeModeRequest;
import io.ebbfs.testcluster.EbbLauncher;
import io.ebbfs.testcluster.Polling;
import io.ebbfs.testcluster.bench.standin.EbbStandIns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Ebb as {@code ebb cluster start} makes it. No setting is changed, unless TLS is asked for. */
final class EbbContender implements Contender {
  private final Path dir;
  private final ClusterDir cluster;
  private final Path conf;
  private final EbbLauncher ebb;
  private final boolean tls;
  private final Closer commands = Closer.create();
  private @Nullable EbbAdmin admin;

  EbbContender(Path dir, boolean tls) {
    this.dir = dir;
    this.tls = tls;
    cluster = new ClusterDir(dir.resolve("ebb"));
    conf = cluster.root().resolve("conf");
    ebb =
        EbbLauncher.of(Checkout.HOME, dir)
            .with("EBB_CONF_DIR", conf.toString())
            .with("EBB_TOKEN_FILE", "");
  }

  @Override
  public void start() throws IOException, InterruptedException {
    startWith("--datanodes", String.valueOf(DATANODES));
  }

  void startWith(String... nodes) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of("cluster", "start"));
    command.addAll(List.of("--dir", cluster.root().toString()));
    command.addAll(List.of(nodes));
    if (tls) {
      command.addAll(List.of("-D", "ebb.tls=always"));
    }
    launch(command.toArray(String[]::new)).await().orThrow();
  }

  @Override
  public ProcessBuilder startForStandIns(List<String> addresses)
      throws IOException, InterruptedException {
    // A local cluster has at least one datanode, which must not get any of the blocks.
    startWith("--datanodes", "1", "-D", "dfs.replication=3");
    killAndAwaitStale("dn1");
    declareDead("dn1");
    return Commands.java(
        dir,
        List.of(
            "-XX:+UseParallelGC", "-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider"),
        List.of(Checkout.HARNESS_CLASSES, Checkout.HOME.resolve("cli/target/lib/*")),
        EbbStandIns.class.getName(),
        ImmutableList.<String>builder().add(conf.toString()).addAll(addresses).build());
  }

  /** A command that starts daemons must end before they are killed. */
  private EbbLauncher.Running launch(String... arguments) throws IOException {
    EbbLauncher.Running command = ebb.start(arguments);
    commands.register(command::close);
    return command;
  }

  private Config config() throws EbbException {
    return Config.load(conf, Map.of());
  }

  EbbAdmin admin() throws EbbException {
    if (admin == null) {
      admin = EbbAdmin.connect(config(), token());
    }
    return admin;
  }

  private Credential token() throws EbbException {
    return Credential.ofUser(config(), Map.of(), dir);
  }

  @Override
  public Map<String, String> clientSettings() throws IOException {
    return Map.of("fs.defaultFS", "ebb://" + namenodeAddress(), "fs.ebb.conf.dir", conf.toString());
  }

  @Override
  public Map<String, ProcessHandle> daemons() throws IOException {
    Map<String, ProcessHandle> daemons = new LinkedHashMap<>();
    for (Member member : cluster.members()) {
      member
          .process()
          .filter(ProcessId::isRunning)
          .flatMap(process -> ProcessHandle.of(process.pid()))
          .ifPresent(process -> daemons.put(member.name(), process));
    }
    return daemons;
  }

  @Override
  public Map<String, Long> replicas() throws IOException {
    Map<String, Long> replicas = new LinkedHashMap<>();
    for (DatanodeReport node : admin().report().getDatanodesList()) {
      if (node.getAdminState() == AdminState.NORMAL && node.getLiveness() == Liveness.LIVE) {
        replicas.put(node.getAddress().getName(), node.getBlocks());
      }
    }
    return replicas;
  }

  @Override
  public void exclude(List<String> nodes) throws IOException {
    Files.write(conf.resolve("dfs.exclude"), nodes);
    admin().refreshNodes(false, false);
  }

  @Override
  public State stateOf(String node) throws IOException {
    for (DrainStatus drain : admin().drains(List.of()).getDrainsList()) {
      if (drain.getNode().equals(node)) {
        return drain.getState() == AdminState.DECOMMISSIONED
            ? State.DECOMMISSIONED
            : State.DRAINING;
      }
    }
    return State.IN_SERVICE;
  }

  @Override
  public void kill(String node) throws IOException {
    Stopper.kill(cluster.members(List.of(node)));
  }

  /** Nothing is repaired for a node that is only stale. */
  void killAndAwaitStale(String node) throws IOException, InterruptedException {
    kill(node);
    Polling.until(node + " to be missed", () -> !replicas().containsKey(node));
  }

  /** As {@code ebb node remove --force}, which spares the wait of ten minutes. */
  void declareDead(String node) throws IOException {
    admin().removeNodes(List.of(node), true);
  }

  @Override
  public void addDatanode() throws IOException, InterruptedException {
    launch("cluster", "add-datanode", "--dir", cluster.root().toString()).await().orThrow();
  }

  @Override
  public void stopNamenode() throws IOException, InterruptedException {
    commands.close();
    ebb.run("cluster", "stop", "--dir", cluster.root().toString(), NAMENODE);
  }

  @Override
  public long launchNamenode() throws IOException, InterruptedException {
    AtomicLong lastAbsent = new AtomicLong(System.nanoTime());
    launch("cluster", "restart", "--dir", cluster.root().toString(), NAMENODE);
    Polling.until(
        "the namenode's process",
        () -> {
          long looked = System.nanoTime();
          boolean runs = daemons().containsKey(NAMENODE);
          if (!runs) {
            lastAbsent.set(looked);
          }
          return runs;
        });
    return lastAbsent.get();
  }

  @Override
  public HostAndPort namenodeAddress() throws IOException {
    return config().get(Settings.NAMENODE_ADDRESS);
  }

  @Override
  public boolean answers() {
    try (EbbClient client = EbbClient.connect(config(), token())) {
      return client.status(EbbPath.of("/")).getDirectory();
    } catch (IOException notYet) {
      return false;
    }
  }

  @Override
  public boolean isInSafeMode() throws IOException {
    return admin().safeMode(SafeModeRequest.Action.GET).getOn();
  }

  @Override
  public String listRoot() throws IOException, InterruptedException {
    return ebb.run("dfs", "-ls", "/").out();
  }

  @Override
  public void close() throws IOException {
    commands.close();
    Stopper.kill(cluster.members());
    if (admin != null) {
      admin.close();
    }
  }
}
