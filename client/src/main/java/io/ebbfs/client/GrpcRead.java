package io.ebbfs.client;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.BulkMethods;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.Packet;
import io.ebbfs.proto.ReadBlockRequest;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A read through DataService, which every datanode serves and any number may share. */
final class GrpcRead implements PacketSource {
  private static final int PACKETS_AHEAD = 2;

  private final StreamingCall<ReadBlockRequest, Packet> call;
  private final Duration timeout;

  GrpcRead(Datanodes datanodes, NodeAddress node, String token, ReadBlockRequest request)
      throws EbbException {
    this.timeout = datanodes.timeout();
    this.call = datanodes.stream(node, token, BulkMethods.READ_BLOCK, PACKETS_AHEAD);
    call.sendLast(request);
  }

  @Override
  public @Nullable Chunks next() throws EbbException {
    Packet packet = call.next(timeout);
    return packet == null
        ? null
        : new Chunks(
            packet.getOffset(),
            packet.getData().asReadOnlyByteBuffer().slice(),
            packet.getChecksums().asReadOnlyByteBuffer());
  }

  @Override
  public void close(boolean readToEnd) {
    // A range that was read to its end closes by itself, without a reset on the wire.
    if (!readToEnd) {
      call.cancel();
    }
  }
}
