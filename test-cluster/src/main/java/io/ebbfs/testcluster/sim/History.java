package io.ebbfs.testcluster.sim;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What has really happened to each block, and what the namenode has ordered. */
final class History {
  static final long NEVER = -1;

  /** A DNA_TRANSFER, as it left the namenode. */
  record CopyOrder(long time, long block, SimNode source, SimNode target) {}

  /** A DNA_INVALIDATE, as it left the namenode. */
  record DeleteOrder(long time, long block, SimNode node) {}

  final List<CopyOrder> copies = new ArrayList<>();
  final List<DeleteOrder> deletes = new ArrayList<>();

  /** The most blocks that any monitor has judged without a break. */
  long mostBlocksInATurn;

  /** How many commands datanodes have refused for their epoch. */
  int refusedCommands;

  private final Map<Long, BlockHistory> blocks = new HashMap<>();
  private final Events events;

  History(Events events) {
    this.events = events;
  }

  BlockHistory of(long block) {
    return blocks.computeIfAbsent(block, unused -> new BlockHistory(events));
  }
}
