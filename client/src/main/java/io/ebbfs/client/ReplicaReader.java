package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.CHECKSUM_MISMATCH;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;

import io.ebbfs.common.Checksums;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.BulkMethods;
import io.ebbfs.proto.LocatedBlock;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.Packet;
import io.ebbfs.proto.ReadBlockRequest;
import java.nio.ByteBuffer;
import java.time.Duration;

/** Reads one range of one replica, and gives out only bytes that match their checksums. */
final class ReplicaReader {
  private static final int PACKETS_AHEAD = 2;

  private final StreamingCall<ReadBlockRequest, Packet> call;
  private final Duration timeout;
  private final NodeAddress node;
  private final LocatedBlock block;

  // Offsets in the file.
  private final long end;
  private long position;

  ReplicaReader(Datanodes datanodes, NodeAddress node, LocatedBlock block, long start, long end)
      throws EbbException {
    this.timeout = datanodes.timeout();
    this.node = node;
    this.block = block;
    this.position = start;
    this.end = Math.min(end, block.getOffset() + block.getLength());
    this.call = datanodes.stream(node, block.getToken(), BulkMethods.READ_BLOCK, PACKETS_AHEAD);
    call.sendLast(
        ReadBlockRequest.newBuilder()
            .setReplica(Datanodes.replica(node, block.getId()))
            .setOffset(start - block.getOffset())
            .setLength(this.end - start)
            .build());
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

  /** At least one more byte of the range. */
  ByteBuffer next() throws EbbException {
    Packet packet = call.next(timeout);
    long start = packet == null ? 0 : block.getOffset() + packet.getOffset();
    if (packet == null || start > position || start + packet.getData().size() <= position) {
      throw new EbbException(IO_ERROR, "The copy on %s is too short.", Datanodes.describe(node));
    }
    ByteBuffer data = packet.getData().asReadOnlyByteBuffer().slice();
    if (!Checksums.match(data, packet.getChecksums().asReadOnlyByteBuffer())) {
      throw new EbbException(
          CHECKSUM_MISMATCH, "The copy on %s has a wrong checksum.", Datanodes.describe(node));
    }
    data.limit((int) Math.min(data.limit(), end - start)).position((int) (position - start));
    position += data.remaining();
    return data;
  }

  void close() {
    // A range that was read to its end closes by itself, without a reset on the wire.
    if (position < end) {
      call.cancel();
    }
  }
}
