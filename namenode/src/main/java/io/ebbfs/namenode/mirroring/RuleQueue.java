package io.ebbfs.namenode.mirroring;

import com.google.common.math.IntMath;
import io.ebbfs.namenode.editlog.OutboxKey;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.Lane;
import io.ebbfs.namenode.history.Settlement;
import io.ebbfs.proto.MirrorPace;
import io.ebbfs.proto.rows.RuleRow;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Lends one rule's entries to workers, within the rule's counts. Soft state of the active. */
final class RuleQueue {
  static final Duration LOAN = Duration.ofSeconds(5);

  private static final Duration LONGEST_BETWEEN_PROBES = Duration.ofSeconds(5);
  private static final double RATE_SECONDS = 3;

  /**
   * A worker process that asks for tasks.
   *
   * @param processes how many there are
   * @param most how many tasks of one size it takes of this rule
   */
  record Borrower(String worker, int processes, int most, boolean takesLarge) {}

  private static final class Loan {
    final ReadyEntries.Entry entry;
    final String worker;
    long renewedNanos;

    /** Its result is being journaled. */
    boolean returned;

    Loan(ReadyEntries.Entry entry, String worker, long nowNanos) {
      this.entry = entry;
      this.worker = worker;
      this.renewedNanos = nowNanos;
    }
  }

  final long id;
  final ReadyEntries ready;
  private final Map<Long, Loan> loans = new HashMap<>();
  private final Backoff probes = new Backoff(LONGEST_BETWEEN_PROBES);
  private double bytesPerSecond;
  private long rateNanos;

  RuleQueue(RuleRow rule, long nowNanos) {
    this.id = rule.getId();
    this.ready = new ReadyEntries(id, rule.getBucket());
    this.rateNanos = nowNanos;
  }

  boolean isIdle() {
    return loans.isEmpty() && ready.isIdle();
  }

  /** Takes back what silent workers have, and reads on. */
  void prepare(View view, long nowNanos) {
    for (Loan loan : List.copyOf(loans.values())) {
      if (!loan.returned && nowNanos - loan.renewedNanos > LOAN.toNanos()) {
        loans.remove(loan.entry.position());
        ready.putBack(loan.entry);
      }
    }
    ready.refill(view, nowNanos);
  }

  /**
   * Returns whether the worker should go on with it. A task that an earlier active gave out is
   * taken over, so that a long transfer outlasts a restart.
   */
  boolean renew(View view, String worker, long position, long nowNanos) {
    Loan loan = loans.get(position);
    if (loan == null) {
      return ready.take(view, position).map(entry -> lend(entry, worker, nowNanos)).isPresent();
    }
    if (!loan.worker.equals(worker)) {
      return false;
    }
    loan.renewedNanos = nowNanos;
    return view.get(Schema.OUTBOX, new OutboxKey(id, position)) != null;
  }

  /** While the target is down, one entry goes now and then, to see if it is back. */
  Optional<Long> lendNext(View view, RuleRow rule, Borrower to, long nowNanos) {
    boolean isDown = !rule.getOutage().isEmpty();
    if (!isDown) {
      probes.reset();
    }
    if (!probes.isOver(nowNanos)) {
      return Optional.empty();
    }

    Optional<ReadyEntries.Entry> next =
        ready.takeNext(view, lane -> hasRoom(rule.getRule().getPace(), lane, to));
    if (next.isPresent() && isDown) {
      probes.take(nowNanos);
    }
    return next.map(entry -> lend(entry, to.worker(), nowNanos));
  }

  private long lend(ReadyEntries.Entry entry, String worker, long nowNanos) {
    loans.put(entry.position(), new Loan(entry, worker, nowNanos));
    return entry.position();
  }

  /** Passes get half of the count, and each process an equal part. A count of 1 is one for each. */
  private boolean hasRoom(MirrorPace pace, Lane lane, Borrower to) {
    int most = lane.large() ? pace.getLargeWorkers() : pace.getWorkers();
    int all = 0;
    int own = 0;
    int background = 0;
    for (Loan loan : loans.values()) {
      Lane its = Lane.of(loan.entry.position());
      if (!loan.returned && its.large() == lane.large()) {
        all++;
        own += loan.worker.equals(to.worker()) ? 1 : 0;
        background += its.isBackground() ? 1 : 0;
      }
    }
    int ignored = most == 1 && !lane.isBackground() ? background : 0;
    return (to.takesLarge() || !lane.large())
        && all - ignored < most
        && own - ignored
            < Math.min(to.most(), IntMath.divide(most, to.processes(), RoundingMode.CEILING))
        && (!lane.isBackground() || background < Math.max(1, most / 2));
  }

  /** Its place is free at once. */
  void returned(long position) {
    Optional.ofNullable(loans.get(position)).ifPresent(loan -> loan.returned = true);
  }

  void settled(long position, Settlement settlement, long nowNanos) {
    Loan loan = loans.remove(position);
    if (loan != null) {
      switch (settlement) {
        case DONE -> ready.forget(loan.entry);
        case AGAIN -> ready.putBack(loan.entry);
        case FAILED -> ready.failed(loan.entry, nowNanos);
      }
    }
  }

  long inFlight(Predicate<String> ofWorker) {
    return loans.values().stream()
        .filter(loan -> !loan.returned && ofWorker.test(loan.worker))
        .count();
  }

  /** Returns the rate, in which older bytes count for less and less. */
  long sent(long bytes, long nowNanos) {
    bytesPerSecond =
        bytesPerSecond * Math.exp((rateNanos - nowNanos) / 1e9 / RATE_SECONDS)
            + bytes / RATE_SECONDS;
    rateNanos = nowNanos;
    return (long) bytesPerSecond;
  }
}
