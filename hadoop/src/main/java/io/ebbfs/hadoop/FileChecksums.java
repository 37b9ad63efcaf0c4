package io.ebbfs.hadoop;

import io.ebbfs.client.EbbInputStream;
import io.ebbfs.common.Checksums;
import io.ebbfs.common.EbbException;
import java.util.zip.CRC32C;
import org.apache.hadoop.fs.CompositeCrcFileChecksum;
import org.apache.hadoop.fs.FileChecksum;
import org.apache.hadoop.util.DataChecksum;

/** The CRC32C of a file's bytes, which is what HDFS gives in its COMPOSITE_CRC mode. */
final class FileChecksums {
  private static final int BUFFER_BYTES = 256 << 10;

  private FileChecksums() {}

  /** Of the first {@code length} bytes, or all if there are fewer. */
  static FileChecksum of(EbbInputStream in, long length) throws EbbException {
    CRC32C crc = new CRC32C();
    byte[] buffer = new byte[BUFFER_BYTES];
    for (long left = Math.min(length, in.length()); left > 0; ) {
      int count = in.read(buffer, 0, (int) Math.min(left, buffer.length));
      crc.update(buffer, 0, count);
      left -= count;
    }
    return new CompositeCrcFileChecksum(
        (int) crc.getValue(), DataChecksum.Type.CRC32C, Checksums.CHUNK_BYTES);
  }
}
