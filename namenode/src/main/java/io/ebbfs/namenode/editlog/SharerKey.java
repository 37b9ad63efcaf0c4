package io.ebbfs.namenode.editlog;

/** A content that has a block, beside the one that the block's own row names. */
public record SharerKey(long block, long content) {
  static final Codec<SharerKey> CODEC =
      Codec.ofTwo(SharerKey::new, SharerKey::block, SharerKey::content);
}
