package io.ebbfs.ha.journal;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import com.codahale.metrics.Gauge;
import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.Worker;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.common.config.Hosts;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.PrivateFiles;
import io.ebbfs.ha.daemon.AssembledDaemon;
import io.ebbfs.ha.daemon.DirectoryLock;
import io.ebbfs.ha.daemon.Listener;
import io.ebbfs.ha.zookeeper.Quorum;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores one copy of the shared log. It needs ZooKeeper to start, but not to go on. */
public final class JournalNode extends AssembledDaemon {
  private static final Logger LOG = LoggerFactory.getLogger(JournalNode.class);
  private static final Duration CHECK_PERIOD = Duration.ofSeconds(1);

  private HostAndPort address;
  private volatile boolean registered;

  private JournalNode(Config config) {
    this.address = config.get(Settings.JOURNAL_ADDRESS);
  }

  public static JournalNode start(Config config) throws EbbException {
    JournalNode node = new JournalNode(config);
    try {
      node.serve(config);
      return node;
    } catch (Exception e) {
      node.close();
      throw e instanceof EbbException explained
          ? explained
          : DirectoryLock.unusable(config, Settings.JOURNAL_DIR, e);
    }
  }

  private void serve(Config config) throws Exception {
    Quorum quorum = Quorum.of(config);
    Listener listener = Listener.of(config, Settings.JOURNAL_ADDRESS);
    requireReachable(listener.endpoint(), quorum);
    parts.register(DirectoryLock.acquire(config, Settings.JOURNAL_DIR));
    Registration registration = new Registration(quorum, parts.register(quorum.connect()));
    JournalDirectory dir =
        JournalDirectory.open(config.get(Settings.JOURNAL_DIR), registration.instance());
    // Only now is it known not to be some other directory, named by mistake.
    PrivateFiles.directory(dir.root());

    EmbeddedBookie bookie = EmbeddedBookie.start(BookieSettings.of(config, dir), quorum, parts);
    address =
        parts.register(new JournalServer()).listen(listener, quorum.secret(), dir.nodeId(), bookie);
    dir.commit();
    registration.ensure(dir, address);
    registered = true;
    LOG.info("This is journal node {}", dir.nodeId());

    metrics.register("journal.registered", (Gauge<Integer>) () -> registered ? 1 : 0);
    metrics.registerGauge("directory.free.bytes", dir.root().toFile()::getUsableSpace);
    Worker registrar =
        new Worker("journal-registration", metrics, () -> stayRegistered(registration, dir));
    parts.register(registrar::close);
    registrar.start();
    Worker watch = new Worker("journal-watch", metrics, () -> watch(bookie, dir));
    parts.register(watch::close);
    watch.start();
  }

  private static void requireReachable(Endpoint endpoint, Quorum quorum) throws EbbException {
    if (Hosts.isLoopback(endpoint.host()) && !quorum.isOnLoopback()) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "This journal node would tell ZooKeeper at %s that it is at %s, which other hosts cannot"
              + " reach; give this host's name in %s or %s.",
          quorum.connectString(),
          endpoint.host(),
          Settings.HOST.key(),
          endpoint.key());
    }
  }

  private Duration stayRegistered(Registration registration, JournalDirectory dir) {
    try {
      registration.ensure(dir, address);
      if (!registered) {
        LOG.info("ZooKeeper answers again");
      }
      registered = true;
    } catch (EbbException e) {
      if (e.code() == REFUSED) {
        // ZooKeeper has lost this cluster. Going on, the bookie would delete every ledger.
        fail(e);
      } else if (registered) {
        LOG.warn("{} The journal node goes on meanwhile.", e.getMessage());
      }
      registered = false;
    }
    return CHECK_PERIOD;
  }

  private Duration watch(EmbeddedBookie bookie, JournalDirectory dir) {
    if (!bookie.isRunning()) {
      fail(
          new EbbException(
              IO_ERROR,
              "The journal node cannot write to %s; free some space there, or replace the disk.",
              dir.root()));
    }
    return CHECK_PERIOD;
  }

  /** Where namenodes reach it, by BookKeeper's protocol. */
  @Override
  public HostAndPort address() {
    return address;
  }
}
