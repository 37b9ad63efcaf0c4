package io.ebbfs.ha.zkfc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.ebbfs.common.EbbException;
import io.ebbfs.ha.zookeeper.Quorum;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.recipes.leader.LeaderLatch;
import org.apache.curator.framework.recipes.leader.LeaderLatchListener;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One ZKFC's part in the election: a Curator latch, checked against what ZooKeeper really has. */
final class Election {
  private static final Logger LOG = LoggerFactory.getLogger(Election.class);

  /** ZooKeeper ends the name of a sequential znode with so many digits. */
  private static final int SEQUENCE_DIGITS = 10;

  private record Candidacy(String path, String namenode, long session) {}

  private final CuratorFramework client;
  private final Quorum quorum;
  private final String id;
  private final Runnable news;
  private final Watcher watcher;
  private volatile @Nullable LeaderLatch latch;
  private volatile boolean seenInQueue;
  private long session;

  /** {@code news} is run, on any thread, when the candidates or the connection change. */
  Election(CuratorFramework client, Quorum quorum, String id, Runnable news) {
    this.client = client;
    this.quorum = quorum;
    this.id = id;
    this.news = news;
    this.watcher = event -> news.run();
    client
        .getConnectionStateListenable()
        .addListener(
            (unused, state) -> {
              seenInQueue = false;
              news.run();
            });
  }

  boolean isConnected() {
    return client.getZookeeperClient().isConnected();
  }

  /** By the last look, unless the connection has changed since. */
  boolean isIn() {
    // A look that began before the connection broke may have ended after that.
    return seenInQueue && latch != null && isConnected();
  }

  boolean holdsTheLatch() {
    LeaderLatch current = latch;
    return current != null && current.hasLeadership();
  }

  Standing look() throws EbbException {
    try {
      long now = client.getZookeeperClient().getZooKeeper().getSessionId();
      if (now != session) {
        beginSession(now);
      }
      LeaderLatch current = latch;
      String ownPath = current == null ? null : current.getOurPath();
      List<Candidacy> queue = candidacies();
      if (current == null || ownPath != null) {
        reconcile(queue, ownPath);
      }
      // By the session, as the watch may fire before the latch has heard of its znode.
      noteSeen(queue.stream().anyMatch(candidacy -> candidacy.session() == now));
      Optional<Candidacy> first = queue.stream().findFirst();
      return new Standing(
          holdsTheLatch() && first.filter(holder -> holder.path().equals(ownPath)).isPresent(),
          first.filter(this::isOthers).isPresent(),
          queue.stream().anyMatch(this::isOthers));
    } catch (Exception e) {
      throw quorum.explain(e);
    }
  }

  /** A change is news, so that the next health check tells the namenode at once. */
  private void noteSeen(boolean seen) {
    if (seen != seenInQueue) {
      seenInQueue = seen;
      news.run();
    }
  }

  /** What an earlier session left for this namenode would hold up the other until it expired. */
  private void beginSession(long now) throws Exception {
    withdraw();
    quorum.requireFormatted(client);
    for (Candidacy stale : candidacies()) {
      if (!isOthers(stale)) {
        client.delete().quietly().forPath(stale.path());
      }
    }
    client
        .create()
        .creatingParentContainersIfNeeded()
        .withMode(CreateMode.EPHEMERAL_SEQUENTIAL)
        .forPath(quorum.znodes().zkfcs() + "/" + id + "-");
    session = now;
  }

  /** The latch misses both the loss of its znode and one whose creation it never heard of. */
  private void reconcile(List<Candidacy> queue, @Nullable String ownPath) throws Exception {
    for (Candidacy candidacy : queue) {
      if (candidacy.session() == session && !candidacy.path().equals(ownPath)) {
        client.delete().quietly().forPath(candidacy.path());
      }
    }
    if (ownPath != null
        && queue.stream().noneMatch(candidacy -> candidacy.path().equals(ownPath))) {
      withdraw();
    }
  }

  private boolean isOthers(Candidacy candidacy) {
    return !candidacy.namenode().equals(id);
  }

  /** In the order in which they get the latch. */
  private List<Candidacy> candidacies() throws Exception {
    String parent = quorum.znodes().election();
    List<String> names =
        new ArrayList<>(client.getChildren().usingWatcher(watcher).forPath(parent));
    names.sort(
        Comparator.comparing(name -> name.substring(Math.max(0, name.length() - SEQUENCE_DIGITS))));
    List<Candidacy> queue = new ArrayList<>();
    for (String name : names) {
      String path = parent + "/" + name;
      Stat stat = new Stat();
      try {
        byte[] namenode = client.getData().storingStatIn(stat).forPath(path);
        queue.add(new Candidacy(path, new String(namenode, UTF_8), stat.getEphemeralOwner()));
      } catch (KeeperException.NoNodeException withdrawn) {
        // The watch has fired, so another look follows.
      }
    }
    return queue;
  }

  /** Joins at the back, unless it is in already. */
  void stand() throws EbbException {
    if (latch != null) {
      return;
    }
    LeaderLatch joining = new LeaderLatch(client, quorum.znodes().election(), id);
    joining.addListener(
        new LeaderLatchListener() {
          @Override
          public void isLeader() {
            news.run();
          }

          @Override
          public void notLeader() {
            news.run();
          }
        });
    try {
      joining.start();
    } catch (Exception e) {
      throw quorum.explain(e);
    }
    latch = joining;
    LOG.debug("Joined the election");
  }

  /** It does not wait for ZooKeeper. */
  void withdraw() throws EbbException {
    LeaderLatch leaving = latch;
    if (leaving == null) {
      return;
    }
    latch = null;
    try {
      leaving.close();
    } catch (IOException e) {
      throw quorum.explain(e);
    }
    LOG.debug("Left the election");
  }
}
