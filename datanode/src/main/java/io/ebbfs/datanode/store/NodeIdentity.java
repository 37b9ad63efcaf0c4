package io.ebbfs.datanode.store;

import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Who the node is and the most that it has seen of its cluster. Every disk holds a copy. */
public final class NodeIdentity {
  private static final Logger LOG = LoggerFactory.getLogger(NodeIdentity.class);

  private final List<DataDirectory> directories;
  private final NodeId id;
  private String clusterId;
  private long epoch;
  private long txid;
  private long savedTxid;
  private long fence;

  /** Checks that the used directories belong together, and only then claims the blank ones. */
  NodeIdentity(List<DataDirectory> directories) throws IOException {
    this.directories = directories;
    this.clusterId = common("clusters", DiskIdentity::clusterId);
    String nodeId = common("datanodes", DiskIdentity::nodeId);
    this.id = new NodeId(nodeId.isEmpty() ? UUID.randomUUID().toString() : nodeId);
    requireDistinctDisks();
    for (DataDirectory directory : directories) {
      epoch = Math.max(epoch, directory.found.map(DiskIdentity::epoch).orElse(0L));
      txid = Math.max(txid, directory.found.map(DiskIdentity::txid).orElse(0L));
      fence = Math.max(fence, directory.found.map(DiskIdentity::fence).orElse(0L));
    }
    this.savedTxid = txid;
    for (DataDirectory directory : directories) {
      try {
        if (directory.found.isEmpty()) {
          directory.save(new DiskIdentity(clusterId, id.value(), directory.id, epoch, txid, fence));
        }
      } catch (IOException e) {
        directory.health.fail(e);
      }
    }
  }

  /** The value on which all directories that have one agree, or an empty string. */
  private String common(String owners, Function<DiskIdentity, String> field) throws EbbException {
    String common = "";
    DataDirectory first = directories.get(0);
    for (DataDirectory directory : directories) {
      String value = directory.found.map(field).orElse("");
      if (common.isEmpty()) {
        common = value;
        first = directory;
      } else if (!value.isEmpty() && !value.equals(common)) {
        throw new EbbException(
            REFUSED,
            "The data directories %s and %s belong to different %s; take one of them out of"
                + " dfs.datanode.data.dir.",
            first.root,
            directory.root,
            owners);
      }
    }
    return common;
  }

  private void requireDistinctDisks() throws EbbException {
    Map<String, DataDirectory> byId = new HashMap<>();
    for (DataDirectory directory : directories) {
      DataDirectory twin = byId.put(directory.id, directory);
      if (twin != null) {
        throw new EbbException(
            REFUSED,
            "The data directories %s and %s are copies of one disk; take one of them out of"
                + " dfs.datanode.data.dir.",
            twin.root,
            directory.root);
      }
    }
  }

  /** Whose data directory this is. Fails if it is blank. */
  public static NodeId idIn(Path directory) throws IOException {
    return new NodeId(DiskIdentity.read(directory.resolve(DataDirectory.IDENTITY)).nodeId());
  }

  public NodeId id() {
    return id;
  }

  /** Empty until the node has joined a cluster. */
  public synchronized String clusterId() {
    return clusterId;
  }

  public synchronized long epoch() {
    return epoch;
  }

  public synchronized long txid() {
    return txid;
  }

  /** Durably ties a new node to a cluster. Fails with REFUSED if the node belongs to another. */
  public synchronized void join(String cluster, long clusterEpoch) throws IOException {
    if (clusterId.isEmpty()) {
      save(cluster, Math.max(epoch, clusterEpoch), fence);
    } else if (!clusterId.equals(cluster)) {
      throw new EbbException(
          REFUSED,
          "The data directory %s belongs to another cluster (%s, and the namenode's is %s); correct"
              + " dfs.namenode.rpc-address, or give dfs.datanode.data.dir an empty directory.",
          directories.get(0).root,
          clusterId,
          cluster);
    }
  }

  /** A higher txid waits for {@link #saveTxid}. */
  public synchronized void observeTxid(long seenTxid) {
    txid = Math.max(txid, seenTxid);
  }

  /** It is on disk when this returns. */
  public synchronized void raiseEpoch(long seenEpoch) throws IOException {
    if (seenEpoch > epoch) {
      save(clusterId, seenEpoch, fence);
    }
  }

  synchronized long fence() {
    return fence;
  }

  /** It is on disk when this returns. */
  synchronized void raiseFence(long block) throws IOException {
    if (block > fence) {
      save(clusterId, epoch, block);
    }
  }

  /** A failure is only logged, so that a node whose disks are full still gets its deletes. */
  public synchronized void saveTxid() {
    try {
      if (txid > savedTxid) {
        save(clusterId, epoch, fence);
      }
    } catch (IOException e) {
      LOG.warn("{}", e.getMessage());
    }
  }

  /** One disk is enough, as a start takes the highest values: a bad disk must not stop the rest. */
  private void save(String newClusterId, long newEpoch, long newFence) throws IOException {
    int failures = 0;
    for (DataDirectory directory : directories) {
      try {
        directory.save(
            new DiskIdentity(newClusterId, id.value(), directory.id, newEpoch, txid, newFence));
      } catch (IOException e) {
        EbbException failure = DataDirectory.unusable(directory.root, e);
        if (++failures == directories.size()) {
          throw failure;
        }
        if (!directory.health.hasFailed()) {
          LOG.warn("{}", failure.getMessage());
        }
      }
    }
    clusterId = newClusterId;
    epoch = newEpoch;
    fence = newFence;
    savedTxid = txid;
  }
}
