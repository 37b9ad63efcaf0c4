package io.ebbfs.testcluster.sim;

import io.ebbfs.proto.ReplicaChange.Kind;

/** The bytes of one block on one modelled disk. */
final class SimReplica {
  final long block;
  final SimDisk disk;
  long length;

  /** So many bytes outlive the process. */
  long flushed;

  /** So many bytes outlive a power loss. */
  long synced;

  boolean open = true;

  /** What the node reports it as, once it is closed. */
  Kind kind = Kind.STORED;

  /** Its bytes are wrong, whether or not the node has found that out. */
  boolean rotten;

  SimReplica(long block, SimDisk disk) {
    this.block = block;
    this.disk = disk;
  }

  void resize(long newLength) {
    disk.used += newLength - length;
    length = newLength;
  }

  /** Synced, whole, and not found bad. */
  boolean isGood(long sealedLength) {
    return !open && kind != Kind.CORRUPT && length >= sealedLength;
  }
}
