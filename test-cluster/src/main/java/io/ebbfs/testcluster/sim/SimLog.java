package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.SECOND;

import com.google.protobuf.ByteString;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import io.ebbfs.proto.ErrorCode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The log that a pair shares, with all the latitude that {@link EditLog} gives it. */
final class SimLog {
  private static final int ENTRIES_PER_READ = 32;
  private static final long APPEND_TIMEOUT = 5 * SECOND;

  /** What comes of an append. */
  enum Fate {
    ACKNOWLEDGED,
    LOST,
    KEPT_BUT_FAILED,
    /** It fails, and no reader sees it unless the next takeover recovers it. */
    FOUND_BY_TAKEOVER
  }

  private record Entry(ByteString bytes, long appendedAt) {}

  private final Events events;
  private final List<Entry> entries = new ArrayList<>();
  private final List<Access> readers = new ArrayList<>();
  private @Nullable Entry inDoubt;
  private int fences;
  private int fencedAt;

  SimLog(Events events) {
    this.events = events;
  }

  Access newAccess() {
    Access access = new Access();
    readers.add(access);
    return access;
  }

  Fate anyFailure() {
    return events.oneOf(List.of(Fate.LOST, Fate.KEPT_BUT_FAILED, Fate.FOUND_BY_TAKEOVER));
  }

  /** A way to read the first so many entries, and no others. */
  EditLog upTo(long end) {
    Access access = new Access();
    access.end = end;
    return access;
  }

  private void add(Entry entry) {
    entries.add(entry);
    readers.forEach(reader -> events.after(reader.lag, reader::wakeReader));
  }

  /** One namenode's way to the log. No call takes time: its caller lets the time pass. */
  final class Access implements EditLog {
    /** How long it takes to learn of an entry. */
    long lag;

    Fate nextAppend = Fate.ACKNOWLEDGED;
    Runnable onNews = () -> {};

    private long end = Long.MAX_VALUE;
    private boolean cut;
    private long cutAt;
    private Duration owedWait = Duration.ZERO;

    void cut() {
      cut = true;
      cutAt = events.now();
    }

    void reconnect() {
      cut = false;
    }

    boolean isCut() {
      return cut;
    }

    /** Whether an append would still be waiting for its timeout. */
    boolean hangs() {
      return cut && events.now() - cutAt < APPEND_TIMEOUT;
    }

    /** How long the latest read would have waited for news. */
    Duration takeWait() {
      Duration wait = owedWait;
      owedWait = Duration.ZERO;
      return wait;
    }

    @Override
    public Entries read(long position, Duration wait) throws EbbException {
      requireReachable();
      List<byte[]> read = new ArrayList<>();
      int next = (int) position;
      while (isReadable(next) && read.size() < ENTRIES_PER_READ) {
        read.add(entries.get(next++).bytes().toByteArray());
      }
      owedWait = isReadable(next) ? Duration.ZERO : wait;
      return new Entries(read, !isReadable(next));
    }

    private boolean isReadable(int position) {
      return position < Math.min(end, entries.size())
          && (position < fencedAt || entries.get(position).appendedAt() + lag <= events.now());
    }

    @Override
    public void wakeReader() {
      onNews.run();
    }

    @Override
    public Appender takeOver() throws EbbException {
      requireReachable();
      if (inDoubt != null) {
        add(inDoubt);
        inDoubt = null;
      }
      fences++;
      fencedAt = entries.size();
      return new Ledger();
    }

    private void requireReachable() throws EbbException {
      if (cut) {
        throw unreachable();
      }
    }

    private EbbException unreachable() {
      return new EbbException(ErrorCode.UNREACHABLE, "Too few journal nodes answer.");
    }

    private final class Ledger implements Appender {
      private final int fence = fences;
      private long next = entries.size();

      @Override
      public long nextPosition() {
        return next;
      }

      @Override
      public void append(byte[] bytes) throws EbbException {
        if (fence != fences) {
          throw new EbbException(ErrorCode.STANDBY, "It has been fenced.");
        }
        Fate fate = cut ? anyFailure() : nextAppend;
        nextAppend = Fate.ACKNOWLEDGED;
        Entry entry = new Entry(ByteString.copyFrom(bytes), events.now());
        if (fate == Fate.FOUND_BY_TAKEOVER) {
          inDoubt = entry;
        } else if (fate != Fate.LOST) {
          add(entry);
        }
        if (fate != Fate.ACKNOWLEDGED) {
          events.log("log", "fails entry", next, fate);
          throw unreachable();
        }
        next++;
      }

      @Override
      public void close() {}
    }

    @Override
    public Optional<Identity> identity() {
      throw new UnsupportedOperationException();
    }

    @Override
    public void create(Identity identity) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void synced(String namenode, long position) {}

    @Override
    public void close() {}
  }
}
