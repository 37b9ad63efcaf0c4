package io.ebbfs.ha.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Longs;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog.Identity;
import io.ebbfs.ha.zookeeper.Quorum;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException;

/** How much of the log each namenode has on its own disk, as "LOG_ID POSITION" in a znode each. */
final class SyncedPositions {
  private final Quorum quorum;
  private final CuratorFramework client;
  private final List<String> namenodes;
  private final Map<String, Long> unpublished = new ConcurrentHashMap<>();

  SyncedPositions(Quorum quorum, CuratorFramework client, List<String> namenodes) {
    this.quorum = quorum;
    this.client = client;
    this.namenodes = namenodes;
  }

  void note(String namenode, long position) {
    unpublished.put(namenode, position);
  }

  void publish(Identity log) throws EbbException {
    for (Map.Entry<String, Long> said : Map.copyOf(unpublished).entrySet()) {
      byte[] text = (log.logId() + " " + said.getValue()).getBytes(UTF_8);
      try {
        client.create().orSetData().forPath(quorum.znodes().syncedPosition(said.getKey()), text);
      } catch (Exception e) {
        throw quorum.explain(e);
      }
      unpublished.remove(said.getKey(), said.getValue());
    }
  }

  /** A namenode that has said nothing about this log has 0. */
  Map<String, Long> read(Identity log) throws EbbException {
    Map<String, Long> positions = new HashMap<>();
    String prefix = log.logId() + " ";
    for (String namenode : namenodes) {
      String text = text(namenode);
      Long position =
          text.startsWith(prefix) ? Longs.tryParse(text.substring(prefix.length())) : null;
      positions.put(namenode, Objects.requireNonNullElse(position, 0L));
    }
    return positions;
  }

  private String text(String namenode) throws EbbException {
    try {
      return new String(client.getData().forPath(quorum.znodes().syncedPosition(namenode)), UTF_8);
    } catch (KeeperException.NoNodeException e) {
      return "";
    } catch (Exception e) {
      throw quorum.explain(e);
    }
  }
}
