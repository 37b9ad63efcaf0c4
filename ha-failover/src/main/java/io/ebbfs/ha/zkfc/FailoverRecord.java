package io.ebbfs.ha.zkfc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ebbfs.common.EbbException;
import io.ebbfs.ha.zookeeper.Quorum;
import io.ebbfs.proto.RoleStatus;
import io.ebbfs.proto.RoleStatus.Role;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Why the active changes. A ZKFC that gives up the latch leaves its reason in one znode, and the
 * one that next makes a namenode active moves it to another, with that namenode and the time.
 */
final class FailoverRecord {
  private static final Logger LOG = LoggerFactory.getLogger(FailoverRecord.class);

  private final CuratorFramework client;
  private final Quorum quorum;
  private final String id;
  private final String otherId;

  FailoverRecord(CuratorFramework client, Quorum quorum, String id, String otherId) {
    this.client = client;
    this.quorum = quorum;
    this.id = id;
    this.otherId = otherId;
  }

  /** A failover does not wait on a record that cannot be written. */
  void vacate(String reason) {
    try {
      write(quorum.znodes().vacancy(), reason);
    } catch (EbbException e) {
      LOG.warn("The reason for the failover is not recorded", e);
    }
  }

  /** Why there is no active with the latch. Without a word from its ZKFC, that is inferred. */
  String reason(Supplier<Optional<RoleStatus>> other) throws EbbException {
    Optional<String> given = read(quorum.znodes().vacancy());
    if (given.isPresent()) {
      return given.get();
    }
    Optional<RoleStatus> predecessor = other.get();
    if (predecessor.filter(status -> status.getRole() == Role.ACTIVE).isPresent()) {
      return "The session of %s's ZKFC ended. %s"
          .formatted(otherId, predecessor.get().getUnhealthy())
          .strip();
    }
    Optional<String> last = read(quorum.znodes().lastFailover());
    if (last.isEmpty()) {
      return "It is the first start.";
    } else if (last.get().startsWith(id + " ")) {
      return "It was the last active, and the session of its ZKFC ended.";
    }
    return "The session of %s's ZKFC ended, and %1$s %s."
        .formatted(otherId, predecessor.isEmpty() ? "does not answer" : "is standby");
  }

  void tookOver(String reason) throws EbbException {
    write(
        quorum.znodes().lastFailover(),
        "%s became the active at %s. %s".formatted(id, Instant.now(), reason));
  }

  /** The latch is held for an active again, so an old reason must not explain the next failover. */
  void filled() throws EbbException {
    try {
      client.delete().quietly().forPath(quorum.znodes().vacancy());
    } catch (Exception e) {
      throw quorum.explain(e);
    }
  }

  private Optional<String> read(String znode) throws EbbException {
    try {
      return Optional.of(new String(client.getData().forPath(znode), UTF_8));
    } catch (KeeperException.NoNodeException e) {
      return Optional.empty();
    } catch (Exception e) {
      throw quorum.explain(e);
    }
  }

  private void write(String znode, String text) throws EbbException {
    try {
      client.create().orSetData().forPath(znode, text.getBytes(UTF_8));
    } catch (Exception e) {
      throw quorum.explain(e);
    }
  }
}
