package io.ebbfs.ha.log;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.IN_PROGRESS;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.common.EbbException;
import io.ebbfs.ha.zookeeper.Quorum;
import java.util.Optional;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.cache.ChildData;
import org.apache.curator.framework.recipes.cache.CuratorCache;
import org.apache.curator.framework.recipes.cache.CuratorCacheListener;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/** The ledger list in ZooKeeper. It changes only by compare-and-set. Any thread may call. */
final class ListZnode implements AutoCloseable {
  record Versioned(LedgerList list, int version) {}

  private final Quorum quorum;
  private final CuratorFramework client;
  private final String path;
  private final CuratorCache watch;
  private final Runnable onChange;
  private volatile @Nullable Versioned newest;
  private volatile boolean hasWaitedToConnect;
  private volatile boolean foundClosed;

  ListZnode(Quorum quorum, CuratorFramework client, Runnable onChange) {
    this.quorum = quorum;
    this.client = client;
    this.path = quorum.znodes().ledgerList();
    this.onChange = onChange;
    this.watch = CuratorCache.build(client, path, CuratorCache.Options.SINGLE_NODE_CACHE);
  }

  void startWatching() {
    watch
        .listenable()
        .addListener(
            CuratorCacheListener.builder().forCreatesAndChanges((was, now) -> seen(now)).build());
    watch.start();
  }

  private void seen(ChildData znode) {
    remember(new Versioned(LedgerList.parse(znode.getData()), znode.getStat().getVersion()));
  }

  private synchronized Versioned remember(Versioned found) {
    Versioned known = newest;
    if (known == null
        || found.version() > known.version()
        || !found.list().identity().equals(known.list().identity())) {
      newest = found;
      onChange.run();
    }
    return found;
  }

  /** The newest list that has been seen, if any. It costs no call. */
  Optional<LedgerList> known() {
    return Optional.ofNullable(newest).map(Versioned::list);
  }

  /** Asks ZooKeeper. Empty if the log has not been created. */
  Optional<Versioned> find() throws EbbException {
    awaitFirstConnection();
    try {
      Stat stat = new Stat();
      byte[] bytes = client.getData().storingStatIn(stat).forPath(path);
      return Optional.of(remember(new Versioned(LedgerList.parse(bytes), stat.getVersion())));
    } catch (KeeperException.NoNodeException e) {
      quorum.requireFormatted(client);
      return Optional.empty();
    } catch (IllegalArgumentException e) {
      throw new EbbException(
          IO_ERROR,
          "The znode %s is damaged or is from a newer version of Ebb: %s.",
          path,
          e.getMessage());
    } catch (Exception e) {
      throw quorum.explain(e);
    }
  }

  Versioned read() throws EbbException {
    return find()
        .orElseThrow(
            () ->
                new EbbException(
                    REFUSED,
                    "There is no shared log at the znode %s; run 'ebb namenode -format' for a new"
                        + " cluster, or 'ebb namenode -initializeSharedEdits' for one with data.",
                    path));
  }

  void create(LedgerList list) throws EbbException {
    byte[] bytes = list.toBytes();
    awaitFirstConnection();
    quorum.requireFormatted(client);
    try {
      client.create().forPath(path, bytes);
      remember(new Versioned(list, 0));
    } catch (KeeperException.NodeExistsException e) {
      throw new EbbException(
          ALREADY_EXISTS, "There is already a shared log at the znode %s.", path);
    } catch (Exception e) {
      throw quorum.explain(e);
    }
  }

  /**
   * Fails with IN_PROGRESS if the list has changed since it was read. After any other failure the
   * change may have been made, or may yet be.
   */
  Versioned replace(Versioned read, LedgerList changed) throws EbbException {
    try {
      Stat stat = client.setData().withVersion(read.version()).forPath(path, changed.toBytes());
      return remember(new Versioned(changed, stat.getVersion()));
    } catch (KeeperException.BadVersionException e) {
      throw new EbbException(
          IN_PROGRESS, "The other namenode is changing the shared log; try again.");
    } catch (Exception e) {
      throw quorum.explain(e);
    }
  }

  /** A JVM that has only just started needs longer than a call would wait. */
  private void awaitFirstConnection() throws EbbException {
    if (!hasWaitedToConnect) {
      try {
        quorum.awaitConnection(client);
      } finally {
        hasWaitedToConnect = true;
      }
    }
    if (!foundClosed) {
      quorum.requireClosed(client);
      foundClosed = true;
    }
  }

  @Override
  public void close() {
    watch.close();
  }
}
