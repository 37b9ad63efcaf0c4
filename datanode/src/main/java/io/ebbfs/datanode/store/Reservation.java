package io.ebbfs.datanode.store;

import java.util.concurrent.atomic.AtomicLong;

/** Space on one disk that is promised to one write. */
final class Reservation {
  final Disk disk;
  private final AtomicLong bytes;

  Reservation(Disk disk, long bytes) {
    this.disk = disk;
    this.bytes = new AtomicLong(bytes);
  }

  /** May be called more than once. */
  void release() {
    disk.space.release(bytes.getAndSet(0));
  }
}
