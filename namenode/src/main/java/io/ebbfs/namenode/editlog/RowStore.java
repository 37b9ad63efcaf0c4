package io.ebbfs.namenode.editlog;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Causes;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Schema.Fact;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.Env;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksMemEnv;
import org.rocksdb.WriteOptions;

/**
 * The namenode's RocksDB. For a namenode that is alone, its synced write-ahead log is the edit log.
 */
public final class RowStore implements AutoCloseable {

  private static final long LEAST_FREE_BYTES = 1 << 20;
  private static final long CACHE_BYTES = 256 << 20;

  static {
    RocksDB.loadLibrary();
  }

  private final LRUCache cache = new LRUCache(CACHE_BYTES);
  private final BloomFilter filter = new BloomFilter(10);
  private final WriteOptions synced = new WriteOptions().setSync(true);
  private final WriteOptions unsynced = new WriteOptions();
  private final Options options = new Options();
  private final RecentRows recent = new RecentRows();
  private final Env env;
  private final RocksDB db;
  private final LongSupplier freeBytes;

  /** Shared by snapshots, and taken whole only to close: a read after that would crash the JVM. */
  private final StampedLock lifetime = new StampedLock();

  private volatile boolean closed;
  private volatile long lastTxid;
  private volatile long logPosition;
  private volatile Checkpoint lastSync = new Checkpoint(0, 0);

  /** At that time, every edit that had been applied was on this disk, the last being that one. */
  public record Checkpoint(long txid, long millis) {}

  private RowStore(Env env, Path rows, boolean create, LongSupplier freeBytes)
      throws RocksDBException {
    this.env = env;
    this.freeBytes = freeBytes;
    options
        .setEnv(env)
        .setCreateIfMissing(create)
        .setCompressionType(CompressionType.LZ4_COMPRESSION)
        .setKeepLogFileNum(3)
        // Most lookups of a new name or call find nothing, and a filter says so at once.
        .setMemtablePrefixBloomSizeRatio(0.02)
        .setMemtableWholeKeyFiltering(true)
        .setTableFormatConfig(
            new BlockBasedTableConfig().setBlockCache(cache).setFilterPolicy(filter));
    try {
      db = RocksDB.open(options, rows.toString());
    } catch (RocksDBException e) {
      closeOptions();
      throw e;
    }
  }

  /** Makes the store of a new cluster, whole or not at all, and returns the cluster's id. */
  public static String format(Path dir, Consumer<Transaction> firstRows) throws EbbException {
    String clusterId = UUID.randomUUID().toString();
    create(dir, "format", store -> store.writeFirstRows(clusterId, firstRows));
    return clusterId;
  }

  /** The store of a new cluster, which touches no disk and lasts until it is closed. */
  public static RowStore inMemory(String clusterId, Consumer<Transaction> firstRows) {
    try {
      Env memory = new RocksMemEnv(Env.getDefault());
      RowStore store =
          new RowStore(memory, NameDirectory.rowsIn(Path.of("/")), true, () -> Long.MAX_VALUE);
      store.writeFirstRows(clusterId, firstRows);
      return store;
    } catch (RocksDBException e) {
      throw View.diskFailure(e);
    }
  }

  private void writeFirstRows(String clusterId, Consumer<Transaction> firstRows) {
    commit(
        tx -> {
          tx.put(Schema.COUNTERS, Counter.FORMAT_VERSION, Schema.FORMAT_VERSION);
          tx.put(Schema.FACTS, Fact.CLUSTER_ID, clusterId);
          firstRows.accept(tx);
        });
  }

  /** Makes a store from a backup, whole or not at all. A namenode starts on it in safe mode. */
  public static void restore(Path dir, Path backup) throws EbbException {
    create(
        dir,
        "restore into",
        store -> {
          try (InputStream in = Files.newInputStream(backup)) {
            BackupFormat.read(in, store.db);
          } catch (IOException e) {
            String why = e instanceof EOFException ? "it is cut short" : Causes.of(e);
            throw new EbbException(IO_ERROR, "Cannot read the backup %s: %s.", backup, why)
                .causedBy(e);
          }
          store.takeUp(backup);
          store.commit(
              tx -> {
                tx.delete(Schema.FACTS, Fact.LOG_ID);
                Epochs.markOutOfDate(tx, "This namespace was restored from a backup");
              });
        });
  }

  /** Throws if rows are not the ones that are wanted. */
  public interface Check {
    void of(RowStore rows) throws EbbException;
  }

  /** Puts the other namenode's rows in place of any that are there, once they have all come. */
  public static void replace(Path dir, InputStream backup, Check check) throws EbbException {
    build(
        dir,
        "bootstrap",
        store -> {
          BackupFormat.read(backup, store.db);
          store.takeUp(dir);
          check.of(store);
          store.db.flushWal(true);
          NameDirectory.setRowsAside(dir);
        });
  }

  private interface Filling {
    void fill(RowStore store) throws IOException, RocksDBException;
  }

  private static void create(Path dir, String verb, Filling filling) throws EbbException {
    NameDirectory.requireBlank(dir, verb);
    build(dir, verb, filling);
  }

  private static void build(Path dir, String verb, Filling filling) throws EbbException {
    NameDirectory.install(
        dir,
        verb,
        rows -> {
          try (RowStore store = new RowStore(Env.getDefault(), rows, true, () -> Long.MAX_VALUE)) {
            filling.fill(store);
          }
        });
  }

