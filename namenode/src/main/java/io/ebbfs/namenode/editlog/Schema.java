package io.ebbfs.namenode.editlog;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.NodeId;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.NodeRow;

/** Every table of the namenode. */
public final class Schema {
  public static final long FORMAT_VERSION = 1;

  public static final Table<Counter, Long> COUNTERS =
      new Table<>(1, Codec.TEXT.as(Counter::valueOf, Counter::name), Codec.LONG);
  public static final Table<Fact, String> FACTS =
      new Table<>(2, Codec.TEXT.as(Fact::valueOf, Fact::name), Codec.TEXT);
  public static final Table<BlockId, BlockRow> BLOCKS =
      new Table<>(3, Codec.LONG.as(BlockId::new, BlockId::value), Codec.of(BlockRow.parser()));
  public static final Table<NodeId, NodeRow> NODES =
      new Table<>(4, Codec.TEXT.as(NodeId::new, NodeId::value), Codec.of(NodeRow.parser()));

  /** Stored by name. An absent counter is 0. */
  public enum Counter {
    FORMAT_VERSION,
    TXID,
    /** Rises with each start of a namenode. */
    EPOCH,
    LAST_BLOCK_ID,
    /** The last edit that could make a proof from before it untrue. */
    PROOF_BARRIER_TXID
  }

  /** Stored by name. */
  public enum Fact {
    CLUSTER_ID
  }

  private Schema() {}
}
