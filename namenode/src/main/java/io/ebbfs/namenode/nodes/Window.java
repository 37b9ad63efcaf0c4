package io.ebbfs.namenode.nodes;

/** One disk's credit for copies in one direction. */
public final class Window {
  private static final int MAX_COPIES = 256;
  private static final long MAX_BYTES = 32 << 20;

  /** However large the blocks, a second copy keeps the disk busy while the first is reported. */
  private static final int MIN_COPIES = 2;

  private volatile Load all = new Load(0, 0);
  private volatile Load unlimited = all;

  private record Load(int copies, long bytes) {
    Load plus(int moreCopies, long moreBytes) {
      return new Load(copies + moreCopies, bytes + moreBytes);
    }
  }

  /** A copy under a rate limit keeps its credit for long, so it stands in no other copy's way. */
  public boolean hasCredit(boolean limited) {
    Load now = limited ? all : unlimited;
    return now.copies() < MIN_COPIES || (now.copies() < MAX_COPIES && now.bytes() < MAX_BYTES);
  }

  public int copies() {
    return all.copies();
  }

  public long bytes() {
    return all.bytes();
  }

  public void charge(long bytes, boolean limited) {
    change(1, bytes, limited);
  }

  public void release(long bytes, boolean limited) {
    change(-1, -bytes, limited);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the monitor writes.
  private void change(int copies, long bytes, boolean limited) {
    all = all.plus(copies, bytes);
    if (!limited) {
      unlimited = unlimited.plus(copies, bytes);
    }
  }
}
