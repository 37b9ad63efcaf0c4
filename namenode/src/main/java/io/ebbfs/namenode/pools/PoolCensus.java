package io.ebbfs.namenode.pools;

import static io.ebbfs.namenode.editlog.Answers.await;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;

import com.google.common.base.Ascii;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Spelling;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.namespace.Policies;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.Capacity;
import io.ebbfs.proto.Policy;
import io.ebbfs.proto.PoolList;
import io.ebbfs.proto.PoolStatus;
import io.ebbfs.proto.rows.PoolRow;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** The pools at one moment: those that have a node, and those that a policy names. */
final class PoolCensus {
  private static final int LONGEST_QUOTED_NAME = 300;

  private final SortedMap<String, PoolStatus.Builder> byName = new TreeMap<>();

  private PoolCensus(NodeTable nodes, List<String> namedByPolicies) {
    namedByPolicies.forEach(name -> entry(nodes, name));
    for (Datanode node : nodes.all()) {
      if (node.adminState() != AdminState.REMOVED && !node.row().getReplaced()) {
        count(entry(nodes, node.pool()), node);
      }
    }
    boolean anyWeight = byName.values().stream().anyMatch(pool -> weighedNodes(pool) > 0);
    share(anyWeight ? PoolCensus::weighedNodes : PoolCensus::activeNodes);
  }

  static PoolCensus take(RowStore store, MonitorInbox monitor) throws EbbException {
    List<String> named;
    try (Snapshot rows = store.snapshot()) {
      named =
          Policies.all(rows).stream()
              .flatMap(placed -> placed.policy().getSharesList().stream())
              .map(Policy.Share::getPool)
              .distinct()
              .toList();
    }
    return await(monitor.ask(core -> new PoolCensus(core.nodes(), named)));
  }

  PoolList list() {
    return PoolList.newBuilder()
        .addAllPools(byName.values().stream().map(PoolStatus.Builder::build).toList())
        .build();
  }

  PoolStatus require(String name) throws EbbException {
    PoolStatus.Builder pool = byName.get(name);
    if (pool == null) {
      throw new EbbException(
          NOT_FOUND,
          "There is no pool '%s'; %s",
          Ascii.truncate(name, LONGEST_QUOTED_NAME, "..."),
          Spelling.nearest(name, byName.keySet())
              .map(nearest -> "did you mean " + nearest + "? 'ebb pool list' shows them all.")
              .orElse("a pool begins when a datanode names it in ebb.datanode.pool."));
    }
    return pool.build();
  }

  private PoolStatus.Builder entry(NodeTable nodes, String name) {
    PoolRow row = nodes.poolRow(name);
    return byName.computeIfAbsent(
        name,
        unused ->
            PoolStatus.newBuilder()
                .setName(name)
                .setWeight(row.getWeight())
                .setPending(row.getPending()));
  }

  private static void count(PoolStatus.Builder pool, Datanode node) {
    pool.setNodes(pool.getNodes() + 1);
    if (node.isLive() && node.adminState() == AdminState.NORMAL) {
      pool.setNodesInService(pool.getNodesInService() + 1);
    }
    if (!node.isDead()) {
      Capacity own = node.capacity();
      Capacity.Builder sum = pool.getCapacityBuilder();
      sum.setCapacityBytes(sum.getCapacityBytes() + own.getCapacityBytes())
          .setUsedBytes(sum.getUsedBytes() + own.getUsedBytes())
          .setRemainingBytes(sum.getRemainingBytes() + own.getRemainingBytes());
    }
  }

  private void share(ToLongFunction<PoolStatus.Builder> pull) {
    double total = Math.max(1, byName.values().stream().mapToLong(pull).sum());
    byName.values().forEach(pool -> pool.setShare(pull.applyAsLong(pool) / total));
  }

  private static long weighedNodes(PoolStatus.Builder pool) {
    return pool.getWeight() * activeNodes(pool);
  }

  private static long activeNodes(PoolStatus.Builder pool) {
    return pool.getPending() ? 0 : pool.getNodesInService();
  }
}
