package io.ebbfs.ha.log;

import static io.ebbfs.ha.log.JournalNodes.QUORUM;
import static io.ebbfs.proto.ErrorCode.IN_PROGRESS;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import com.codahale.metrics.MetricRegistry;
import com.google.common.collect.Lists;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import io.ebbfs.common.Worker;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.common.metrics.Readings;
import io.ebbfs.ha.log.JournalNodes.RollCall;
import io.ebbfs.ha.log.ListZnode.Versioned;
import io.ebbfs.ha.zookeeper.Quorum;
import java.time.Duration;
import java.util.Optional;
import org.apache.bookkeeper.client.api.WriteHandle;
import org.apache.curator.framework.CuratorFramework;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The shared log, as BookKeeper ledgers that a znode lists. Two rules make it safe. No entry goes
 * to a ledger before it is listed. And a takeover fences every open ledger of one version of the
 * list, and then replaces that very version.
 */
public final class BookKeeperEditLog implements EditLog {
  private static final Logger LOG = LoggerFactory.getLogger(BookKeeperEditLog.class);
  private static final Duration CHORE_PERIOD = Duration.ofMillis(500);

  /** How long a takeover goes on trying, if the list keeps changing under it. */
  private static final Duration TAKEOVER_RETRIES = Duration.ofSeconds(2);

  private final Config config;
  private final Quorum quorum;
  private final Retention retention;
  private final CuratorFramework client;
  private final LogReader reader = new LogReader();
  private final ListZnode znode;
  private final SyncedPositions synced;
  private final MetricRegistry metrics = new MetricRegistry();
  private final Worker chores = new Worker("shared-log-chores", metrics, this::doChores);

  private @Nullable Ledgers ledgers;
  private boolean closed;
  private volatile @Nullable LogAppender appender;

  /** The log that the caller has seen, so that one made anew is never mistaken for it. */
  private volatile @Nullable Identity expected;

  private volatile boolean hasRead;
  private volatile boolean warm;

  private BookKeeperEditLog(Config config, Duration fenceLife) throws EbbException {
    this.config = config;
    this.quorum = Quorum.of(config);
    this.retention = Retention.of(config, fenceLife);
    this.client = quorum.newClient();
    this.znode = new ListZnode(quorum, client, reader::nudge);
    this.synced =
        new SyncedPositions(
            quorum, client, Lists.transform(NamenodeAddress.all(config), NamenodeAddress::id));
  }

  /** Returns at once, whether or not ZooKeeper and the journal nodes are up. */
  public static BookKeeperEditLog open(Config config) throws EbbException {
    return open(config, Retention.FENCE_LIFE);
  }

  static BookKeeperEditLog open(Config config, Duration fenceLife) throws EbbException {
    BookKeeperEditLog log = new BookKeeperEditLog(config, fenceLife);
    log.znode.startWatching();
    log.chores.start();
    return log;
  }

  @Override
  public Optional<Identity> identity() throws EbbException {
    Optional<Identity> found = znode.find().map(read -> read.list().identity());
    found.ifPresent(identity -> expected = identity);
    return found;
  }

  @Override
  public void create(Identity identity) throws EbbException {
    znode.create(LedgerList.empty(identity));
    expected = identity;
  }

  @Override
  public Entries read(long position, Duration wait) throws EbbException {
    Deadline deadline = Deadline.in(wait);
    Entries found;
    do {
      found = readNow(position);
      hasRead = true;
    } while (found.entries().isEmpty() && reader.awaitNews(deadline));
    return found;
  }

  private Entries readNow(long position) throws EbbException {
    Optional<LedgerList> known = znode.known();
    LedgerList list = known.isPresent() ? known.get() : znode.read().list();
    try {
      return reader.read(ledgers(), checked(list), position);
    } catch (EbbException e) {
      if (e.code() != IO_ERROR) {
        throw e;
      }
      // The ledger may have been trimmed or replaced a moment ago.
      LedgerList fresh = znode.read().list();
      if (fresh.equals(list)) {
        throw e;
      }
      return reader.read(ledgers(), checked(fresh), position);
    }
  }

  @Override
  public void wakeReader() {
    reader.wake();
  }

