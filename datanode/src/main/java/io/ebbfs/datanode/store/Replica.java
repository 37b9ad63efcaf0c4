package io.ebbfs.datanode.store;

import io.ebbfs.proto.ReplicaChange;

/**
 * Where a replica's bytes are, and what is known about them: one row of a disk's index.
 *
 * @param disk the disk's position among the node's disks
 * @param lastChecksum the checksum of the last chunk up to {@code length}. The one in the file may
 *     cover more, as a writer replaces it when a short chunk grows.
 */
record Replica(long block, int disk, Place place, long length, int lastChecksum, State state) {
  /**
   * A stretch of a file.
   *
   * @param file the number of the segment if {@code packed}, else of the replica's own file
   */
  record Place(boolean packed, long file, long checksumsAt, long dataAt) {
    boolean isSameAs(Place other) {
      return packed == other.packed && file == other.file && checksumsAt == other.checksumsAt;
    }
  }

  /** In the order of preference, should a block be found twice. */
  enum State {
    STORED(ReplicaChange.Kind.STORED),
    SALVAGED(ReplicaChange.Kind.SALVAGED),
    CORRUPT(ReplicaChange.Kind.CORRUPT);

    final ReplicaChange.Kind kind;

    State(ReplicaChange.Kind kind) {
      this.kind = kind;
    }
  }

  /** The position in its file after the last byte. */
  long end() {
    return place.dataAt() + length;
  }

  boolean isCorrupt() {
    return state == State.CORRUPT;
  }

  Replica asCorrupt() {
    return in(State.CORRUPT);
  }

  Replica in(State newState) {
    return new Replica(block, disk, place, length, lastChecksum, newState);
  }

  ReplicaChange toChange() {
    return ReplicaChange.newBuilder()
        .setKind(state.kind)
        .setBlockId(block)
        .setDisk(disk)
        .setLength(length)
        .build();
  }
}
