package io.ebbfs.namenode.replication;

import io.ebbfs.common.NodeId;

/**
 * Every block that a leaving node held was safe without it, on nodes that had just answered.
 *
 * @param txid the last edit that the monitor had applied
 */
public record Proof(NodeId node, long txid) {}