  @Override
  public Appender takeOver() throws EbbException {
    closeAppender();
    Deadline retries = Deadline.in(TAKEOVER_RETRIES);
    while (true) {
      try {
        LogAppender taken = tryTakeOver();
        appender = taken;
        warm = true;
        return taken;
      } catch (EbbException e) {
        if (e.code() != IN_PROGRESS || retries.hasPassed()) {
          throw e;
        }
      }
    }
  }

  private LogAppender tryTakeOver() throws EbbException {
    Versioned read = znode.read();
    LedgerList list = checked(read.list());
    Ledgers ledgers = ledgers();
    RollCall nodes = ledgers.nodes.call(QUORUM, Ledgers.PATIENCE).requireQuorum();
    for (long id : read.list().open()) {
      list = list.sealing(ledgers.seal(id));
    }
    // Each attempt makes a ledger of its own, after it has read the list: the sweep relies on that.
    WriteHandle ledger = ledgers.create(nodes.bestOrSilent(), QUORUM);
    Deadline fenceStands = Deadline.in(retention.fenceLife());
    try {
      znode.replace(read, list.takenOverWith(ledger.getId()));
    } catch (EbbException e) {
      // It may be listed all the same, so only a sweep may delete it.
      Ledgers.release(ledger);
      throw e;
    }
    LedgerWriter writer =
        new LedgerWriter(ledgers, ledger, list.sealedEnd(), retention.fenceLife(), fenceStands);
    LogKeeper keeper = new LogKeeper(ledgers, znode, synced, retention, writer);
    return new LogAppender(writer, keeper, retention.rollBytes(), metrics);
  }

  @Override
  public void synced(String namenode, long position) {
    synced.note(namenode, position);
  }

  /** Empty unless this namenode is the appender. */
  public Optional<LogStatus> status() {
    return Optional.ofNullable(appender).flatMap(LogAppender::status);
  }

  /** Its workers' restarts, and the {@linkplain #status status} if there is one. */
  @Override
  public MetricRegistry metrics() {
    MetricRegistry whole = new MetricRegistry();
    whole.registerGauge("log", this::readings);
    return whole;
  }

  private Readings readings() {
    Readings readings = Readings.of(metrics);
    status()
        .ifPresent(
            seen ->
                readings
                    .add("log.ledgers", seen.ledgers())
                    .add("log.bytes", seen.bytes())
                    .add("log.under-replicated-ledgers", seen.underReplicated())
                    .add("log.journal-nodes", seen.journalNodes()));
    return readings;
  }

  private LedgerList checked(LedgerList list) throws EbbException {
    Identity seen = expected;
    if (seen == null) {
      expected = list.identity();
    } else if (!seen.equals(list.identity())) {
      throw new EbbException(REFUSED, "The shared log has been made anew; restart this namenode.");
    }
    return list;
  }

  private synchronized Ledgers ledgers() throws EbbException {
    if (closed) {
      throw new EbbException(REFUSED, "The shared log has been closed.");
    }
    if (ledgers == null) {
      ledgers = Ledgers.connect(config, quorum);
    }
    return ledgers;
  }

  private Duration doChores() {
    try {
      Identity log = expected;
      if (log != null) {
        synced.publish(log);
      }
      if (hasRead && !warm) {
        rehearseTakeover(ledgers());
        warm = true;
      }
    } catch (EbbException e) {
      LOG.debug("Put off: {}", e.getMessage());
    }
    return CHORE_PERIOD;
  }

  /** Loads the classes that a failover would wait for, on a ledger that is never listed. */
  private static void rehearseTakeover(Ledgers ledgers) throws EbbException {
    RollCall nodes = ledgers.nodes.call(QUORUM, Ledgers.PATIENCE).requireQuorum();
    WriteHandle scratch = ledgers.create(nodes.bestOrSilent(), QUORUM);
    try {
      ledgers.await(scratch.appendAsync(new byte[1]));
      ledgers.seal(scratch.getId());
    } finally {
      Deadline.in(Ledgers.PATIENCE).tryAwait(scratch.closeAsync());
      ledgers.delete(scratch.getId());
    }
  }

  private void closeAppender() {
    LogAppender last = appender;
    if (last != null) {
      last.close();
    }
  }

  @Override
  public void close() {
    closeAppender();
    reader.wake();
    chores.close();
    synchronized (this) {
      if (!closed && ledgers != null) {
        ledgers.close();
      }
      closed = true;
    }
    znode.close();
    client.close();
  }
}
