package io.ebbfs.namenode.replication;

import io.ebbfs.common.NodeId;
import io.ebbfs.proto.rows.DrainTally;

/**
 * Every block that a node held was safe without it, for good or for its maintenance, on nodes that
 * had just answered.
 *
 * @param txid the last edit that the monitor had applied
 */
public record Proof(NodeId node, long txid, DrainTally tally) {}
