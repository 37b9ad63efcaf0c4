package io.ebbfs.hadoop;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.EnumSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.InvalidPathException;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Options.ChecksumOpt;
import org.apache.hadoop.fs.Options.Rename;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;

/** {@code ebb://} for {@code FileContext}; name it in {@code fs.AbstractFileSystem.ebb.impl}. */
public final class EbbFs extends DelegateToFileSystem {
  private final EbbFileSystem files;

  /** For Hadoop, which may make one for each call and closes none. */
  public EbbFs(URI uri, Configuration conf) throws IOException, URISyntaxException {
    super(uri, EbbFileSystem.neverClosed(), conf, Cluster.SCHEME, /* authorityRequired= */ false);
    this.files = (EbbFileSystem) fsImpl;
  }

  @Override
  public URI getUri() {
    return fsImpl.getUri();
  }

  @Override
  public void checkPath(Path path) {
    if (!path.isUriPathAbsolute() || !files.names().holds(path)) {
      throw new InvalidPathException(path.toString(), "it is no absolute path in " + getUri());
    }
  }

  /** Ebb takes names that Hadoop's default refuses, and checks each path itself. */
  @Override
  public boolean isValidName(String path) {
    return true;
  }

  /** FileContext has applied its umask. */
  @Override
  public FSDataOutputStream createInternal(
      Path path,
      EnumSet<CreateFlag> flags,
      FsPermission permission,
      int bufferSize,
      short replication,
      long blockSize,
      @Nullable Progressable progress,
      @Nullable ChecksumOpt checksum,
      boolean createParent)
      throws IOException {
    return files
        .writes()
        .write(
            path,
            flags,
            files
                .writes()
                .options(permission, replication, blockSize)
                .withMakeParents(createParent),
            progress);
  }

  @Override
  public void mkdir(Path path, FsPermission permission, boolean createParent) throws IOException {
    files.tree().makeDirectory(path, permission, createParent);
  }

  @Override
  public void renameInternal(Path source, Path target, boolean overwrite) throws IOException {
    files.rename(source, target, overwrite ? Rename.OVERWRITE : Rename.NONE);
  }

  @Override
  public RemoteIterator<FileStatus> listStatusIterator(Path path) throws IOException {
    return files.listStatusIterator(path);
  }

  @Override
  public RemoteIterator<LocatedFileStatus> listLocatedStatus(Path path) throws IOException {
    return files.listLocatedStatus(path);
  }

  @Override
  public void access(Path path, FsAction action) throws IOException {
    files.access(path, action);
  }

  @Override
  public void msync() {
    files.msync();
  }
}
