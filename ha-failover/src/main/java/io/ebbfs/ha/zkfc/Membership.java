package io.ebbfs.ha.zkfc;

import static io.ebbfs.common.config.Settings.ZOOKEEPER_PARENT;
import static io.ebbfs.common.config.Settings.ZOOKEEPER_QUORUM;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.ha.log.BookKeeperEditLog;
import io.ebbfs.ha.zookeeper.Quorum;
import io.ebbfs.proto.RoleStatus;
import java.util.Optional;

/** Checks that the namenode is the one that this ZKFC is meant for, and of ZooKeeper's cluster. */
final class Membership {
  private final Config config;
  private final Quorum quorum;
  private final NamenodeAddress namenode;
  private String confirmedClusterId = "";

  Membership(Config config, Quorum quorum, NamenodeAddress namenode) {
    this.config = config;
    this.quorum = quorum;
    this.namenode = namenode;
  }

  /** Fails with INVALID_ARGUMENT if it is not. */
  void check(RoleStatus status) throws EbbException {
    namenode.checkIs(status);
    if (status.getClusterId().equals(confirmedClusterId)) {
      return;
    }
    Optional<String> ofLog = logsClusterId();
    if (!ofLog.equals(Optional.of(status.getClusterId()))) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "%s belongs to the cluster %s, but the znode %s in ZooKeeper at %s has %s; give the ZKFC"
              + " its namenode's %s and %s.",
          namenode.id(),
          status.getClusterId(),
          quorum.znodes().parent(),
          quorum.connectString(),
          ofLog.map(id -> "the log of the cluster " + id).orElse("no log"),
          ZOOKEEPER_QUORUM.key(),
          ZOOKEEPER_PARENT.key());
    }
    confirmedClusterId = status.getClusterId();
  }

  private Optional<String> logsClusterId() throws EbbException {
    try (EditLog log = BookKeeperEditLog.open(config)) {
      return log.identity().map(EditLog.Identity::clusterId);
    }
  }
}
