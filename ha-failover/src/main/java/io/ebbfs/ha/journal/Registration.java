package io.ebbfs.ha.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.ha.zookeeper.Quorum;
import org.apache.bookkeeper.proto.BookieServiceInfoFormat;
import org.apache.bookkeeper.util.BookKeeperConstants;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.utils.ZKPaths;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.data.Stat;

/**
 * The ephemeral znode from which namenodes learn a journal node's address. A bookie left to
 * register itself waits for its former session to expire, and stops if that takes too long.
 */
record Registration(Quorum quorum, CuratorFramework client) {
  /** The id that the format gave to BookKeeper's metadata. */
  String instance() throws EbbException {
    quorum.requireFormatted(client);
    String path = ZKPaths.makePath(quorum.znodes().bookKeeper(), BookKeeperConstants.INSTANCEID);
    try {
      return new String(client.getData().forPath(path), UTF_8);
    } catch (Exception e) {
      throw quorum.explain(e);
    }
  }

  /** Makes the znode this session's, if it is not yet. */
  void ensure(JournalDirectory dir, HostAndPort address) throws EbbException {
    String path =
        ZKPaths.makePath(
            quorum.znodes().bookKeeper(), BookKeeperConstants.AVAILABLE_NODE, dir.nodeId());
    try {
      Stat found = client.checkExists().forPath(path);
      long session = client.getZookeeperClient().getZooKeeper().getSessionId();
      if (found == null || found.getEphemeralOwner() != session) {
        dir.requireInstance(instance());
        // The directory's lock shows that the former owner is gone.
        client.delete().quietly().forPath(path);
        client.create().withMode(CreateMode.EPHEMERAL).forPath(path, describe(address));
      }
    } catch (Exception e) {
      throw quorum.explain(e);
    }
  }

  private static byte[] describe(HostAndPort address) {
    BookieServiceInfoFormat info = new BookieServiceInfoFormat();
    info.addEndpoint()
        .setId("bookie")
        .setProtocol("bookie-rpc")
        .setHost(address.getHost())
        .setPort(address.getPort());
    return info.toByteArray();
  }
}
