package io.ebbfs.namenode.editlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import io.ebbfs.proto.CallId;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** The stored form of a key or value. Rows are ordered by the bytes of their keys. */
public record Codec<T>(Function<T, byte[]> encoder, Function<byte[], T> decoder) {
  public static final Codec<Long> LONG = new Codec<>(Longs::toByteArray, Longs::fromByteArray);
  public static final Codec<String> TEXT =
      new Codec<>(text -> text.getBytes(UTF_8), bytes -> new String(bytes, UTF_8));

  /** A client's calls lie together, in their order. */
  static final Codec<CallId> CALL =
      new Codec<>(
          call ->
              Bytes.concat(call.getClient().getBytes(UTF_8), Longs.toByteArray(call.getNumber())),
          bytes -> {
            int split = bytes.length - Long.BYTES;
            return CallId.newBuilder()
                .setClient(new String(bytes, 0, split, UTF_8))
                .setNumber(ByteBuffer.wrap(bytes).getLong(split))
                .build();
          });

  public static <M extends MessageLite> Codec<M> of(Parser<M> parser) {
    return new Codec<>(
        MessageLite::toByteArray,
        bytes -> {
          try {
            return parser.parseFrom(bytes);
          } catch (InvalidProtocolBufferException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  /** For a key of two numbers. */
  static <K> Codec<K> ofTwo(
      BiFunction<Long, Long, K> make, ToLongFunction<K> first, ToLongFunction<K> second) {
    return new Codec<>(
        key ->
            Bytes.concat(
                Longs.toByteArray(first.applyAsLong(key)),
                Longs.toByteArray(second.applyAsLong(key))),
        bytes ->
            make.apply(Longs.fromByteArray(bytes), ByteBuffer.wrap(bytes).getLong(Long.BYTES)));
  }

  /** The codec of a type that wraps this one. */
  public <W> Codec<W> as(Function<T, W> wrap, Function<W, T> unwrap) {
    return new Codec<>(encoder.compose(unwrap), decoder.andThen(wrap));
  }
}
