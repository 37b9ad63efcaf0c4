package io.ebbfs.common;

import java.time.Duration;

/** Bounds that clients and servers must agree on. */
public final class Limits {
  public static final int MAX_REPLICATION = 512;
  public static final long MAX_BLOCK_BYTES = 4L << 30;
  public static final int MAX_BLOCKS_PER_FILE = 1_000_000;
  public static final int MAX_CONCAT_SOURCES = 1000;
  public static final int MAX_CONCAT_LEVELS = 50_000;
  public static final int MAX_BLOCKS_PER_EDIT = 10_000;
  public static final int MAX_BUCKETS = 1000;
  public static final int MAX_MIRRORS_PER_BUCKET = 8;
  public static final int MAX_MIRROR_WORKERS = 128;
  public static final int MAX_BUCKET_RENAME_ENTRIES = 5000;
  public static final int MAX_BUCKET_RENAME_PATH_CHARS = 1 << 20;
  public static final int MAX_KEPT_VERSIONS = 1000;
  public static final int MAX_TAGS = 50;
  public static final int MAX_TAG_CHARS = 256;
  public static final long LARGE_VERSION_BYTES = 128L << 20;
  public static final int MAX_PACKET_BYTES = 1 << 20;
  public static final int MAX_MESSAGE_BYTES = 32 << 20;
  public static final int MAX_NAME_BYTES = 1024;
  public static final int MAX_PATH_BYTES = 16 << 10;
  public static final int MAX_PATH_DEPTH = 1000;
  public static final int MAX_TOKEN_BYTES = 48 << 10;
  public static final int MAX_NODE_IPS = 8;
  public static final Duration MAX_RETRY_FOR = Duration.ofDays(1);

  private Limits() {}

  public static boolean isBlockSize(long bytes) {
    return bytes > 0 && bytes <= MAX_BLOCK_BYTES && bytes % Checksums.CHUNK_BYTES == 0;
  }
}
