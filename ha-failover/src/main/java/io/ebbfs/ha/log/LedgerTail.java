package io.ebbfs.ha.log;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.bookkeeper.client.api.BKException.Code;
import org.apache.bookkeeper.client.api.ReadHandle;
import org.apache.bookkeeper.net.BookieId;
import org.apache.bookkeeper.proto.BookieProtocol;
import org.apache.bookkeeper.proto.BookkeeperInternalCallbacks.ReadEntryCallbackCtx;

/**
 * Learns how many entries of an open ledger have been acknowledged. Each member has a long poll of
 * its own, so that a frozen one delays nothing.
 */
final class LedgerTail {
  private static final long POLL_MILLIS = 1_000;

  /** A node answers at once for a ledger that it has no entry of yet. */
  private static final Duration REST_WHILE_EMPTY = Duration.ofMillis(20);

  private static final Duration REST_AFTER_FAILURE = Duration.ofMillis(200);

  final ReadHandle handle;
  private final Ledgers ledgers;
  private final Runnable onNews;
  private final Set<BookieId> asked = new HashSet<>();
  private final Set<BookieId> failing = new HashSet<>();
  private final Map<BookieId, Deadline> resting = new HashMap<>();
  private long lastAcknowledged;

  LedgerTail(Ledgers ledgers, ReadHandle handle, Runnable onNews) {
    this.ledgers = ledgers;
    this.handle = handle;
    this.onNews = onNews;
    this.lastAcknowledged = handle.getLastAddConfirmed();
  }

  synchronized long entries() {
    return lastAcknowledged + 1;
  }

  synchronized boolean isCutOff() {
    return failing.containsAll(Ledgers.members(handle));
  }

  /** Asks each member that is free for news. It does not wait. */
  void poll() {
    long known = entries() - 1;
    for (BookieId node : claimFreeMembers()) {
      Answer answer = new Answer();
      ledgers
          .direct()
          .readEntryWaitForLACUpdate(
              node,
              handle.getId(),
              BookieProtocol.LAST_ADD_CONFIRMED,
              known,
              POLL_MILLIS,
              true,
              (code, ledger, entry, bytes, context) -> answered(node, code, answer),
              answer);
    }
  }

  private synchronized List<BookieId> claimFreeMembers() {
    resting.values().removeIf(Deadline::hasPassed);
    List<BookieId> free =
        Ledgers.members(handle).stream()
            .filter(node -> !asked.contains(node) && !resting.containsKey(node))
            .toList();
    asked.addAll(free);
    return free;
  }

  private synchronized void answered(BookieId node, int code, Answer answer) {
    asked.remove(node);
    if (!JournalNodes.isAnswer(code)) {
      failing.add(node);
      resting.put(node, Deadline.in(REST_AFTER_FAILURE));
      return;
    }
    failing.remove(node);
    if (code != Code.OK) {
      resting.put(node, Deadline.in(REST_WHILE_EMPTY));
    } else if (answer.lastAcknowledged > lastAcknowledged) {
      lastAcknowledged = answer.lastAcknowledged;
      ledgers.placement.readFirstFrom(node);
      onNews.run();
    }
  }

  private static final class Answer implements ReadEntryCallbackCtx {
    volatile long lastAcknowledged = -1;

    @Override
    public void setLastAddConfirmed(long entry) {
      lastAcknowledged = entry;
    }

    @Override
    public long getLastAddConfirmed() {
      return lastAcknowledged;
    }
  }
}
