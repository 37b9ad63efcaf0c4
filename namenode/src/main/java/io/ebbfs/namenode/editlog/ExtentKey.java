package io.ebbfs.namenode.editlog;

/** Names an extent by its end, so that the first key above an offset is the one that holds it. */
public record ExtentKey(long content, long end) {
  static final Codec<ExtentKey> CODEC =
      Codec.ofTwo(ExtentKey::new, ExtentKey::content, ExtentKey::end);
}
