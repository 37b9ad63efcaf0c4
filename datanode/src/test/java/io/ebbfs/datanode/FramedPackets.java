package io.ebbfs.datanode;

import com.google.common.collect.AbstractIterator;
import com.google.protobuf.ByteString;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Frames;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.FramedRead;
import io.ebbfs.proto.Packet;
import io.ebbfs.proto.ReadBlockRequest;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.ByteBuffer;

/** A read on the transfer port, whose answer looks like that of ReadBlock. */
final class FramedPackets extends AbstractIterator<Packet> {
  private final DataInputStream in;
  private final ReadBlockRequest request;
  private long reached;

  FramedPackets(Socket socket, ReadBlockRequest request, String token) throws IOException {
    this.request = request;
    this.reached = request.getOffset();
    this.in = new DataInputStream(socket.getInputStream());
    byte[] body = FramedRead.newBuilder().setRequest(request).setToken(token).build().toByteArray();
    socket.getOutputStream().write(TransferTest.frame(Frames.READ, Frames.PROTOCOL, body, 0));
  }

  @Override
  protected Packet computeNext() {
    if (reached - request.getOffset() >= request.getLength()) {
      return endOfData();
    }
    try {
      byte[] head = new byte[Frames.HEADER_BYTES];
      in.readFully(head);
      Frames.Header header = Frames.Header.at(ByteBuffer.wrap(head));
      byte[] body = in.readNBytes(header.bodyBytes());
      if (header.type() == Frames.FAILED) {
        throw RpcErrors.toStatus(new EbbException(Failure.parseFrom(body)));
      }
      reached = header.id() + header.dataBytes();
      return Packet.newBuilder()
          .setOffset(header.id())
          .setChecksums(ByteString.copyFrom(body))
          .setData(ByteString.copyFrom(in.readNBytes(header.dataBytes())))
          .build();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
