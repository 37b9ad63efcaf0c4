package io.ebbfs.namenode.replication;

import com.google.common.collect.ImmutableSortedMap;
import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.blocks.Terms;
import io.ebbfs.proto.Liveness;

/**
 * What a node holds and has room for, from running totals.
 *
 * @param blockListKnown whether {@code held} is all that it holds
 * @param held by terms
 * @param bytesToMove all that it holds, or what its drain has left
 * @param movableBytes the part of its room that planned moves may use
 */
public record NodeCensus(
    Liveness liveness,
    boolean blockListKnown,
    ImmutableSortedMap<Terms, Total> held,
    long bytesToMove,
    long remainingBytes,
    long movableBytes) {
  /** For a node that registered after the census was taken. */
  public static final NodeCensus UNSEEN =
      new NodeCensus(Liveness.STALE, false, ImmutableSortedMap.of(), 0, 0, 0);

  public Total total() {
    return held.values().stream().reduce(Total.NONE, Total::plus);
  }
}
