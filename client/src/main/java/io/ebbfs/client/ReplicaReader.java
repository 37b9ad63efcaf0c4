package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.CHECKSUM_MISMATCH;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;

import io.ebbfs.common.Checksums;
import io.ebbfs.common.EbbException;
import io.ebbfs.proto.LocatedBlock;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.ReadBlockRequest;
import java.nio.ByteBuffer;

/** Reads one range of one replica, and gives out only bytes that match their checksums. */
final class ReplicaReader {
  private final PacketSource source;
  private final NodeAddress node;
  private final LocatedBlock block;

  // Offsets in the file.
  private final long end;
  private long position;

  ReplicaReader(
      Datanodes datanodes,
      NodeAddress node,
      LocatedBlock block,
      boolean sealed,
      long start,
      long end)
      throws EbbException {
    this.node = node;
    this.block = block;
    this.position = start;
    this.end = Math.min(end, block.getOffset() + block.getLength());
    ReadBlockRequest request =
        ReadBlockRequest.newBuilder()
            .setReplica(Datanodes.replica(node, block.getId()))
            .setOffset(start - block.getOffset())
            .setLength(this.end - start)
            .build();
    this.source = datanodes.read(node, block.getToken(), request, sealed);
  }

  NodeAddress node() {
    return node;
  }

  LocatedBlock block() {
    return block;
  }

  boolean continuesAt(long offset) {
    return position == offset && position < end;
  }

  /** At least one more byte of the range. The buffer lasts until the next call. */
  ByteBuffer next() throws EbbException {
    PacketSource.Chunks packet = source.next();
    long start = packet == null ? 0 : block.getOffset() + packet.offset();
    if (packet == null || start > position || start + packet.data().limit() <= position) {
      throw new EbbException(IO_ERROR, "The copy on %s is too short.", Datanodes.describe(node));
    }
    ByteBuffer data = packet.data();
    if (!Checksums.match(data, packet.checksums())) {
      throw new EbbException(
          CHECKSUM_MISMATCH, "The copy on %s has a wrong checksum.", Datanodes.describe(node));
    }
    data.limit((int) Math.min(data.limit(), end - start)).position((int) (position - start));
    position += data.remaining();
    return data;
  }

  void close() {
    source.close(position == end);
  }
}
