package io.ebbfs.namenode.replication;

import io.ebbfs.common.BlockId;
import io.ebbfs.proto.Verdict.Answer;
import java.util.List;

/**
 * The answer to whether some nodes can be stopped or removed.
 *
 * @param reasons sentences, unless the answer is yes
 * @param inTheWay the blocks that stand against a yes
 * @param lost the blocks that have no copy on any other node that is not dead
 * @param judged false if it was too early to look at any block, so that nothing is known to be lost
 * @param txid the last edit that the monitor had applied
 * @param lastBlockId the last block that had been allocated by then
 */
public record Finding(
    Answer answer,
    List<String> reasons,
    Blocks inTheWay,
    Blocks lost,
    boolean judged,
    long txid,
    long lastBlockId) {

  /** A number of blocks, and the first of them. */
  public record Blocks(long count, List<BlockId> examples) {
    static final Blocks NONE = new Blocks(0, List.of());
  }
}
