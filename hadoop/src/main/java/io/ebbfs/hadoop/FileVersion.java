package io.ebbfs.hadoop;

import java.io.Serializable;
import org.apache.hadoop.fs.EtagSource;

/** Which file a status is of, and which of the contents that it has had. */
record FileVersion(long inode, long generation, long length) implements Serializable {
  /** A status that has one. */
  interface Source extends EtagSource {
    FileVersion version();

    @Override
    default String getEtag() {
      FileVersion version = version();
      return "%x-%x-%x".formatted(version.inode(), version.generation(), version.length());
    }
  }

  static FileVersion of(io.ebbfs.proto.FileStatus file) {
    return new FileVersion(file.getInode(), file.getGeneration(), file.getLength());
  }
}
