package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;

import com.google.protobuf.UnsafeByteOperations;
import io.ebbfs.common.Checksums;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.BulkMethods;
import io.ebbfs.proto.AddBlockResponse;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.Packet;
import io.ebbfs.proto.WriteAck;
import io.ebbfs.proto.WriteBlockRequest;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import io.ebbfs.proto.WriteHeader;
import io.ebbfs.proto.WrittenBlock;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The write of one block to its datanodes. It keeps every byte until all of them have it. */
final class Pipeline {
  private static final int WINDOW_PACKETS = 16;

  /** The block can take no more bytes. */
  static final class Broken extends Exception {
    final String nodeId;
    final EbbException reason;

    Broken(String nodeId, EbbException reason) {
      super(reason);
      this.nodeId = nodeId;
      this.reason = reason;
    }
  }

  private final long blockId;
  private final long maxLength;
  private final NodeAddress head;
  private final Duration ackTimeout;
  private final StreamingCall<WriteBlockRequest, WriteAck> call;

  /** The new bytes of each packet in flight, oldest first. */
  private final Deque<ByteBuffer> unacknowledged = new ArrayDeque<>();

  /** Goes out with the first packet. */
  private @Nullable WriteHeader header;

  /** The short chunk that the last packet ended in, with which the next one must start. */
  private ByteBuffer shortChunk = ByteBuffer.allocate(0);

  private Durability lastAsked = Durability.BUFFER;
  private long sent;
  private long acknowledged;

  Pipeline(Datanodes datanodes, AddBlockResponse block, long maxLength) throws EbbException {
    List<NodeAddress> members = block.getPipelineList();
    this.blockId = block.getBlockId();
    this.maxLength = maxLength;
    this.head = members.get(0);
    // The head gives up on a silent member sooner than this, so silence here is the head's own.
    this.ackTimeout = datanodes.timeout();
    this.header =
        WriteHeader.newBuilder()
            .setReplica(Datanodes.replica(head, blockId))
            .addAllDownstream(members.subList(1, members.size()))
            .setMaxLength(maxLength)
            .build();
    this.call =
        datanodes.stream(head, block.getToken(), BulkMethods.WRITE_BLOCK, WINDOW_PACKETS + 1);
  }

  long room() {
    return maxLength - sent;
  }

  long sent() {
    return sent;
  }

  WrittenBlock acknowledged() {
    return WrittenBlock.newBuilder().setId(blockId).setLength(acknowledged).build();
  }

  /** Sends one packet, and waits while the window is full. The bytes must never change again. */
  void send(ByteBuffer bytes, Durability durability) throws Broken {
    WriteBlockRequest.Builder request =
        WriteBlockRequest.newBuilder().setPacket(packetOf(bytes)).setDurability(durability);
    if (header != null) {
      request.setHeader(header);
      header = null;
    }
    unacknowledged.add(bytes);
    sent += bytes.remaining();
    lastAsked = durability;
    if (durability == Durability.CLOSE) {
      call.sendLast(request.build());
    } else {
      call.send(request.build());
    }
    while (unacknowledged.size() >= WINDOW_PACKETS
        || (!unacknowledged.isEmpty() && call.hasNews())) {
      takeAck();
    }
  }

  /** Returns once all that was sent is at least as durable as asked, on every member. */
  void await(Durability durability) throws Broken {
    if (lastAsked.getNumber() < durability.getNumber()) {
      send(ByteBuffer.allocate(0), durability);
    }
    while (!unacknowledged.isEmpty()) {
      takeAck();
    }
  }

  /** The bytes that were sent past {@code length}, which is not below what was acknowledged. */
  List<ByteBuffer> bytesAfter(long length) {
    List<ByteBuffer> rest = new ArrayList<>();
    long start = acknowledged;
    for (ByteBuffer bytes : unacknowledged) {
      long kept = Math.max(0, length - start);
      if (kept < bytes.remaining()) {
        rest.add(bytes.slice(bytes.position() + (int) kept, bytes.remaining() - (int) kept));
      }
      start += bytes.remaining();
    }
    return rest;
  }

  /** May be called from any thread. */
  void cancel() {
    call.cancel();
  }

  private Packet packetOf(ByteBuffer bytes) {
    ByteBuffer data = bytes.slice();
    if (shortChunk.hasRemaining()) {
      int size = shortChunk.remaining() + bytes.remaining();
      data = ByteBuffer.allocate(size).put(shortChunk).put(data).flip();
    }
    int wholeChunks = (int) Checksums.chunkStart(data.remaining());
    shortChunk = data.slice(wholeChunks, data.remaining() - wholeChunks);
    return Packet.newBuilder()
        .setOffset(Checksums.chunkStart(sent))
        .setData(UnsafeByteOperations.unsafeWrap(data))
        .setChecksums(UnsafeByteOperations.unsafeWrap(Checksums.compute(data)))
        .build();
  }

  private void takeAck() throws Broken {
    WriteAck ack;
    try {
      ack = call.next(ackTimeout);
    } catch (EbbException e) {
      throw new Broken(head.getId(), e);
    }
    if (ack != null && ack.hasFailure()) {
      throw new Broken(ack.getFailure().getNodeId(), new EbbException(ack.getFailure().getCause()));
    }
    long expected = acknowledged + unacknowledged.element().remaining();
    if (ack == null || ack.getLength() < expected) {
      throw new Broken(
          head.getId(),
          new EbbException(IO_ERROR, "A packet was lost by %s.", Datanodes.describe(head)));
    }
    unacknowledged.remove();
    acknowledged = expected;
  }
}
