package io.ebbfs.datanode.store;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * The open replicas, and the blocks that may not become one. A write is admitted under this lock
 * and only while its block's lane is idle, so a step in a lane either sees the write or keeps it
 * out.
 */
final class Writes {
  private static final long MAX_BUFFER_BYTES = 64 << 20;

  private final Disks disks;
  private final BlockLanes lanes;
  private final Executor writers;
  private final Map<Long, OpenReplica> open = new HashMap<>();
  private final Semaphore memory =
      new Semaphore((int) Math.min(MAX_BUFFER_BYTES, Runtime.getRuntime().maxMemory() / 8));
  private final Fences fences;

  Writes(Disks disks, Fences fences, BlockLanes lanes, Executor writers) {
    this.disks = disks;
    this.fences = fences;
    this.lanes = lanes;
    this.writers = writers;
  }

  synchronized OpenReplica admit(long block, long maxLength) throws IOException {
    // The lane comes first: a step leaves it only after its row or fence is in place.
    if (lanes.isBusy(block)
        || open.containsKey(block)
        || fences.stops(block)
        || disks.find(block) != null) {
      throw OpenReplica.closedError(block);
    }
    OpenReplica replica =
        new OpenReplica(
            block, maxLength, disks.reserve(block, Claim.forWrite(maxLength), ""), memory, writers);
    open.put(block, replica);
    return replica;
  }

  synchronized @Nullable OpenReplica get(long block) {
    return open.get(block);
  }

  synchronized List<OpenReplica> all() {
    return List.copyOf(open.values());
  }

  synchronized void remove(OpenReplica replica) {
    open.remove(replica.block, replica);
  }
}
