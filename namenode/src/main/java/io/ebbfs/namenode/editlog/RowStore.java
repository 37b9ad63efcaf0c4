package io.ebbfs.namenode.editlog;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static io.ebbfs.proto.ErrorCode.REFUSED;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Causes;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Schema.Fact;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;

/** The namenode's RocksDB. Its synced write-ahead log is the edit log. */
public final class RowStore implements AutoCloseable {
  private static final String ROWS = "rows";
  private static final String UNFINISHED = "rows.formatting";
  private static final List<String> IGNORED = List.of(UNFINISHED, "lost+found");
  private static final long CACHE_BYTES = 256 << 20;

  static {
    RocksDB.loadLibrary();
  }

  private final LRUCache cache = new LRUCache(CACHE_BYTES);
  private final BloomFilter filter = new BloomFilter(10);
  private final WriteOptions synced = new WriteOptions().setSync(true);
  private final Options options = new Options();
  private final RocksDB db;

  /** Shared by snapshots, and taken whole only to close: a read after that would crash the JVM. */
  private final StampedLock lifetime = new StampedLock();

  private volatile boolean closed;
  private long lastTxid;

  private RowStore(Path rows, boolean create) throws RocksDBException {
    options
        .setCreateIfMissing(create)
        .setCompressionType(CompressionType.LZ4_COMPRESSION)
        .setKeepLogFileNum(3)
        .setTableFormatConfig(
            new BlockBasedTableConfig().setBlockCache(cache).setFilterPolicy(filter));
    try {
      db = RocksDB.open(options, rows.toString());
    } catch (RocksDBException e) {
      closeOptions();
      throw e;
    }
  }

  public static boolean isFormatted(Path dir) {
    return Files.exists(dir.resolve(ROWS));
  }

  /** Makes the store of a new cluster, whole or not at all, and returns the cluster's id. */
  public static String format(Path dir, Consumer<Transaction> firstRows) throws EbbException {
    String clusterId = UUID.randomUUID().toString();
    Path unfinished = dir.resolve(UNFINISHED);
    try {
      requireBlank(Files.createDirectories(dir));
      if (Files.exists(unfinished)) {
        MoreFiles.deleteRecursively(unfinished, RecursiveDeleteOption.ALLOW_INSECURE);
      }
      try (RowStore store = new RowStore(unfinished, true);
          Transaction tx = store.begin(System.currentTimeMillis())) {
        tx.put(Schema.COUNTERS, Counter.FORMAT_VERSION, Schema.FORMAT_VERSION);
        tx.put(Schema.FACTS, Fact.CLUSTER_ID, clusterId);
        firstRows.accept(tx);
        store.commit(tx);
      }
      Files.move(unfinished, dir.resolve(ROWS), ATOMIC_MOVE);
      try (FileChannel directory = FileChannel.open(dir)) {
        directory.force(true);
      }
      return clusterId;
    } catch (EbbException e) {
      throw e;
    } catch (IOException | RocksDBException e) {
      throw new EbbException(IO_ERROR, "Cannot format %s: %s.", dir, Causes.of(e)).causedBy(e);
    }
  }

  private static void requireBlank(Path dir) throws IOException {
    try (Stream<Path> names = Files.list(dir)) {
      if (names.anyMatch(name -> !IGNORED.contains(String.valueOf(name.getFileName())))) {
        throw new EbbException(
            ALREADY_EXISTS,
            "Will not format %s, as it already holds %s; choose an empty dfs.namenode.name.dir.",
            dir,
            isFormatted(dir) ? "a cluster's namespace" : "files");
      }
    }
  }

  public static RowStore open(Path dir) throws EbbException {
    if (!isFormatted(dir)) {
      throw new EbbException(
          NOT_FOUND,
          "%s holds no namespace; check dfs.namenode.name.dir, or run 'ebb namenode -format' to"
              + " begin a new cluster.",
          dir);
    }
    RowStore store;
    try {
      store = new RowStore(dir.resolve(ROWS), false);
    } catch (RocksDBException e) {
      throw Causes.of(e).contains("/LOCK")
          ? new EbbException(REFUSED, "%s is in use by another namenode; stop that first.", dir)
          : new EbbException(IO_ERROR, "Cannot open %s: %s.", dir, Causes.of(e)).causedBy(e);
    }
    long version;
    try (Snapshot rows = store.snapshot()) {
      version = rows.get(Counter.FORMAT_VERSION);
      store.lastTxid = rows.get(Counter.TXID);
    }
    if (version > Schema.FORMAT_VERSION) {
      store.close();
      throw new EbbException(
          REFUSED,
          "%s has format version %d, and this Ebb reads up to %d; run a newer Ebb.",
          dir,
          version,
          Schema.FORMAT_VERSION);
    }
    return store;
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
    return new Snapshot(db, open::unlock);
  }

  static EbbException stopping() {
    return new EbbException(NOT_READY, "The namenode is stopping.");
  }

  /** One thread at a time begins and commits. */
  Transaction begin(long nowMillis) {
    return new Transaction(db, lastTxid + 1, nowMillis);
  }

  Edit commit(Transaction tx) throws RocksDBException {
    Edit edit = tx.edit();
    tx.put(Schema.COUNTERS, Counter.TXID, edit.txid());
    db.write(synced, tx.overlay());
    lastTxid = edit.txid();
    return edit;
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
    filter.close();
    cache.close();
  }
}
