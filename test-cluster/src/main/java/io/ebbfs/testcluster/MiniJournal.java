package io.ebbfs.testcluster;

import io.ebbfs.common.Daemon;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.Provisioning;
import io.ebbfs.ha.journal.JournalNode;
import io.ebbfs.ha.zookeeper.EmbeddedZooKeeper;
import io.ebbfs.ha.zookeeper.ZnodeFormat;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A formatted ZooKeeper and three journal nodes in this JVM. Each keeps its port when restarted.
 * Their secrets are those of a {@link MiniCluster} in the same directory.
 */
public final class MiniJournal implements AutoCloseable {
  public static final int NODES = 3;
  private static final String ANY_PORT = "127.0.0.1:0";

  private final Path dir;
  private final Map<String, String> settings;
  private final List<Daemon> nodes = new ArrayList<>();
  private Daemon zooKeeper;

  private MiniJournal(Path dir, Map<String, String> settings) throws EbbException {
    this.dir = dir;
    this.settings = new HashMap<>(settings);
    Provisioning.ensure(config());
    this.zooKeeper = zooKeeperAt(ANY_PORT);
    this.settings.put(Settings.ZOOKEEPER_QUORUM.key(), zooKeeper.address().toString());
  }

  public static MiniJournal start(Path dir) throws EbbException {
    return start(dir, Map.of());
  }

  public static MiniJournal start(Path dir, Map<String, String> settings) throws EbbException {
    return new MiniJournal(dir, settings).startNodes(/* format= */ true);
  }

  /** With what an earlier one left in that directory. */
  public static MiniJournal resume(Path dir) throws EbbException {
    return new MiniJournal(dir, Map.of()).startNodes(/* format= */ false);
  }

  private MiniJournal startNodes(boolean format) throws EbbException {
    try {
      if (format) {
        ZnodeFormat.format(config(), false);
      }
      for (int node = 0; node < NODES; node++) {
        nodes.add(nodeAt(node, ANY_PORT));
      }
      return this;
    } catch (EbbException e) {
      close();
      throw e;
    }
  }

  /** The settings that it was given, and ZooKeeper's address. */
  public Map<String, String> settings() {
    return Map.copyOf(settings);
  }

  public Config config() throws EbbException {
    return Config.of(dir.resolve("conf"), settings);
  }

  /** Nodes are numbered from 0. */
  public Daemon node(int node) {
    return nodes.get(node);
  }

  public Path nodeDir(int node) {
    return dir.resolve("jn" + (node + 1));
  }

  public void stopNode(int node) {
    nodes.get(node).close();
  }

  /** Does nothing if it is running. */
  public void startNode(int node) throws EbbException {
    if (nodes.get(node).ended().isDone()) {
      nodes.set(node, nodeAt(node, nodes.get(node).address().toString()));
    }
  }

  public void stopZooKeeper() {
    zooKeeper.close();
  }

  /** Does nothing if it is running. */
  public void startZooKeeper() throws EbbException {
    if (zooKeeper.ended().isDone()) {
      zooKeeper = zooKeeperAt(zooKeeper.address().toString());
    }
  }

  private Daemon nodeAt(int node, String address) throws EbbException {
    return JournalNode.start(
        config()
            .with(
                Map.of(
                    Settings.JOURNAL_DIR.key(),
                    nodeDir(node).toAbsolutePath().toString(),
                    Settings.JOURNAL_ADDRESS.key(),
                    address)));
  }

  private Daemon zooKeeperAt(String address) throws EbbException {
    return EmbeddedZooKeeper.start(
        config()
            .with(
                Map.of(
                    Settings.ZOOKEEPER_DIR.key(),
                    "../zk1",
                    Settings.ZOOKEEPER_ADDRESS.key(),
                    address)));
  }

  @Override
  public void close() {
    nodes.forEach(Daemon::close);
    zooKeeper.close();
  }
}
