package io.ebbfs.datanode.store;

import io.ebbfs.common.EbbException;
import java.util.concurrent.atomic.AtomicBoolean;

/** Space on one disk that is promised to one write. */
final class Reservation {
  final Disk disk;
  private final Claim claim;
  private final AtomicBoolean released = new AtomicBoolean();

  Reservation(Disk disk, Claim claim) {
    this.disk = disk;
    this.claim = claim;
  }

  /** Fails if the disk has filled past the claim's limit while its bytes were being written. */
  void requireWithinFill() throws EbbException {
    if (claim.limitsFill() && !disk.space.stillAllows(claim)) {
      throw claim.refusal();
    }
  }

  /** May be called more than once. */
  void release() {
    if (!released.getAndSet(true)) {
      disk.space.release(claim);
    }
  }
}
