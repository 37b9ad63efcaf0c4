package io.ebbfs.datanode.transfer;

import static io.ebbfs.proto.ErrorCode.CHECKSUM_MISMATCH;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.codahale.metrics.Counter;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Frames;
import io.ebbfs.common.security.BlockGrants;
import io.ebbfs.datanode.store.ReplicaReader;
import io.ebbfs.datanode.store.ReplicaStore;
import io.ebbfs.proto.Transfer;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.io.IOException;

/** A replica that is being cut into frames. It belongs to its connection's thread. */
final class OutgoingCopy {
  private static final int BEGIN_FRAME_BYTES = 512;

  final long id;
  final TransferOrder order;
  private final String targetId;
  private final ReplicaReader reader;
  private final Pieces pieces;
  private long offset;
  private boolean cutting = true;

  private OutgoingCopy(
      long id, TransferOrder order, String targetId, ReplicaReader reader, Counter bytesSent) {
    this.id = id;
    this.order = order;
    this.targetId = targetId;
    this.reader = reader;
    this.pieces = new Pieces(reader, bytesSent);
  }

  static OutgoingCopy open(
      long id, TransferOrder order, String targetId, ReplicaStore store, Counter bytesSent)
      throws IOException {
    Transfer transfer = order.transfer();
    ReplicaReader reader = store.read(transfer.getBlockId());
    try {
      if (reader.isKnownCorrupt()) {
        throw new EbbException(
            CHECKSUM_MISMATCH, "The source's replica of blk_%d is corrupt.", transfer.getBlockId());
      }
      if (reader.length() < Math.max(1, transfer.getLength())) {
        throw new EbbException(
            NOT_FOUND,
            "The source has only %d of the %d bytes of blk_%d.",
            reader.length(),
            transfer.getLength(),
            transfer.getBlockId());
      }
      return new OutgoingCopy(id, order, targetId, reader, bytesSent);
    } catch (IOException e) {
      reader.close();
      throw e;
    }
  }

  boolean hasPiecesLeft() {
    return cutting;
  }

  boolean diskFailed() {
    return pieces.diskFailed();
  }

  /** When the next piece of a paced copy may be sent. */
  long dueNanos() {
    return order.dueNanos(offset + nextPieceBytes());
  }

  private int nextPieceBytes() {
    return (int) Math.min(order.pieceBytes(), reader.length() - offset);
  }

  /** Queues the next piece, unflushed, and returns its size. */
  // A failed write closes the channel, which the link deals with.
  @SuppressWarnings("FutureReturnValueIgnored")
  int writePiece(Channel channel) throws IOException {
    int bytes = nextPieceBytes();
    if (offset == 0) {
      channel.write(begin(channel.alloc().ioBuffer(BEGIN_FRAME_BYTES)), channel.voidPromise());
    }
    pieces.write(channel, id, offset, bytes);
    offset += bytes;
    if (offset == reader.length()) {
      stopCutting();
    }
    return bytes;
  }

  /** The token is made only now, as a copy may have waited for longer than one lives. */
  private ByteBuf begin(ByteBuf out) {
    Transfer transfer = order.transfer();
    long block = transfer.getBlockId();
    byte[] token =
        order.signer().apply(BlockGrants.copy(block, reader.length(), targetId)).getBytes(US_ASCII);
    byte[] diskId = transfer.getTargetDiskIdBytes().toByteArray();
    return Frames.header(
            out, Frames.BEGIN, id, Frames.BEGIN_BYTES + token.length + diskId.length, 0)
        .writeLong(block)
        .writeLong(reader.length())
        .writeDouble(transfer.getMaxFill())
        .writeShort(token.length)
        .writeBytes(token)
        .writeBytes(diskId);
  }

  void stopCutting() {
    if (cutting) {
      cutting = false;
      pieces.close();
    }
  }
}
