package io.ebbfs.datanode.store;

import static io.ebbfs.common.Checksums.CHECKSUM_BYTES;
import static io.ebbfs.common.Checksums.CHUNK_BYTES;

import io.ebbfs.common.Checksums;
import io.ebbfs.datanode.store.Replica.Place;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A replica in a file of its own.
 *
 * <pre>
 *   0  magic, block, dataAt, CRC32C of these
 *  32  mark 0: length, checksum of the last chunk, closed
 *  48  mark 1
 *  64  a checksum for each chunk, with room for the greatest length
 *      data, from dataAt, which starts a page
 * </pre>
 *
 * The checksum of a short last chunk is replaced as the chunk grows, and a crash can keep the new
 * checksum but lose the new bytes. So marks say where short chunks ended: one holds the last synced
 * end, while the other follows the writer.
 */
final class ReplicaFileFormat {
  private static final int MAGIC = 0x45626246; // "EbbF"
  private static final int HEADER_BYTES = 20;
  private static final int MARKS_AT = 32;
  private static final int MARK_BYTES = 16;
  private static final int CHECKSUMS_AT = 64;
  private static final int SCAN_BYTES = 256 << 10;

  /** A point up to which a replica was written. */
  record Mark(long length, int lastChecksum, boolean closed) {
    ByteBuffer encode() {
      return ByteBuffer.allocate(MARK_BYTES)
          .putLong(length)
          .putInt(lastChecksum)
          .putInt(closed ? 1 : 0)
          .flip();
    }
  }

  /**
   * What a file says about itself.
   *
   * @param valid the longest prefix that matches its checksums
   * @param closed where the writer closed the replica, if it did
   */
  record Contents(Place place, Mark valid, Optional<Mark> closed) {}

  private ReplicaFileFormat() {}

  static Place place(long number, long maxLength) {
    long dataAt =
        Checksums.chunkStart(CHECKSUMS_AT + CHUNK_BYTES - 1L + Checksums.sizeFor(maxLength));
    return new Place(false, number, CHECKSUMS_AT, dataAt);
  }

  static ByteBuffer header(long block, long dataAt) {
    ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES + CHECKSUM_BYTES);
    header.putInt(MAGIC).putLong(block).putLong(dataAt);
    return header.put(Checksums.compute(header.slice(0, HEADER_BYTES))).flip();
  }

  /** Whether the file has the sound header of some other block. */
  static boolean holdsAnother(FileBytes file, Replica replica) throws IOException {
    ByteBuffer head = file.readFully(0, HEADER_BYTES + CHECKSUM_BYTES);
    long block = head.getLong(Integer.BYTES);
    return block != replica.block()
        && head.equals(header(block, head.getLong(HEADER_BYTES - Long.BYTES)));
  }

  static long markPosition(int slot) {
    return MARKS_AT + (long) slot * MARK_BYTES;
  }

  /** Whether a file of this size ends before its first byte of data could be. */
  static boolean holdsNoData(long fileBytes) {
    return fileBytes <= CHUNK_BYTES;
  }

  /** Reads a whole file that has room for data. Empty if its header is damaged. */
  static Optional<Contents> inspect(Path path, long block, long number) throws IOException {
    try (FileChannel file = FileChannel.open(path)) {
      ByteBuffer head = ReplicaReader.readFully(file, 0, CHECKSUMS_AT);
      long dataAt = head.getLong(HEADER_BYTES - Long.BYTES);
      if (!head.slice(0, HEADER_BYTES + CHECKSUM_BYTES).equals(header(block, dataAt))) {
        return Optional.empty();
      }
      head.position(MARKS_AT);
      List<Mark> marks = List.of(readMark(head), readMark(head));
      Mark valid = wholeChunks(file, dataAt);
      for (Mark mark : marks) {
        if (extendsPrefix(file, dataAt, valid.length(), mark)) {
          valid = mark;
        }
      }
      Place place = new Place(false, number, CHECKSUMS_AT, dataAt);
      return Optional.of(new Contents(place, valid, marks.stream().filter(Mark::closed).findAny()));
    }
  }

  private static Mark readMark(ByteBuffer bytes) {
    return new Mark(bytes.getLong(), bytes.getInt(), bytes.getInt() == 1);
  }

  private static Mark wholeChunks(FileChannel file, long dataAt) throws IOException {
    long end = Checksums.chunkStart(file.size() - dataAt);
    long length = 0;
    int last = 0;
    while (length < end) {
      int bytes = (int) Math.min(SCAN_BYTES, end - length);
      ByteBuffer actual = Checksums.compute(ReplicaReader.readFully(file, dataAt + length, bytes));
      ByteBuffer stored =
          ReplicaReader.readFully(
              file, CHECKSUMS_AT + (long) Checksums.sizeFor(length), actual.remaining());
      while (actual.hasRemaining()) {
        int checksum = actual.getInt();
        if (checksum != stored.getInt()) {
          return new Mark(length, last, false);
        }
        last = checksum;
        length += CHUNK_BYTES;
      }
    }
    return new Mark(length, last, false);
  }

  /** Whether the mark lies further on in the chunk at which the valid bytes end, and is true. */
  private static boolean extendsPrefix(FileChannel file, long dataAt, long validBytes, Mark mark)
      throws IOException {
    long start = Checksums.chunkStart(validBytes);
    if (mark.length() <= validBytes
        || mark.length() > start + CHUNK_BYTES
        || dataAt + mark.length() > file.size()) {
      return false;
    }
    ByteBuffer chunk = ReplicaReader.readFully(file, dataAt + start, (int) (mark.length() - start));
    return Checksums.compute(chunk).getInt() == mark.lastChecksum();
  }
}
