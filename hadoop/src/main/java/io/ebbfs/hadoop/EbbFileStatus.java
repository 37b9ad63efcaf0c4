package io.ebbfs.hadoop;

import java.net.URI;
import java.net.URISyntaxException;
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
        pathIn(cluster, file.getPath()));
    this.version = FileVersion.of(file);
  }

  /**
   * Path's own constructors would parse the cluster's address again for each entry of a listing.
   */
  private static Path pathIn(URI cluster, String path) {
    try {
      return new Path(cluster.resolve(new URI(null, null, path, null)));
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(e);
    }
  }

  @Override
  public FileVersion version() {
    return version;
  }
}
