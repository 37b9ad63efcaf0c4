package io.ebbfs.testcluster.bench.driver;

/** How the benchmarks' files are named and stored. */
public final class Layout {
  public static final short REPLICATION = 3;
  public static final long BLOCK_BYTES = 128 << 20;

  static final int FILES_PER_DIRECTORY = 100;

  private Layout() {}

  public static String nameOf(int file) {
    return "/load/" + file / FILES_PER_DIRECTORY + "/f" + file;
  }
}
