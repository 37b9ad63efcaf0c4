package io.ebbfs.namenode.ha;

import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.STANDBY;
import static io.ebbfs.proto.ErrorCode.UNREACHABLE;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A log in a list, which never waits, and fails when it is told to. */
final class MemoryLog implements EditLog {
  enum Fate {
    ACKNOWLEDGED,
    LOST,
    KEPT_BUT_FAILED
  }

  Fate nextAppend = Fate.ACKNOWLEDGED;
  Runnable duringAppend = () -> {};
  Runnable afterFence = () -> {};
  boolean unreadable;
  int emptyReads;
  long trimmedTo;

  private final List<byte[]> entries = new ArrayList<>();
  private int fences;

  @Override
  public Entries read(long position, Duration wait) throws EbbException {
    if (unreadable) {
      throw new EbbException(UNREACHABLE, "No journal node answers.");
    } else if (position < trimmedTo) {
      throw new EbbException(NOT_FOUND, "It has been trimmed.");
    } else if (emptyReads > 0) {
      emptyReads--;
      return new Entries(List.of(), false);
    }
    return new Entries(List.copyOf(entries.subList((int) position, entries.size())), true);
  }

  @Override
  public Appender takeOver() {
    Appender appender = new Fenced(++fences, entries.size());
    Runnable once = afterFence;
    afterFence = () -> {};
    once.run();
    return appender;
  }

  private final class Fenced implements Appender {
    private final int fence;
    private long next;

    Fenced(int fence, long next) {
      this.fence = fence;
      this.next = next;
    }

    @Override
    public long nextPosition() {
      return next;
    }

    @Override
    public void append(byte[] entry) throws EbbException {
      if (fence != fences) {
        throw new EbbException(STANDBY, "It has been fenced.");
      }
      Fate fate = nextAppend;
      nextAppend = Fate.ACKNOWLEDGED;
      if (fate != Fate.LOST) {
        entries.add(entry);
        next++;
      }
      duringAppend.run();
      if (fate != Fate.ACKNOWLEDGED) {
        throw new EbbException(UNREACHABLE, "Too few journal nodes answered.");
      }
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
  public void wakeReader() {}

  @Override
  public void synced(String namenode, long position) {}

  @Override
  public void close() {}
}
