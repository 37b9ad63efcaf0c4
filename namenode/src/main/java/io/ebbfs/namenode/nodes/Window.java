package io.ebbfs.namenode.nodes;

/** One disk's credit for copies in one direction. */
public final class Window {
  private static final int MAX_COPIES = 256;
  private static final long MAX_BYTES = 32 << 20;

  /** However large the blocks, a second copy keeps the disk busy while the first is reported. */
  private static final int MIN_COPIES = 2;

  private volatile Load load = new Load(0, 0);

  private record Load(int copies, long bytes) {}

  public boolean hasCredit() {
    Load now = load;
    return now.copies() < MIN_COPIES || (now.copies() < MAX_COPIES && now.bytes() < MAX_BYTES);
  }

  public int copies() {
    return load.copies();
  }

  public long bytes() {
    return load.bytes();
  }

  public void charge(long bytes) {
    load = new Load(copies() + 1, bytes() + bytes);
  }

  public void release(long bytes) {
    load = new Load(copies() - 1, bytes() - bytes);
  }
}
