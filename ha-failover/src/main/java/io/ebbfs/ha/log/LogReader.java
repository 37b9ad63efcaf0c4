package io.ebbfs.ha.log;

import static io.ebbfs.proto.ErrorCode.NOT_FOUND;

import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog.Entries;
import io.ebbfs.ha.log.LedgerList.Sealed;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.bookkeeper.client.api.BKException.Code;
import org.jspecify.annotations.Nullable;

/** Finds positions in a ledger list, and keeps open the ledger that it read last. */
final class LogReader {
  /** Under load, this gathers entries into batches, where each would cost a round of polls. */
  private static final Duration BETWEEN_POLLS = Duration.ofMillis(40);

  private static final Duration LONGEST_NAP = Duration.ofMillis(20);

  private final Semaphore news = new Semaphore(0);
  private final AtomicBoolean woken = new AtomicBoolean();
  private @Nullable LedgerTail current;
  private Deadline nextPoll = Deadline.in(Duration.ZERO);

  /** What can be read at once. */
  Entries read(Ledgers ledgers, LedgerList list, long position) throws EbbException {
    if (position < list.first()) {
      throw new EbbException(
          NOT_FOUND,
          "The shared log has been trimmed: it begins at entry %d, and entry %d is needed.",
          list.first(),
          position);
    }
    try {
      long start = list.first();
      for (Sealed ledger : list.sealed()) {
        if (position < start + ledger.entries()) {
          List<byte[]> entries =
              ledgers.read(open(ledgers, ledger.id()).handle, position - start, ledger.entries());
          return new Entries(entries, isEnd(ledgers, list, position + entries.size()));
        }
        start += ledger.entries();
      }
      return list.open().isEmpty()
          ? new Entries(List.of(), true)
          : readOpen(ledgers, open(ledgers, list.open().get(0)), position - start);
    } catch (EbbException e) {
      forget();
      throw e;
    }
  }

  private Entries readOpen(Ledgers ledgers, LedgerTail tail, long from) throws EbbException {
    long end = tail.entries();
    if (from < end) {
      List<byte[]> entries = ledgers.read(tail.handle, from, end);
      return new Entries(entries, from + entries.size() == end);
    }
    if (tail.isCutOff()) {
      throw ledgers.explain(Code.ReadException, "no holder of the newest ledger answers");
    }
    if (nextPoll.hasPassed()) {
      nextPoll = Deadline.in(BETWEEN_POLLS);
      tail.poll();
    }
    return new Entries(List.of(), true);
  }

  private boolean isEnd(Ledgers ledgers, LedgerList list, long position) {
    try {
      return position == list.sealedEnd()
          && (list.open().isEmpty() || open(ledgers, list.open().get(0)).entries() == 0);
    } catch (EbbException e) {
      // What has been read is good, and the next read will meet this failure.
      return false;
    }
  }

  private LedgerTail open(Ledgers ledgers, long id) throws EbbException {
    if (current == null || current.handle.getId() != id) {
      forget();
      current = new LedgerTail(ledgers, ledgers.open(id), this::nudge);
    }
    return current;
  }

  void forget() {
    if (current != null) {
      Ledgers.release(current.handle);
      current = null;
    }
  }

  /** Waits until another look is worthwhile. False if the caller should stop looking. */
  boolean awaitNews(Deadline deadline) {
    if (woken.getAndSet(false) || deadline.hasPassed()) {
      return false;
    }
    boolean unused =
        Uninterruptibles.tryAcquireUninterruptibly(
            news, Comparators.min(deadline.left(), LONGEST_NAP));
    news.drainPermits();
    return true;
  }

  /** Says that there may be more to read. Any thread may call. */
  void nudge() {
    if (news.availablePermits() == 0) {
      news.release();
    }
  }

  /** Ends the present wait, or the next. Any thread may call. */
  void wake() {
    woken.set(true);
    nudge();
  }
}
