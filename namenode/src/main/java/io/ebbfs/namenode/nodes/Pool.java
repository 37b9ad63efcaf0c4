package io.ebbfs.namenode.nodes;

import com.google.common.collect.ImmutableList;
import io.ebbfs.proto.NodeAddress;

/** An active pool, and those of its nodes that may get new replicas now. */
public record Pool(String name, int weight, ImmutableList<Datanode> targets) {
  public static final String DEFAULT_NAME = "default";
  public static final int DEFAULT_WEIGHT = 100;

  public static String nameOf(NodeAddress node) {
    return node.getPool().isEmpty() ? DEFAULT_NAME : node.getPool();
  }
}
