package io.ebbfs.common.rpc;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import io.grpc.MethodDescriptor.Marshaller;
import io.grpc.MethodDescriptor.PrototypeMarshaller;

/** The messages that travel as bytes inside a batch. */
public final class Messages {
  private Messages() {}

  @SuppressWarnings("unchecked") // A prototype's parser makes messages of its own type.
  public static <T> T parse(Marshaller<T> type, ByteString bytes)
      throws InvalidProtocolBufferException {
    T prototype = requireNonNull(((PrototypeMarshaller<T>) type).getMessagePrototype());
    return (T) ((MessageLite) prototype).getParserForType().parseFrom(bytes);
  }
}
