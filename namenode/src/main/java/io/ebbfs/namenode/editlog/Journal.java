package io.ebbfs.namenode.editlog;

import io.ebbfs.common.EbbException;
import java.util.function.Consumer;
import org.rocksdb.RocksDBException;

/** What makes a batch of the {@link NamespaceWriter} durable. */
interface Journal {
  /** Throws if no batch is worth deciding. */
  default void checkOpen() throws EbbException {}

  /**
   * Makes it durable and applies it. After an EbbException it is not applied, but may be durable.
   */
  void commit(Transaction tx, Consumer<Edit> listener) throws EbbException, RocksDBException;
}
