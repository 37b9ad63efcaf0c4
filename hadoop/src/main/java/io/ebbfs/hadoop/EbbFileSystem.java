package io.ebbfs.hadoop;

import static java.util.Objects.requireNonNullElse;

import com.google.common.math.LongMath;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbInputStream;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.Capacity;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Rights;
import io.ebbfs.proto.SafeModeRequest;
import io.ebbfs.proto.TreeSummary;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.ContentSummary;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileChecksum;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsStatus;
import org.apache.hadoop.fs.GlobalStorageStatistics;
import org.apache.hadoop.fs.LeaseRecoverable;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Options.ChecksumOpt;
import org.apache.hadoop.fs.Options.HandleOpt;
import org.apache.hadoop.fs.Options.Rename;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathFilter;
import org.apache.hadoop.fs.PathHandle;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.SafeMode;
import org.apache.hadoop.fs.SafeModeAction;
import org.apache.hadoop.fs.StorageStatistics;
import org.apache.hadoop.fs.impl.FileSystemMultipartUploaderBuilder;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.io.MultipleIOException;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.util.Progressable;
import org.apache.hadoop.util.functional.RemoteIterators;
import org.jspecify.annotations.Nullable;

/** {@code ebb://} for Hadoop, with HDFS's semantics. */
@SuppressWarnings("NullAway.Init") // Hadoop makes an instance, and then calls initialize.
public final class EbbFileSystem extends FileSystem implements LeaseRecoverable, SafeMode {
  private static final Set<String> CAPABILITIES =
      Set.of(
          CommonPathCapabilities.ETAGS_AVAILABLE,
          CommonPathCapabilities.ETAGS_PRESERVED_IN_RENAME,
          CommonPathCapabilities.FS_APPEND,
          CommonPathCapabilities.FS_CHECKSUMS,
          CommonPathCapabilities.FS_CONCAT,
          CommonPathCapabilities.FS_MULTIPART_UPLOADER,
          CommonPathCapabilities.FS_PATHHANDLES,
          CommonPathCapabilities.FS_PERMISSIONS,
          CommonPathCapabilities.FS_TRUNCATE,
          CommonPathCapabilities.LEASE_RECOVERABLE);

  private final boolean ownsConnection;
  private Cluster cluster;
  private Connection connection;
  private FileDefaults defaults;
  private URI uri;
  private Names names;
  private CountedClient client;
  private Writes writes;
  private TreeChanges tree;

  /** For the service loader. */
  public EbbFileSystem() {
    this(true);
  }

  private EbbFileSystem(boolean ownsConnection) {
    this.ownsConnection = ownsConnection;
  }

  static EbbFileSystem neverClosed() {
    return new EbbFileSystem(false);
  }

  @Override
  public void initialize(URI name, Configuration conf) throws IOException {
    super.initialize(name, conf);
    setConf(conf);
    try {
      cluster = Clusters.find(name, conf);
      defaults = FileDefaults.of(cluster.config(), conf);
      String authority = name.getRawAuthority();
      uri = URI.create(authority == null ? cluster.name() : getScheme() + "://" + authority);
      names = new Names(cluster, uri, this::getConf);
      connection = ownsConnection ? new Connection(cluster) : Connection.lasting(cluster);
      client = new CountedClient(connection.client(), () -> statistics);
      writes = new Writes(client, names, this::getConf);
      tree = new TreeChanges(client, names);
    } catch (EbbException e) {
      // Never FileNotFoundException, which a caller would take to be about its path.
      throw e.code() == ErrorCode.UNAUTHENTICATED
          ? Errors.of(e)
          : new IOException(e.getMessage(), e);
    }
  }

  /** As in HDFS, it first completes the files that are still being written. */
  @Override
  public void close() throws IOException {
    // Hadoop also closes an instance that has failed to initialize.
    List<IOException> failures = writes == null ? List.of() : writes.closeAll();
    try {
      super.close();
    } finally {
      if (ownsConnection && connection != null) {
        connection.close();
      }
    }
    if (!failures.isEmpty()) {
      throw MultipleIOException.createIOException(failures);
    }
  }

  // For EbbFs

  Names names() {
    return names;
  }

  Writes writes() {
    return writes;
  }

  TreeChanges tree() {
    return tree;
  }

  // Names

  @Override
  public String getScheme() {
    return Cluster.SCHEME;
  }

  @Override
  public URI getUri() {
    return uri;
  }

  @Override
  protected int getDefaultPort() {
    return Cluster.DEFAULT_PORT;
  }

  @Override
  public Path getHomeDirectory() {
    return names.home();
  }

  @Override
  public Path getWorkingDirectory() {
    return names.workingDirectory();
  }

  @Override
  public void setWorkingDirectory(Path path) {
    names.setWorkingDirectory(makeQualified(path));
  }

  @Override
  protected void checkPath(Path path) {
    names.check(path);
  }

  @Override
  public boolean hasPathCapability(Path path, String capability) throws IOException {
    return super.hasPathCapability(path, capability)
        || CAPABILITIES.contains(capability.toLowerCase(Locale.ROOT));
  }

