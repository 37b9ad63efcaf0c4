package io.ebbfs.datanode.store;

import static io.ebbfs.common.Checksums.CHUNK_BYTES;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import io.ebbfs.common.Checksums;
import io.ebbfs.common.EbbException;
import io.ebbfs.proto.ReadBlockRequest;

/** The whole chunks that answer a client's read, and how many of them have been sent. */
public final class ReplicaRange {
  private final ReadBlockRequest request;
  private final long replicaLength;
  private final long end;
  private long next;

  public ReplicaRange(ReadBlockRequest request, long replicaLength) throws EbbException {
    this.request = request;
    this.replicaLength = replicaLength;
    long offset = request.getOffset();
    if (offset < 0 || request.getLength() < 0) {
      throw outOfRange();
    }
    // A short replica gives what it has before the read fails, as it may be the last one left.
    long length = Math.min(request.getLength(), replicaLength - offset);
    this.next = Checksums.chunkStart(offset);
    this.end =
        length > 0
            ? Math.min(Checksums.chunkStart(offset + length + CHUNK_BYTES - 1), replicaLength)
            : next;
  }

  public long nextOffset() {
    return next;
  }

  /** The size of the next piece, which is 0 at the end. */
  public int nextBytes(int most) {
    return (int) Math.min(most, end - next);
  }

  public boolean hasMore() {
    return next < end;
  }

  public void advance(int bytes) {
    next += bytes;
  }

  /** Fails if the replica ends before the request does. */
  public void requireAnswered() throws EbbException {
    if (request.getLength() > replicaLength - request.getOffset()) {
      throw outOfRange();
    }
  }

  private EbbException outOfRange() {
    return new EbbException(
        INVALID_ARGUMENT,
        "Cannot read %d bytes at offset %d of blk_%d, of which the datanode has only %d bytes.",
        request.getLength(),
        request.getOffset(),
        request.getReplica().getBlockId(),
        replicaLength);
  }
}
