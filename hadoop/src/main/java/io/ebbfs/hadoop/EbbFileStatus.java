package io.ebbfs.hadoop;

import java.net.URI;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/** A file or directory. Ebb keeps no access times, so that is 0. */
final class EbbFileStatus extends FileStatus implements FileVersion.Source {
  private static final long serialVersionUID = 1;

  private final FileVersion version;

  EbbFileStatus(io.ebbfs.proto.FileStatus file, URI cluster) {
    super(
        file.getLength(),
        file.getDirectory(),
        file.getReplication(),
        file.getBlockSize(),
        file.getModifiedMillis(),
        0,
        new FsPermission((short) file.getMode()),
        file.getOwner(),
        file.getGroup(),
        new Path(cluster.getScheme(), cluster.getAuthority(), file.getPath()));
    this.version = FileVersion.of(file);
  }

  @Override
  public FileVersion version() {
    return version;
  }
}
