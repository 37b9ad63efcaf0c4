package io.ebbfs.testcluster.sim;

import com.google.common.primitives.Ints;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.Policy;
import io.ebbfs.proto.rows.BlockRow;
import java.util.List;

/**
 * The copies and racks that a block is due. It is worked out here anew, and not by the namenode.
 */
record Need(int copies, int racks) {
  static Need of(BlockRow block, List<SimNode> inService, Journal journal, Config config) {
    int replication = block.getReplication();
    int most = Math.max(config.get(Settings.REPLICATION), inService.size());
    Policy policy = journal.policyOf(block);
    long racks =
        inService.stream()
            .filter(node -> journal.allows(policy, node))
            .map(node -> journal.row(node).getAddress().getRack())
            .distinct()
            .limit(2)
            .count();
    return new Need(Math.min(replication, most), Math.min(replication, (int) racks));
  }

  /** What it must have elsewhere before a holder goes into maintenance. */
  Need duringMaintenance(BlockRow block) {
    return new Need(Math.max(1, Ints.min(2, block.getReplication() - 1, copies)), 0);
  }

  boolean isMetBy(List<SimNode> holders, Journal journal) {
    return holders.size() >= copies && journal.racksOf(holders) >= racks;
  }
}