  public static RowStore open(Path dir) throws EbbException {
    return open(dir, dir.toFile()::getUsableSpace);
  }

  static RowStore open(Path dir, LongSupplier freeBytes) throws EbbException {
    if (!NameDirectory.isFormatted(dir)) {
      throw new EbbException(
          NOT_FOUND,
          "%s holds no namespace; check dfs.namenode.name.dir, or run 'ebb namenode -format' to"
              + " begin a new cluster.",
          dir);
    }
    RowStore store;
    try {
      store = new RowStore(Env.getDefault(), NameDirectory.rowsIn(dir), false, freeBytes);
    } catch (RocksDBException e) {
      throw Causes.of(e).contains("/LOCK")
          ? new EbbException(REFUSED, "%s is in use by another namenode; stop that first.", dir)
          : new EbbException(IO_ERROR, "Cannot open %s: %s.", dir, Causes.of(e)).causedBy(e);
    }
    try {
      store.takeUp(dir);
    } catch (EbbException e) {
      store.close();
      throw e;
    }
    return store;
  }

  /** Goes on from the rows that are there, unless a newer Ebb wrote them. */
  private void takeUp(Path origin) throws EbbException {
    try (Snapshot rows = snapshot()) {
      long version = rows.get(Counter.FORMAT_VERSION);
      if (version > Schema.FORMAT_VERSION) {
        throw new EbbException(
            REFUSED,
            "%s has format version %d, and this Ebb reads up to %d; run a newer Ebb.",
            origin,
            version,
            Schema.FORMAT_VERSION);
      }
      lastTxid = rows.get(Counter.TXID);
      logPosition = rows.get(Counter.LOG_POSITION);
      lastSync = new Checkpoint(lastTxid, System.currentTimeMillis());
    }
  }

  /** On the store's disk. */
  public long freeBytes() {
    return freeBytes.getAsLong();
  }

  /** A question about the rows. */
  @FunctionalInterface
  public interface Read<T> {
    T from(View rows) throws EbbException;
  }

  public <T> T read(Read<T> read) throws EbbException {
    try (Snapshot rows = snapshot()) {
      return read.from(rows);
    }
  }

  /** Any thread may take one, and must close it soon. */
  public Snapshot snapshot() throws EbbException {
    Lock open = lifetime.asReadLock();
    if (closed || !open.tryLock()) {
      throw stopping();
    }
    if (closed) {
      open.unlock();
      throw stopping();
    }
    return new Snapshot(db, recent, open::unlock);
  }

  static EbbException stopping() {
    return new EbbException(NOT_READY, "The namenode is stopping.");
  }

  /** One thread at a time begins and commits. */
  Transaction begin(long nowMillis) {
    return new Transaction(db, recent, lastTxid + 1, nowMillis);
  }

  /** A write that runs out of space has an unknown outcome, so none is begun without room. */
  boolean hasRoomFor(Transaction tx) {
    return freeBytes() >= LEAST_FREE_BYTES + tx.bytes();
  }

  /** For a store that has no writer. */
  public void commit(Consumer<Transaction> changes) {
    try (Transaction tx = begin(System.currentTimeMillis())) {
      changes.accept(tx);
      commit(tx);
    } catch (RocksDBException e) {
      throw View.diskFailure(e);
    }
  }

  Edit commit(Transaction tx) throws RocksDBException {
    Edit edit = apply(tx, synced);
    lastSync = new Checkpoint(edit.txid(), tx.nowMillis());
    return edit;
  }

  /** For an edit that the shared log has made durable, and has just before {@code nextPosition}. */
  Edit applyLogged(Transaction tx, long nextPosition) throws RocksDBException {
    tx.put(Schema.COUNTERS, Counter.LOG_POSITION, nextPosition);
    Edit edit = apply(tx, unsynced);
    logPosition = nextPosition;
    return edit;
  }

  private Edit apply(Transaction tx, WriteOptions durability) throws RocksDBException {
    Edit edit = tx.edit();
    tx.put(Schema.COUNTERS, Counter.TXID, edit.txid());
    tx.commit(durability);
    lastTxid = edit.txid();
    return edit;
  }

  /** The first entry of the shared log that the rows lack. */
  public long logPosition() {
    return logPosition;
  }

  /** Returns a position in the shared log before which the rows now need no entry again. */
  public long sync() {
    long position = logPosition;
    Checkpoint begun = new Checkpoint(lastTxid, System.currentTimeMillis());
    try {
      db.syncWal();
    } catch (RocksDBException e) {
      throw View.diskFailure(e);
    }
    lastSync = begun;
    return position;
  }

  /** It is now, unless edits of the shared log wait for a {@link #sync}. */
  public Checkpoint checkpoint() {
    Checkpoint last = lastSync;
    return last.txid() == lastTxid ? new Checkpoint(last.txid(), System.currentTimeMillis()) : last;
  }

  /** Waits for open snapshots. The writer must have been closed. */
  @Override
  public void close() {
    closed = true;
    long stamp = lifetime.writeLock();
    db.close();
    closeOptions();
    lifetime.unlockWrite(stamp);
  }

  private void closeOptions() {
    options.close();
    synced.close();
    unsynced.close();
    filter.close();
    cache.close();
    env.close(); // Closing the default one does nothing.
  }
}
