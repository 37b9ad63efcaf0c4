package io.ebbfs.datanode.store;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.NOT_READY;

import com.codahale.metrics.Counter;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Causes;
import io.ebbfs.datanode.store.Replica.Place;
import io.ebbfs.datanode.store.Replica.State;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.StampedLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.InfoLogLevel;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.Status;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * One disk's RocksDB.
 *
 * <pre>
 * 'a'                       the scanner's position: after, last
 * 'b' block                 packed, file, checksumsAt, dataAt, length, lastChecksum, state
 * 'c'                       present once the rows cover the whole disk
 * 'd' segment, checksumsAt  length of a deleted record
 * </pre>
 *
 * Deletions from segments are rows of their own, so that a missing row never means "deleted".
 */
final class ReplicaIndex implements AutoCloseable {
  /** A record in a segment that no longer holds a replica. */
  record DeadRecord(long segment, long checksumsAt, int length) {}

  /** A pass of the scanner. It ends at {@code last}, or new blocks could keep it from ending. */
  record ScanPosition(long after, long last) {}

  @FunctionalInterface
  interface Visitor {
    void visit(Replica replica) throws IOException;
  }

  @FunctionalInterface
  private interface Access<T extends @Nullable Object> {
    T run() throws RocksDBException;
  }

  static final int WRITE_BUFFER_BYTES = 4 << 20;

  private static final byte[] SCAN = {'a'};
  private static final byte BLOCK = 'b';
  private static final byte DEAD = 'd';
  private static final byte[] COMPLETE = {'c'};
  private static final int ROW_BYTES = 38;
  private static final int PAGE_ROWS = 4096;
  private static final List<State> STATES = List.of(State.STORED, State.SALVAGED, State.CORRUPT);

  private final Path path;
  private final int disk;
  private final Counter syncs;
  private final Options options;
  private final RocksDB db;
  private final WriteOptions synced;
  private final WriteOptions unsynced;

  /** Held for writing to close, as using a closed RocksDB would crash the process. */
  private final StampedLock lifetime = new StampedLock();

  private boolean closed;

  private volatile boolean troubled;
  private volatile @Nullable EbbException damage;

  ReplicaIndex(Path path, int disk, Counter syncs) throws EbbException {
    RocksDB.loadLibrary();
    this.path = path;
    this.disk = disk;
    this.syncs = syncs;
    this.options =
        new Options()
            .setCreateIfMissing(true)
            .setWriteBufferSize(WRITE_BUFFER_BYTES)
            .setAllowFAllocate(false)
            .setInfoLogLevel(InfoLogLevel.WARN_LEVEL)
            .setKeepLogFileNum(2)
            .setStatsDumpPeriodSec(0);
    try {
      this.db = RocksDB.open(options, path.toString());
    } catch (RocksDBException e) {
      options.close();
      throw unusable(e);
    }
    this.synced = new WriteOptions().setSync(true);
    this.unsynced = new WriteOptions();
  }

  /** Whether a new index could do better than the one that gave this error. */
  static boolean isToBlameFor(IOException error) {
    return error.getCause() instanceof RocksDBException && !DiskHealth.meansFull(error);
  }

  /** Deletes a closed index. If this is cut short, what is left does not open. */
  static void destroy(Path path) throws IOException {
    Files.deleteIfExists(path.resolve("CURRENT"));
    MoreFiles.deleteDirectoryContents(path, RecursiveDeleteOption.ALLOW_INSECURE);
  }

  @Nullable Replica get(long block) throws IOException {
    byte[] row = this.<byte @Nullable []>access(() -> db.get(key(BLOCK, block)));
    return row == null ? null : decode(block, row);
  }

  /** Up to {@code limit} rows of the blocks above {@code after}, in order. */
  List<Replica> page(long after, int limit) throws IOException {
    return access(
        () -> {
          List<Replica> page = new ArrayList<>();
          try (RocksIterator rows = db.newIterator()) {
            for (rows.seek(key(BLOCK, after + 1)); rows.isValid(); rows.next()) {
              ByteBuffer key = ByteBuffer.wrap(rows.key());
              if (key.get() != BLOCK || page.size() == limit) {
                break;
              }
              page.add(decode(key.getLong(), rows.value()));
            }
            rows.status();
          }
          return page;
        });
  }

  /** The visitor may change the row that it is given. */
  void forEach(Visitor visitor) throws IOException {
    List<Replica> page = page(0, PAGE_ROWS);
    while (!page.isEmpty()) {
      for (Replica replica : page) {
        visitor.visit(replica);
      }
      page = page(page.get(page.size() - 1).block(), PAGE_ROWS);
    }
  }

