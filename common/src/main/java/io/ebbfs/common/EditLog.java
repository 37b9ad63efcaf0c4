package io.ebbfs.common;

import com.codahale.metrics.MetricRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * The log that the two namenodes of a pair share. Its entries are numbered from 0 with no gaps, and
 * one that has been read or acknowledged never changes. It has one appender at a time: the log, and
 * not the election, is what keeps a former active from writing.
 *
 * <p>Methods block, for a bounded time, and fail with a sentence that names the part at fault.
 * {@link #read} and {@link #takeOver} are for one thread at a time.
 */
public interface EditLog extends AutoCloseable {
  /** The most bytes in one entry. */
  int MAX_ENTRY_BYTES = 64 << 20;

  /** Whose edits a log holds. A log that is made anew for the same cluster has a new id. */
  record Identity(String clusterId, String logId) {}

  /**
   * Entries in their order.
   *
   * @param reachedEnd whether no later entry was known to be acknowledged
   */
  record Entries(List<byte[]> entries, boolean reachedEnd) {}

  /** The right to add entries, until another takes over. For one thread at a time. */
  interface Appender extends AutoCloseable {
    /** The position that the next entry will have. */
    long nextPosition();

    /**
     * Returns once the entry is synced on a quorum, and every later takeover will find it. After a
     * failure its fate is unknown, and the appender is of no more use.
     */
    void append(byte[] entry) throws EbbException;

    @Override
    void close();
  }

  /** Empty if the log has not been created. */
  Optional<Identity> identity() throws EbbException;

  /** Begins an empty log. Fails with ALREADY_EXISTS if there is one. */
  void create(Identity identity) throws EbbException;

  /**
   * A bounded number of the entries from a position on. If there is none yet, it waits for one, for
   * no longer than given. Fails with NOT_FOUND if, and only if, that position has been trimmed.
   */
  Entries read(long position, Duration wait) throws EbbException;

  /**
   * Has a {@link #read} that is waiting, or else the next one, return soon. Any thread may call.
   */
  void wakeReader();

  /**
   * Fences the log: once this returns, no earlier appender has or will have another entry
   * acknowledged, and all entries before the new appender's first can be read. Of two calls at the
   * same time, at most one gives an appender that can still append.
   */
  Appender takeOver() throws EbbException;

  /**
   * Says that a namenode has all entries before a position on its own disk, synced. What both have
   * may be trimmed. It does not block or fail, and any thread may call.
   */
  void synced(String namenode, long position);

  /** Its own figures, for the namenode to show beside others. Each name begins with "log.". */
  default MetricRegistry metrics() {
    return new MetricRegistry();
  }

  @Override
  void close();
}
