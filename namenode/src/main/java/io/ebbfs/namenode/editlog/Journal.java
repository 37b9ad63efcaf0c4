package io.ebbfs.namenode.editlog;

import io.ebbfs.common.EbbException;
import io.ebbfs.proto.ErrorCode;
import java.time.Duration;
import java.util.function.Consumer;
import org.rocksdb.RocksDBException;

/** What makes a batch of the {@link NamespaceWriter} durable. */
interface Journal {
  /** Throws if no batch is worth deciding. */
  default void checkOpen() throws EbbException {}

  /** What an edit is told for which this namenode's disk has no room. */
  default ErrorCode whenDiskIsFull() {
    return ErrorCode.SAFE_MODE;
  }

  /** How long it pays to wait for more operations, rather than commit them on their own. */
  default Duration worthWaiting() {
    return Duration.ZERO;
  }

  /**
   * Makes it durable and applies it. After an EbbException it is not applied, but may be durable.
   */
  void commit(Transaction tx, Consumer<Edit> listener) throws EbbException, RocksDBException;
}