  void forEachDead(Consumer<DeadRecord> visitor) throws IOException {
    access(
        () -> {
          try (RocksIterator rows = db.newIterator()) {
            for (rows.seek(key(DEAD, 0)); rows.isValid(); rows.next()) {
              ByteBuffer key = ByteBuffer.wrap(rows.key()).position(1);
              int length = ByteBuffer.wrap(rows.value()).getInt();
              visitor.accept(new DeadRecord(key.getLong(), key.getLong(), length));
            }
            rows.status();
          }
          return true;
        });
  }

  boolean isDead(Place place) throws IOException {
    return access(() -> db.get(deadKey(place)) != null);
  }

  /** Atomically takes out the rows of {@code deleted}, and then writes those of {@code stored}. */
  void update(List<Replica> deleted, List<Replica> stored, boolean sync) throws IOException {
    access(
        () -> {
          try (WriteBatch batch = new WriteBatch()) {
            for (Replica replica : deleted) {
              batch.delete(key(BLOCK, replica.block()));
              if (replica.place().packed()) {
                byte[] length = ByteBuffer.allocate(4).putInt((int) replica.length()).array();
                batch.put(deadKey(replica.place()), length);
              }
            }
            for (Replica replica : stored) {
              batch.put(key(BLOCK, replica.block()), encode(replica));
            }
            db.write(sync ? synced : unsynced, batch);
          }
          return true;
        });
    if (sync) {
      syncs.inc();
    }
  }

  /** Drops the dead records of a segment whose file is gone. */
  void forgetSegment(long segment) throws IOException {
    access(
        () -> {
          db.deleteRange(unsynced, key(DEAD, segment), key(DEAD, segment + 1));
          return true;
        });
  }

  ScanPosition scanPosition() throws IOException {
    byte[] row = this.<byte @Nullable []>access(() -> db.get(SCAN));
    ByteBuffer fields = row == null ? ByteBuffer.allocate(16) : ByteBuffer.wrap(row);
    return new ScanPosition(fields.getLong(), fields.getLong());
  }

  void save(ScanPosition position) throws IOException {
    byte[] row = ByteBuffer.allocate(16).putLong(position.after()).putLong(position.last()).array();
    access(
        () -> {
          db.put(unsynced, SCAN, row);
          return true;
        });
  }

  /**
   * Free unless there has been an error. After a failed write RocksDB refuses all others: for good,
   * or, if space was lacking, until it finds some and has dropped the log that holds that write.
   */
  void requireWorking() throws IOException {
    EbbException found = damage;
    if (found != null) {
      throw found;
    }
    synchronized (this) {
      if (troubled) {
        troubled = false;
        markComplete();
      }
    }
  }

  boolean isComplete() throws IOException {
    return access(() -> db.get(COMPLETE) != null);
  }

  /** Also syncs every earlier update. */
  void markComplete() throws IOException {
    access(
        () -> {
          db.put(synced, COMPLETE, new byte[0]);
          return true;
        });
    syncs.inc();
  }

  private <T extends @Nullable Object> T access(Access<T> access) throws EbbException {
    long stamp = lifetime.readLock();
    try {
      if (closed) {
        throw new EbbException(NOT_READY, "The datanode is stopping.");
      }
      return access.run();
    } catch (RocksDBException e) {
      troubled = true;
      if (e.getStatus() != null && e.getStatus().getCode() == Status.Code.Corruption) {
        damage = new EbbException(IO_ERROR, "its index is damaged, and the next start rebuilds it");
      }
      throw unusable(e);
    } finally {
      lifetime.unlockRead(stamp);
    }
  }

  private EbbException unusable(RocksDBException cause) {
    return new EbbException(IO_ERROR, "Cannot use the index %s: %s.", path, Causes.of(cause))
        .causedBy(cause);
  }

  private static byte[] key(byte table, long number) {
    return ByteBuffer.allocate(9).put(table).putLong(number).array();
  }

  private static byte[] deadKey(Place place) {
    return ByteBuffer.allocate(17)
        .put(DEAD)
        .putLong(place.file())
        .putLong(place.checksumsAt())
        .array();
  }

  private static byte[] encode(Replica replica) {
    Place place = replica.place();
    return ByteBuffer.allocate(ROW_BYTES)
        .put((byte) (place.packed() ? 1 : 0))
        .putLong(place.file())
        .putLong(place.checksumsAt())
        .putLong(place.dataAt())
        .putLong(replica.length())
        .putInt(replica.lastChecksum())
        .put((byte) STATES.indexOf(replica.state()))
        .array();
  }

  private Replica decode(long block, byte[] bytes) {
    ByteBuffer row = ByteBuffer.wrap(bytes);
    Place place = new Place(row.get() == 1, row.getLong(), row.getLong(), row.getLong());
    return new Replica(block, disk, place, row.getLong(), row.getInt(), STATES.get(row.get()));
  }

  @Override
  public void close() {
    long stamp = lifetime.writeLock();
    try {
      closed = true;
      db.close();
      synced.close();
      unsynced.close();
      options.close();
    } finally {
      lifetime.unlockWrite(stamp);
    }
  }
}
