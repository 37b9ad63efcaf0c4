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
 * A formatted ZooKeeper and three journal nodes in this JVM. Their secrets are those of a {@link
 * MiniCluster} in the same directory.
 */
public final class MiniJournal implements AutoCloseable {
  private static final int NODES = 3;
  private static final String ANY_PORT = "127.0.0.1:0";

  private final Path dir;
  private final Map<String, String> settings = new HashMap<>();
  private final List<Daemon> nodes = new ArrayList<>();
  private final Daemon zooKeeper;

  private MiniJournal(Path dir) throws EbbException {
    this.dir = dir;
    Provisioning.ensure(config());
    Map<String, String> own =
        Map.of(Settings.ZOOKEEPER_DIR.key(), "../zk1", Settings.ZOOKEEPER_ADDRESS.key(), ANY_PORT);
    zooKeeper = EmbeddedZooKeeper.start(config().with(own));
    settings.put(Settings.ZOOKEEPER_QUORUM.key(), zooKeeper.address().toString());
  }

  public static MiniJournal start(Path dir) throws EbbException {
    return new MiniJournal(dir).startNodes(/* format= */ true);
  }

  /** With what an earlier one left in that directory. */
  public static MiniJournal resume(Path dir) throws EbbException {
    return new MiniJournal(dir).startNodes(/* format= */ false);
  }

  private MiniJournal startNodes(boolean format) throws EbbException {
    try {
      if (format) {
        ZnodeFormat.format(config(), false);
      }
      for (int node = 1; node <= NODES; node++) {
        String nodeDir = dir.resolve("jn" + node).toAbsolutePath().toString();
        Map<String, String> own =
            Map.of(Settings.JOURNAL_DIR.key(), nodeDir, Settings.JOURNAL_ADDRESS.key(), ANY_PORT);
        nodes.add(JournalNode.start(config().with(own)));
      }
      return this;
    } catch (EbbException e) {
      close();
      throw e;
    }
  }

  /** ZooKeeper's address. */
  public Map<String, String> settings() {
    return Map.copyOf(settings);
  }

  private Config config() throws EbbException {
    return Config.of(dir.resolve("conf"), settings);
  }

  @Override
  public void close() {
    nodes.forEach(Daemon::close);
    zooKeeper.close();
  }
}
