package io.ebbfs.datanode.store;

import static io.ebbfs.common.Checksums.CHECKSUM_BYTES;

import io.ebbfs.common.Checksums;
import io.ebbfs.datanode.store.Replica.Place;
import io.ebbfs.datanode.store.Replica.State;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.zip.CRC32C;

/**
 * A segment is a run of records: magic, block, length, header CRC32C, checksums, data.
 *
 * <p>The header's CRC also covers its position, so that a segment which someone stored as a file is
 * not mistaken for records when a scan searches past damage.
 */
final class SegmentFormat {
  private static final int MAGIC = 0x45626253; // "EbbS"
  private static final int HEADER_BYTES = 20;
  private static final int SEARCH_BYTES = 64 << 10;

  private SegmentFormat() {}

  static int recordBytes(int length) {
    return HEADER_BYTES + Checksums.sizeFor(length) + length;
  }

  /** The end of the record whose checksums start at {@code checksumsAt}. */
  static long end(long checksumsAt, int length) {
    return checksumsAt + Checksums.sizeFor(length) + length;
  }

  /** Puts into {@code out} a record that will lie at {@code position}, and returns its row. */
  static Replica encode(SmallReplica small, int disk, long segment, long position, ByteBuffer out) {
    out.putInt(MAGIC).putLong(small.block()).putInt(small.length());
    out.putInt(headerCrc(position, small.block(), small.length()));
    out.put(small.checksums().duplicate());
    int lastChecksum = out.getInt(out.position() - CHECKSUM_BYTES);
    for (ByteBuffer data : small.data()) {
      out.put(data.duplicate());
    }
    Place place = place(segment, position, small.length());
    return new Replica(small.block(), disk, place, small.length(), lastChecksum, small.state());
  }

  /** Visits each record that has a sound header and lies wholly in the file, data unchecked. */
  static void scan(FileChannel file, int disk, long segment, ReplicaIndex.Visitor visitor)
      throws IOException {
    long size = file.size();
    long position = 0;
    while (position + HEADER_BYTES <= size) {
      ByteBuffer header = ReplicaReader.readFully(file, position, HEADER_BYTES);
      int magic = header.getInt();
      long block = header.getLong();
      int length = header.getInt();
      if (magic != MAGIC
          || header.getInt() != headerCrc(position, block, length)
          || length <= 0
          || length > SmallReplica.MAX_BYTES) {
        position = nextMagic(file, position + 1, size);
        continue;
      }
      Place place = place(segment, position, length);
      position += recordBytes(length);
      if (position <= size) {
        int lastChecksum =
            ReplicaReader.readFully(file, place.dataAt() - CHECKSUM_BYTES, CHECKSUM_BYTES).getInt();
        visitor.visit(new Replica(block, disk, place, length, lastChecksum, State.STORED));
      }
    }
  }

  /** Whether a sound header of some other record stands where this replica's should. */
  static boolean holdsAnother(FileBytes file, Replica replica) throws IOException {
    long position = replica.place().checksumsAt() - HEADER_BYTES;
    ByteBuffer header = file.readFully(position, HEADER_BYTES).position(Integer.BYTES);
    long block = header.getLong();
    int length = header.getInt();
    return block != replica.block() && header.getInt() == headerCrc(position, block, length);
  }

  private static long nextMagic(FileChannel file, long from, long size) throws IOException {
    for (long start = from; start + HEADER_BYTES <= size; start += SEARCH_BYTES - Integer.BYTES) {
      ByteBuffer bytes =
          ReplicaReader.readFully(file, start, (int) Math.min(SEARCH_BYTES, size - start));
      for (int i = 0; i + Integer.BYTES <= bytes.limit(); i++) {
        if (bytes.getInt(i) == MAGIC) {
          return start + i;
        }
      }
    }
    return size;
  }

  private static Place place(long segment, long position, int length) {
    long checksumsAt = position + HEADER_BYTES;
    return new Place(true, segment, checksumsAt, checksumsAt + Checksums.sizeFor(length));
  }

  private static int headerCrc(long position, long block, int length) {
    CRC32C crc = new CRC32C();
    crc.update(ByteBuffer.allocate(20).putLong(position).putLong(block).putInt(length).array());
    return (int) crc.getValue();
  }
}
