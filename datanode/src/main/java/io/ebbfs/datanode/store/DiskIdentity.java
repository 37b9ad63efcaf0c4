package io.ebbfs.datanode.store;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.TextFile;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.Properties;

/**
 * What a disk's identity file says.
 *
 * @param clusterId empty until a namenode has accepted the node
 * @param fence no write may begin on a block up to this one
 */
record DiskIdentity(
    String clusterId, String nodeId, String diskId, long epoch, long txid, long fence) {
  /** Covers everything in a data directory: this file, the index, segments and replica files. */
  private static final int FORMAT = 1;

  private static final int MAX_FILE_BYTES = 4096;

  static DiskIdentity read(Path file) throws IOException {
    Properties fields = new Properties();
    try {
      fields.load(new StringReader(TextFile.read(file, MAX_FILE_BYTES)));
      long format = Long.parseLong(field(fields, "format"));
      if (format > FORMAT) {
        throw new EbbException(
            REFUSED,
            "The data directory %s has format %d, and this Ebb reads up to format %d; run a newer"
                + " Ebb.",
            file.getParent(),
            format,
            FORMAT);
      }
      return new DiskIdentity(
          field(fields, "cluster"),
          field(fields, "node"),
          field(fields, "disk"),
          Long.parseLong(field(fields, "epoch")),
          Long.parseLong(field(fields, "txid")),
          Long.parseLong(fields.getProperty("fence", "0")));
    } catch (IllegalArgumentException e) {
      throw new EbbException(
              IO_ERROR,
              "The file %s is damaged; restore it, or take its directory out of"
                  + " dfs.datanode.data.dir.",
              file)
          .causedBy(e);
    }
  }

  private static String field(Properties fields, String key) {
    String value = fields.getProperty(key);
    if (value == null) {
      throw new IllegalArgumentException("no " + key);
    }
    return value;
  }

  String toText() {
    return String.join(
        "\n",
        "format=" + FORMAT,
        "cluster=" + clusterId,
        "node=" + nodeId,
        "disk=" + diskId,
        "epoch=" + epoch,
        "txid=" + txid,
        "fence=" + fence,
        "");
  }
}
