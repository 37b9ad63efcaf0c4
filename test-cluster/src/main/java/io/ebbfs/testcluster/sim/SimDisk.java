package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MICROSECOND;

import io.ebbfs.proto.DiskStatus;

/** One modelled disk. */
final class SimDisk {
  final String id;
  final Rate rate;
  final long capacity;
  long used;

  /** Something else has taken all the free space. */
  boolean full;

  boolean failed;

  SimDisk(Events events, String id, Hardware hardware) {
    this.id = id;
    this.rate = new Rate(events, hardware.diskRate(), 50 * MICROSECOND);
    this.capacity = hardware.diskBytes();
  }

  long remaining() {
    return full || failed ? 0 : Math.max(0, capacity - used);
  }

  /** Whether it has room without passing that share of its space; 0 sets no such limit. */
  boolean fits(long bytes, double maxFill) {
    return remaining() >= Math.max(1, bytes)
        && (maxFill == 0 || used + bytes <= maxFill * (used + remaining()));
  }

  DiskStatus status() {
    return DiskStatus.newBuilder()
        .setId(id)
        .setCapacityBytes(capacity)
        .setUsedBytes(used)
        .setRemainingBytes(remaining())
        .setFailed(failed)
        .build();
  }
}
