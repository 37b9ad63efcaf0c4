package io.ebbfs.namenode.history;

import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.collect.ImmutableList;
import java.util.stream.Stream;

/** A rule's outbox is six queues, so that neither large files nor a pass hold up the rest. */
public record Lane(Source source, boolean large) {
  /** Why entries are there. */
  public enum Source {
    CHANGE(0),
    EXISTING(1),
    RESYNC(2);

    private final long code;

    Source(long code) {
      this.code = code;
    }
  }

  /** The most urgent first. */
  public static final ImmutableList<Lane> ALL =
      Stream.of(Source.values())
          .flatMap(source -> Stream.of(new Lane(source, false), new Lane(source, true)))
          .collect(toImmutableList());

  /** A position is its lane's code, and below that a number which rises with each entry. */
  private static final int NUMBER_BITS = 56;

  public static boolean isPosition(long position) {
    return position >>> NUMBER_BITS < ALL.size();
  }

  public static Lane of(long position) {
    return ALL.get((int) (position >>> NUMBER_BITS));
  }

  public long position(long number) {
    return (2 * source.code + (large ? 1 : 0)) << NUMBER_BITS | number;
  }

  public long end() {
    return position(0) + (1L << NUMBER_BITS);
  }

  public boolean isBackground() {
    return source != Source.CHANGE;
  }
}
