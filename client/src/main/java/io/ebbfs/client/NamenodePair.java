package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.UNREACHABLE;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import io.ebbfs.common.EbbException;
import java.time.Duration;

/** Remembers which of two namenodes is the active, and notices when a silent one is replaced. */
final class NamenodePair {
  private static final Duration SUSPECT_AFTER = Duration.ofMillis(500);

  /** While the first choice is only a guess. */
  private static final Duration SUSPECT_GUESS_AFTER = Duration.ofMillis(200);

  private static final Duration LOOK_EVERY = Duration.ofMillis(25);

  @FunctionalInterface
  interface Wait {
    /** Waits for at most so long, and returns whether what is waited for has come. */
    boolean upTo(Duration time) throws EbbException;
  }

  private final RoleProbe first;
  private final RoleProbe second;
  private volatile Namenode likelyActive;
  private volatile boolean guessing = true;

  NamenodePair(Channels channels, Namenode first, Namenode second) {
    this.first = new RoleProbe(channels, first);
    this.second = new RoleProbe(channels, second);
    this.likelyActive = first;
  }

  Namenode likelyActive() {
    return likelyActive;
  }

  void foundActive(Namenode namenode) {
    likelyActive = namenode;
    guessing = false;
  }

  Namenode otherThan(Namenode namenode) {
    return (namenode.equals(first.namenode) ? second : first).namenode;
  }

  /**
   * Waits for an answer from {@code called}, and returns whether it came within the limit. Both are
   * asked for their roles meanwhile, as the other may be a deposed active that does not know yet.
   *
   * @throws EbbException UNREACHABLE, once the other namenode has taken its place
   */
  boolean await(Namenode called, Duration limit, Wait answer) throws EbbException {
    Stopwatch waiting = Stopwatch.createStarted();
    if (answer.upTo(Comparators.min(guessing ? SUSPECT_GUESS_AFTER : SUSPECT_AFTER, limit))) {
      return true;
    }
    RoleProbe own = probeOf(called);
    RoleProbe other = probeOf(otherThan(called));
    long since = System.nanoTime();
    while (waiting.elapsed().compareTo(limit) < 0) {
      own.askIfDue();
      other.askIfDue();
      if (answer.upTo(LOOK_EVERY)) {
        return true;
      }
      if (other.saidActiveSince(since) && other.epoch() >= own.epoch()) {
        foundActive(other.namenode);
        throw new EbbException(
            UNREACHABLE,
            "No answer came from %s, and %s is the active.",
            called.peer(),
            other.namenode.id());
      }
    }
    return false;
  }

  private RoleProbe probeOf(Namenode namenode) {
    return namenode.equals(first.namenode) ? first : second;
  }
}
