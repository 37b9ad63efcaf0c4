package io.ebbfs.testcluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.codahale.metrics.MetricRegistry;
import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;

/** A real log whose callers can be held up, as by a network that has stopped carrying anything. */
final class GatedLog implements EditLog {
  private final EditLog log;
  private volatile CountDownLatch gate = new CountDownLatch(0);
  private volatile String trap;

  GatedLog(EditLog log) {
    this.log = log;
  }

  /** Holds up reads and appends, until {@link #open}. */
  void shut() {
    gate = new CountDownLatch(1);
  }

  /** Shuts once an entry with this text is durable, before its appender hears of that. */
  void shutAfter(String text) {
    trap = text;
  }

  boolean isShut() {
    return gate.getCount() > 0;
  }

  void open() {
    gate.countDown();
  }

  private void pass() {
    Uninterruptibles.awaitUninterruptibly(gate);
  }

  @Override
  public Entries read(long position, Duration wait) throws EbbException {
    pass();
    return log.read(position, wait);
  }

  @Override
  public Appender takeOver() throws EbbException {
    Appender appender = log.takeOver();
    return new Appender() {
      @Override
      public long nextPosition() {
        return appender.nextPosition();
      }

      @Override
      public void append(byte[] entry) throws EbbException {
        pass();
        appender.append(entry);
        if (trap != null && new String(entry, ISO_8859_1).contains(trap)) {
          trap = null;
          shut();
          pass();
        }
      }

      @Override
      public void close() {
        appender.close();
      }
    };
  }

  @Override
  public Optional<Identity> identity() throws EbbException {
    return log.identity();
  }

  @Override
  public void create(Identity identity) throws EbbException {
    log.create(identity);
  }

  @Override
  public void wakeReader() {
    log.wakeReader();
  }

  @Override
  public void synced(String namenode, long position) {
    log.synced(namenode, position);
  }

  @Override
  public MetricRegistry metrics() {
    return log.metrics();
  }

  @Override
  public void close() {
    log.close();
  }
}