  @Override
  public String getCanonicalServiceName() {
    return cluster.name();
  }

  @Override
  public Token<?> getDelegationToken(@Nullable String renewer) throws IOException {
    return Errors.finding(() -> DelegationTokens.issue(cluster));
  }

  @Override
  public StorageStatistics getStorageStatistics() {
    return GlobalStorageStatistics.INSTANCE.get(getScheme());
  }

  // Reading

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return reading(Errors.finding(() -> client.forRead().open(names.inEbb(path))));
  }

  @Override
  public FSDataInputStream open(PathHandle handle, int bufferSize) throws IOException {
    return reading(
        Errors.finding(() -> EbbPathHandle.parse(handle).open(cluster.name(), client.forRead())));
  }

  private FSDataInputStream reading(EbbInputStream in) {
    return new FSDataInputStream(new HadoopInputStream(in, connection.readers(), statistics));
  }

  @Override
  protected PathHandle createPathHandle(FileStatus status, HandleOpt... options) {
    checkPath(status.getPath());
    return EbbPathHandle.of(cluster.name(), status, options);
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    return new EbbFileStatus(Errors.finding(() -> client.forRead().status(names.inEbb(path))), uri);
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    return RemoteIterators.toList(listStatusIterator(path)).toArray(FileStatus[]::new);
  }

  @Override
  public RemoteIterator<FileStatus> listStatusIterator(Path path) throws IOException {
    return new Entries<>(
        Errors.finding(() -> client.forRead().list(names.inEbb(path))),
        listing -> new EbbFileStatus(listing.next(), uri));
  }

  @Override
  protected RemoteIterator<LocatedFileStatus> listLocatedStatus(Path path, PathFilter filter)
      throws IOException {
    RemoteIterator<LocatedFileStatus> all =
        new Entries<>(
            Errors.finding(() -> client.forRead().listWithLocations(names.inEbb(path))),
            listing ->
                new EbbLocatedFileStatus(
                    new EbbFileStatus(listing.next(), uri), listing.locations()));
    return RemoteIterators.filteringRemoteIterator(all, status -> filter.accept(status.getPath()));
  }

  @Override
  public BlockLocation @Nullable [] getFileBlockLocations(
      @Nullable FileStatus file, long start, long length) throws IOException {
    if (file == null) {
      return null;
    }
    return file.isDirectory()
        ? new BlockLocation[0]
        : getFileBlockLocations(file.getPath(), start, length);
  }

  @Override
  public BlockLocation[] getFileBlockLocations(Path path, long start, long length)
      throws IOException {
    if (start < 0 || length < 0) {
      throw new IllegalArgumentException("Neither the start nor the length may be negative.");
    }
    long end = LongMath.saturatedAdd(start, Math.max(1, length));
    return EbbLocatedFileStatus.locations(
        Errors.finding(() -> client.forRead().locate(names.inEbb(path), start, end)));
  }

  @Override
  public FileChecksum getFileChecksum(Path path, long length) throws IOException {
    try (EbbInputStream in = client.forRead().open(names.inEbb(path))) {
      return FileChecksums.of(in, length);
    } catch (EbbException e) {
      throw Errors.of(e);
    }
  }

  @Override
  public ContentSummary getContentSummary(Path path) throws IOException {
    TreeSummary sum = Errors.finding(() -> client.forRead().summarize(names.inEbb(path)));
    return new ContentSummary.Builder()
        .length(sum.getBytes())
        .fileCount(sum.getFiles())
        .directoryCount(sum.getDirectories())
        .spaceConsumed(sum.getReplicatedBytes())
        .build();
  }

  @Override
  public FsStatus getStatus(@Nullable Path path) throws IOException {
    Capacity space = Errors.finding(() -> client.forRead().capacity());
    return new FsStatus(space.getCapacityBytes(), space.getUsedBytes(), space.getRemainingBytes());
  }

  /** The namenode judges, as it goes by the token and not by Hadoop's user. */
  @Override
  public void access(Path path, FsAction action) throws IOException {
    Rights rights = Errors.finding(() -> client.forRead().rights(names.inEbb(path)));
    if ((action.implies(FsAction.READ) && !rights.getRead())
        || (action.implies(FsAction.WRITE) && !rights.getWrite())
        || (action.implies(FsAction.EXECUTE) && !rights.getExecute())) {
      throw new AccessControlException(
          "Permission denied: no " + action.SYMBOL + " access to " + path + ".");
    }
  }

  /** Only the active namenode answers, so no read is stale. */
  @Override
  public void msync() {}

  // Writing

  @Override
  @SuppressWarnings("deprecation") // The form with a path calls this one.
  public short getDefaultReplication() {
    return defaults.replication();
  }

  @Override
  @SuppressWarnings("deprecation") // The form with a path calls this one.
  public long getDefaultBlockSize() {
    return defaults.blockSize();
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      @Nullable FsPermission permission,
      boolean overwrite,
      int bufferSize,
      short replication,
      long blockSize,
      @Nullable Progressable progress)
      throws IOException {
    EnumSet<CreateFlag> flags =
        overwrite
            ? EnumSet.of(CreateFlag.CREATE, CreateFlag.OVERWRITE)
            : EnumSet.of(CreateFlag.CREATE);
    return create(path, permission, flags, bufferSize, replication, blockSize, progress, null);
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      @Nullable FsPermission permission,
      EnumSet<CreateFlag> flags,
      int bufferSize,
      short replication,
      long blockSize,
      @Nullable Progressable progress,
      @Nullable ChecksumOpt checksum)
      throws IOException {
    FsPermission mode =
        writes.masked(requireNonNullElse(permission, FsPermission.getFileDefault()));
    return writes.write(path, flags, writes.options(mode, replication, blockSize), progress);
  }

  @Override
  public FSDataOutputStream createNonRecursive(
      Path path,
      @Nullable FsPermission permission,
      EnumSet<CreateFlag> flags,
      int bufferSize,
      short replication,
      long blockSize,
      @Nullable Progressable progress)
      throws IOException {
    FsPermission mode =
        writes.masked(requireNonNullElse(permission, FsPermission.getFileDefault()));
    EnumSet<CreateFlag> creating = EnumSet.copyOf(flags);
    if (flags.contains(CreateFlag.OVERWRITE)) {
      creating.add(CreateFlag.CREATE);
    }
    return writes.write(
        path,
        creating,
        writes.options(mode, replication, blockSize).withMakeParents(false),
        progress);
  }

  @Override
  public FSDataOutputStream append(Path path, int bufferSize, @Nullable Progressable progress)
      throws IOException {
    return writes.append(path, progress);
  }

  /** Always true: only metadata changes, so there is nothing to wait for. */
  @Override
  public boolean truncate(Path path, long length) throws IOException {
    Errors.changing(() -> client.forChange().truncate(names.inEbb(path), length));
    return true;
  }

  @Override
  public void concat(Path target, Path[] sources) throws IOException {
    Errors.changing(
        () -> {
          List<EbbPath> paths = new ArrayList<>();
          for (Path source : sources) {
            paths.add(names.inEbb(source));
          }
          client.forChange().concat(names.inEbb(target), paths);
        });
  }

  @Override
  public FileSystemMultipartUploaderBuilder createMultipartUploader(Path base) {
    return new FileSystemMultipartUploaderBuilder(this, base);
  }

  @Override
  public boolean recoverLease(Path path) throws IOException {
    return !Errors.finding(() -> client.forChange().recoverLease(names.inEbb(path))).getOpen();
  }

  @Override
  public boolean isFileClosed(Path path) throws IOException {
    var file = Errors.finding(() -> client.forRead().status(names.inEbb(path)));
    if (file.getDirectory()) {
      throw new FileNotFoundException("Path is not a file: " + path);
    }
    return !file.getOpen();
  }

  // Changing the tree

  @Override
  public boolean mkdirs(Path path, @Nullable FsPermission permission) throws IOException {
    tree.makeDirectory(
        path, writes.masked(requireNonNullElse(permission, FsPermission.getDirDefault())), true);
    return true;
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    return tree.move(source, target);
  }

  @Override
  @SuppressWarnings("deprecation") // FileContext and the multipart uploader come this way.
  public void rename(Path source, Path target, Rename... options) throws IOException {
    tree.rename(source, target, List.of(options).contains(Rename.OVERWRITE));
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    return tree.delete(path, recursive);
  }

  /** False if the path is not a file. */
  @Override
  public boolean setReplication(Path path, short replication) throws IOException {
    try {
      Errors.changing(() -> client.forChange().setReplication(names.inEbb(path), replication));
      return true;
    } catch (FileNotFoundException e) {
      return false;
    }
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    Errors.changing(() -> client.forChange().setMode(names.inEbb(path), permission.toShort()));
  }

  @Override
  public void setOwner(Path path, @Nullable String owner, @Nullable String group)
      throws IOException {
    if (owner == null && group == null) {
      throw new IOException("Give an owner or a group for " + path + ".");
    }
    Errors.changing(
        () ->
            client
                .forChange()
                .setOwner(
                    names.inEbb(path),
                    requireNonNullElse(owner, ""),
                    requireNonNullElse(group, "")));
  }

  /** Ebb keeps no access times. */
  @Override
  public void setTimes(Path path, long modifiedMillis, long accessedMillis) throws IOException {
    if (modifiedMillis == -1) {
      access(path, FsAction.WRITE);
    } else {
      Errors.changing(
          () ->
              client
                  .forChange()
                  .setModified(names.inEbb(path), Instant.ofEpochMilli(modifiedMillis)));
    }
  }

  @Override
  public boolean setSafeMode(SafeModeAction action, boolean onActiveOnly) throws IOException {
    try (EbbAdmin admin = EbbAdmin.connect(cluster.config(), cluster.credential())) {
      return Errors.finding(() -> admin.safeMode(SafeModeRequest.Action.valueOf(action.name())))
          .getOn();
    }
  }
}
