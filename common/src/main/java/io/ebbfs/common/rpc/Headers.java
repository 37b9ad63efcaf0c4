package io.ebbfs.common.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.Metadata;

/** What a call carries beside its request. */
public final class Headers {
  /** The name of the operator who makes an admin call, for the record of events. */
  public static final Metadata.Key<String> USER =
      Metadata.Key.of(
          "ebb-user-bin",
          new Metadata.BinaryMarshaller<String>() {
            @Override
            public byte[] toBytes(String name) {
              return name.getBytes(UTF_8);
            }

            @Override
            public String parseBytes(byte[] bytes) {
              return new String(bytes, UTF_8);
            }
          });

  private Headers() {}
}
