package io.ebbfs.namenode.editlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * A version in a bucket. Those of a path lie together, newest first, and those of all the paths
 * below it come straight after.
 *
 * @param path from the bucket down, as "/a/b"; empty for the bucket itself
 */
public record VersionKey(long bucket, String path, String id) implements Comparable<VersionKey> {
  // No name has a NUL, so these sort before any that goes on.
  private static final String END = "\0\0";
  private static final String SEPARATOR = "\0\1";
  private static final int ID_BYTES = 16;

  static final Codec<VersionKey> CODEC = new Codec<>(VersionKey::encode, VersionKey::decode);

  /** Bounds for scans: before all the versions of a path. */
  public static VersionKey before(long bucket, String path) {
    return new VersionKey(bucket, path, "");
  }

  /** After those of the path itself. */
  public static VersionKey after(long bucket, String path) {
    return before(bucket, path + "/");
  }

  /** After those of the path and of all below it. */
  public static VersionKey afterTree(long bucket, String path) {
    return before(bucket, path + "\0\2");
  }

  private byte[] encode() {
    return Bytes.concat(
        Longs.toByteArray(bucket),
        (path.replace("/", SEPARATOR) + END).getBytes(UTF_8),
        inverted(HexFormat.of().parseHex(id)));
  }

  private static VersionKey decode(byte[] bytes) {
    int idStart = bytes.length - ID_BYTES;
    String path = new String(bytes, Long.BYTES, idStart - END.length() - Long.BYTES, UTF_8);
    return new VersionKey(
        Longs.fromByteArray(bytes),
        path.replace(SEPARATOR, "/"),
        HexFormat.of().formatHex(inverted(Arrays.copyOfRange(bytes, idStart, bytes.length))));
  }

  private static byte[] inverted(byte[] bytes) {
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) ~bytes[i];
    }
    return bytes;
  }

  @Override
  public int compareTo(VersionKey other) {
    return Arrays.compareUnsigned(encode(), other.encode());
  }
}
