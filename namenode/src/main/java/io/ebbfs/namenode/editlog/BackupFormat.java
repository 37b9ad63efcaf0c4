package io.ebbfs.namenode.editlog;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * Every row of one snapshot, as a gzip stream: a first line, each key and value after its length,
 * and an empty key. The rows carry the format version, and gzip's checksum finds any damage.
 */
public final class BackupFormat {
  private static final byte[] FIRST_LINE = "Ebb namespace backup 1\n".getBytes(US_ASCII);
  private static final int BUFFER_BYTES = 256 << 10;
  private static final int BATCH_BYTES = 4 << 20;

  private BackupFormat() {}

  /** Leaves {@code target} open, so that a failure cannot be mistaken for the end. */
  public static void write(Snapshot rows, OutputStream target) throws IOException {
    GZIPOutputStream gzip = new GZIPOutputStream(target, BUFFER_BYTES);
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(gzip, BUFFER_BYTES));
    out.write(FIRST_LINE);
    try (ReadOptions options = new ReadOptions().setFillCache(false);
        RocksIterator row = rows.iterator(options)) {
      for (row.seekToFirst(); row.isValid(); row.next()) {
        writeField(out, row.key());
        writeField(out, row.value());
      }
      row.status();
    } catch (RocksDBException e) {
      throw new IOException(e.getMessage(), e);
    }
    out.writeInt(0);
    out.flush();
    gzip.finish();
  }

  private static void writeField(DataOutputStream out, byte[] field) throws IOException {
    out.writeInt(field.length);
    out.write(field);
  }

  /** The rows are durable once a synced write has followed them. */
  static void read(InputStream source, RocksDB db) throws IOException, RocksDBException {
    try (DataInputStream in =
            new DataInputStream(
                new BufferedInputStream(new GZIPInputStream(source, BUFFER_BYTES)));
        WriteOptions options = new WriteOptions();
        WriteBatch batch = new WriteBatch()) {
      if (!Arrays.equals(in.readNBytes(FIRST_LINE.length), FIRST_LINE)) {
        throw new IOException("it is not a backup that this Ebb can read");
      }
      for (byte[] key = readField(in); key.length > 0; key = readField(in)) {
        batch.put(key, readField(in));
        if (batch.getDataSize() >= BATCH_BYTES) {
          db.write(options, batch);
          batch.clear();
        }
      }
      db.write(options, batch);
      // Reading the end is what checks the checksum.
      if (in.read() >= 0) {
        throw new IOException("there are bytes after its end");
      }
    }
  }

  private static byte[] readField(DataInputStream in) throws IOException {
    int length = in.readInt();
    if (length < 0) {
      throw new IOException("it is damaged");
    }
    // This grows with what is really there, so a damaged length cannot exhaust the heap.
    return in.readNBytes(length);
  }
}
