package io.ebbfs.datanode.store;

import io.ebbfs.datanode.store.Replica.State;
import java.nio.ByteBuffer;
import java.util.List;

/** A whole replica in memory, on its way into a segment. It is never empty. */
record SmallReplica(
    long block, int length, ByteBuffer checksums, List<ByteBuffer> data, State state) {
  static final int MAX_BYTES = 1 << 20;

  SmallReplica in(State newState) {
    return new SmallReplica(block, length, checksums, data, newState);
  }
}
