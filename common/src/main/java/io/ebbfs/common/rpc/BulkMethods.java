package io.ebbfs.common.rpc;

import com.google.common.io.ByteStreams;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import com.google.protobuf.UnsafeByteOperations;
import io.ebbfs.proto.DataServiceGrpc;
import io.ebbfs.proto.Packet;
import io.ebbfs.proto.ReadBlockRequest;
import io.ebbfs.proto.WriteAck;
import io.ebbfs.proto.WriteBlockRequest;
import io.grpc.KnownLength;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.Status;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Function;

/**
 * The methods that carry blocks' bytes. On the wire they are the generated ones, which copy each
 * packet that arrives twice; these copy it once.
 */
public final class BulkMethods {
  public static final MethodDescriptor<ReadBlockRequest, Packet> READ_BLOCK =
      DataServiceGrpc.getReadBlockMethod().toBuilder()
          .setResponseMarshaller(
              new InPlace<>(
                  DataServiceGrpc.getReadBlockMethod().getResponseMarshaller(),
                  Packet.parser(),
                  packet -> packet))
          .build();

  public static final MethodDescriptor<WriteBlockRequest, WriteAck> WRITE_BLOCK =
      DataServiceGrpc.getWriteBlockMethod().toBuilder()
          .setRequestMarshaller(
              new InPlace<>(
                  DataServiceGrpc.getWriteBlockMethod().getRequestMarshaller(),
                  WriteBlockRequest.parser(),
                  WriteBlockRequest::getPacket))
          .build();

  private BulkMethods() {}

  private record InPlace<T extends MessageLite>(
      Marshaller<T> generated, Parser<T> parser, Function<T, Packet> packetOf)
      implements Marshaller<T> {
    @Override
    public InputStream stream(T message) {
      return generated.stream(message);
    }

    @Override
    public T parse(InputStream wire) {
      if (!(wire instanceof KnownLength)) {
        return generated.parse(wire);
      }
      try {
        byte[] bytes = new byte[wire.available()];
        ByteStreams.readFully(wire, bytes);
        CodedInputStream in = UnsafeByteOperations.unsafeWrap(bytes).newCodedInput();
        in.enableAliasing(true);
        T message = parser.parseFrom(in);
        // Buffers are counted by their data, which must not keep a padded message alive.
        int dataBytes = packetOf.apply(message).getData().size();
        return dataBytes >= bytes.length - bytes.length / 8 ? message : parser.parseFrom(bytes);
      } catch (IOException e) {
        throw Status.INTERNAL
            .withDescription("A packet is garbled")
            .withCause(e)
            .asRuntimeException();
      }
    }
  }
}
