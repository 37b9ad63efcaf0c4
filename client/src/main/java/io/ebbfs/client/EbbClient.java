package io.ebbfs.client;

import static com.google.common.base.Preconditions.checkArgument;
import static io.ebbfs.client.NamenodeLink.about;
import static io.ebbfs.common.config.Settings.BLOCK_SIZE;
import static io.ebbfs.common.config.Settings.REPLICATION;
import static io.ebbfs.common.config.Settings.SOCKET_TIMEOUT;
import static io.ebbfs.common.config.Settings.UMASK;
import static io.ebbfs.proto.ErrorCode.NOT_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.security.Credential;
import io.ebbfs.proto.AppendRequest;
import io.ebbfs.proto.Capacity;
import io.ebbfs.proto.ConcatRequest;
import io.ebbfs.proto.CreateRequest;
import io.ebbfs.proto.CreateResponse;
import io.ebbfs.proto.DeleteRequest;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.FileServiceGrpc;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.LocateRequest;
import io.ebbfs.proto.LocateResponse;
import io.ebbfs.proto.LocatedBlock;
import io.ebbfs.proto.MkdirRequest;
import io.ebbfs.proto.RecoverLeaseRequest;
import io.ebbfs.proto.RenameRequest;
import io.ebbfs.proto.Rights;
import io.ebbfs.proto.SetAttributesRequest;
import io.ebbfs.proto.TreeSummary;
import io.ebbfs.proto.TruncateRequest;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** A cluster's files. It is thread-safe, and meant to be shared. */
public final class EbbClient implements AutoCloseable {
  private static final int OPEN_TO_ALL = 0777;

  private final Channels channels;
  private final NamenodeLink namenode;
  private final Datanodes datanodes;
  private final Sites sites;
  private final Leases leases;
  private final int umask;

  // 0 leaves the choice to the namenode.
  private final int replication;
  private final long blockSize;

  private EbbClient(Config config, Credential credential) {
    this.channels = new Channels(config, credential);
    this.namenode = NamenodeLink.batching(channels, config);
    this.datanodes = new Datanodes(channels, config.get(SOCKET_TIMEOUT));
    this.sites = new Sites(datanodes);
    this.leases = new Leases(namenode);
    this.umask = config.get(UMASK);
    this.replication = config.isSet(REPLICATION) ? config.get(REPLICATION) : 0;
    this.blockSize = config.isSet(BLOCK_SIZE) ? config.get(BLOCK_SIZE) : 0;
  }

  /** With the token that {@link Credential#ofUser(Config)} finds. */
  public static EbbClient connect(Config config) {
    return connect(config, Credential.ofUser(config));
  }

  /** The connection is made by the first call. */
  public static EbbClient connect(Config config, Credential credential) {
    return new EbbClient(config, credential);
  }

  public FileStatus status(EbbPath path) throws EbbException {
    return namenode.call(FileServiceGrpc.getGetStatusMethod(), about(path));
  }

  /** As {@link #status}, but empty if there is nothing at the path. */
  public Optional<FileStatus> find(EbbPath path) throws EbbException {
    try {
      return Optional.of(status(path));
    } catch (EbbException e) {
      if (e.code() == NOT_FOUND || e.code() == NOT_A_DIRECTORY) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** What the mode of a file or directory allows this client's user. */
  public Rights rights(EbbPath path) throws EbbException {
    return namenode.call(FileServiceGrpc.getGetRightsMethod(), about(path));
  }

  /** A file lists as itself. */
  public Listing list(EbbPath path) throws EbbException {
    return new Listing(namenode, path, /* withLocations= */ false);
  }

  /** As {@link #list}, and the same calls bring {@link Listing#locations}. */
  public Listing listWithLocations(EbbPath path) throws EbbException {
    return new Listing(namenode, path, /* withLocations= */ true);
  }

  /** The sealed blocks that hold a file's bytes from {@code start} up to {@code end}. */
  public List<LocatedBlock> locate(EbbPath path, long start, long end) throws EbbException {
    LocateResponse first =
        namenode.call(
            FileServiceGrpc.getLocateMethod(),
            LocateRequest.newBuilder().setPath(path.toString()).setOffset(start).build());
    return BlockRuns.extend(namenode, first.getStatus(), first.getBlocksList(), end);
  }

  public TreeSummary summarize(EbbPath path) throws EbbException {
    return namenode.readTree(FileServiceGrpc.getSummarizeMethod(), about(path));
  }

  public Capacity capacity() throws EbbException {
    return namenode.call(FileServiceGrpc.getGetCapacityMethod(), Empty.getDefaultInstance());
  }

  /** In a bucket that is mirrored both ways, a file that has yet to arrive is read at its site. */
  public EbbInputStream open(EbbPath path) throws EbbException {
    return open(toRead(path).build());
  }

  /** Opens one version of a file in a bucket. */
  public EbbInputStream open(EbbPath path, String versionId) throws EbbException {
    checkArgument(!versionId.isEmpty(), "a version needs an id");
    return open(toRead(path).setVersionId(versionId).build());
  }

  private static LocateRequest.Builder toRead(EbbPath path) {
    return LocateRequest.newBuilder().setPath(path.toString()).setOrFromPeer(true);
  }

  /** Buckets and their versions. */
  public EbbBuckets buckets() {
    return new EbbBuckets(namenode);
  }

  /** Opens a file that was seen earlier, as it is now and whatever its name has become. */
  public EbbInputStream reopen(FileStatus file) throws EbbException {
    return open(
        LocateRequest.newBuilder().setInode(file.getInode()).setPath(file.getPath()).build());
  }

  private EbbInputStream open(LocateRequest request) throws EbbException {
    return new EbbInputStream(FileBlocks.open(namenode, sites, request));
  }

  /** Creates a file that must not exist, and any missing parents. */
  public EbbOutputStream create(EbbPath path) throws EbbException {
    return create(path, CreateOptions.DEFAULT);
  }

  public EbbOutputStream create(EbbPath path, CreateOptions options) throws EbbException {
    CreateRequest request =
        CreateRequest.newBuilder()
            .setCall(namenode.nextCallId())
            .setPath(path.toString())
            .setOverwrite(options.overwrite())
            .setPublishOnClose(options.publishOnClose())
            .setReplication(options.replication() != 0 ? options.replication() : replication)
            .setBlockSize(options.blockSize() != 0 ? options.blockSize() : blockSize)
            .setMode(options.mode() & ~umask)
            .setParentsMode(options.parentsMode() & ~umask)
            .setParentMustExist(!options.makeParents())
            .build();
    return writeTo(
        path, namenode.call(FileServiceGrpc.getCreateMethod(), request), options.likelyLength());
  }

  /**
   * Opens a file for writing at its end. One that has a live writer is refused, and one whose
   * writer has been silent past the soft limit is recovered first.
   */
  public EbbOutputStream append(EbbPath path) throws EbbException {
    AppendRequest request =
        AppendRequest.newBuilder().setCall(namenode.nextCallId()).setPath(path.toString()).build();
    return writeTo(path, namenode.call(FileServiceGrpc.getAppendMethod(), request), 0);
  }

  /** For a mirror worker. */
  public Shipping shipping() {
    return new Shipping(namenode, this);
  }

  EbbOutputStream writeTo(EbbPath path, CreateResponse file, long likelyLength)
      throws EbbException {
    BlockWriter blocks = new BlockWriter(namenode, datanodes, file, likelyLength);
    return leases.hold(file, lease -> new EbbOutputStream(path, file.getLength(), blocks, lease));
  }

  /** Stores all of {@code source} and returns its length. If the source fails, the write aborts. */
  public long write(EbbPath path, CreateOptions options, InputStream source) throws IOException {
    EbbOutputStream out = create(path, options);
    try {
      long length = source.transferTo(out);
      out.close();
      return length;
    } finally {
      out.abort();
    }
  }

  /** Cuts a file to {@code length} bytes. An open one is treated as by {@link #append}. */
  public void truncate(EbbPath path, long length) throws EbbException {
    namenode.call(
        FileServiceGrpc.getTruncateMethod(),
        TruncateRequest.newBuilder()
            .setCall(namenode.nextCallId())
            .setPath(path.toString())
            .setLength(length)
            .build());
  }

  /** Moves the bytes of closed files to the end of another and deletes them, atomically. */
  public void concat(EbbPath target, List<EbbPath> sources) throws EbbException {
    namenode.call(
        FileServiceGrpc.getConcatMethod(),
        ConcatRequest.newBuilder()
            .setCall(namenode.nextCallId())
            .setTarget(target.toString())
            .addAllSources(sources.stream().map(EbbPath::toString).toList())
            .build());
  }

  /**
   * Takes a file from its writer, even a live one, and returns its status. If that is still open,
   * the file closes once its datanodes have told the length of its last block.
   */
  public FileStatus recoverLease(EbbPath path) throws EbbException {
    return namenode.call(
        FileServiceGrpc.getRecoverLeaseMethod(),
        RecoverLeaseRequest.newBuilder()
            .setCall(namenode.nextCallId())
            .setPath(path.toString())
            .build());
  }

  /** Makes a directory that must not exist, in one that does. */
  public void mkdir(EbbPath path) throws EbbException {
    mkdir(path, OPEN_TO_ALL);
  }

  /** As {@link #mkdir(EbbPath)}, with a mode from which the umask is taken. */
  public void mkdir(EbbPath path, int mode) throws EbbException {
    mkdir(path, false, mode);
  }

  /** Makes a directory and its parents, where they are missing. */
  public void mkdirs(EbbPath path) throws EbbException {
    mkdirs(path, OPEN_TO_ALL);
  }

  /** As {@link #mkdirs(EbbPath)}, with a mode from which the umask is taken. */
  public void mkdirs(EbbPath path, int mode) throws EbbException {
    mkdir(path, true, mode);
  }

  private void mkdir(EbbPath path, boolean parents, int mode) throws EbbException {
    namenode.call(
        FileServiceGrpc.getMkdirMethod(),
        MkdirRequest.newBuilder()
            .setCall(namenode.nextCallId())
            .setPath(path.toString())
            .setParents(parents)
            .setMode(mode & ~umask)
            .build());
  }

  /** Renames atomically. {@code target} is the new name itself, not a directory to move into. */
  public void rename(EbbPath source, EbbPath target, boolean overwrite) throws EbbException {
    rename(source, target, RenameRequest.newBuilder().setOverwrite(overwrite));
  }

  /** Renames atomically, into {@code target} if that is a directory. It replaces nothing. */
  public void move(EbbPath source, EbbPath target) throws EbbException {
    rename(source, target, RenameRequest.newBuilder().setIntoDirectory(true));
  }

  private void rename(EbbPath source, EbbPath target, RenameRequest.Builder how)
      throws EbbException {
    namenode.call(
        FileServiceGrpc.getRenameMethod(),
        how.setCall(namenode.nextCallId())
            .setSource(source.toString())
            .setTarget(target.toString())
            .build());
  }

  public void delete(EbbPath path, boolean recursive) throws EbbException {
    namenode.call(
        FileServiceGrpc.getDeleteMethod(),
        DeleteRequest.newBuilder()
            .setCall(namenode.nextCallId())
            .setPath(path.toString())
            .setRecursive(recursive)
            .build());
  }

  public void setReplication(EbbPath file, int copies) throws EbbException {
    set(file, SetAttributesRequest.newBuilder().setReplication(copies));
  }

  /** An empty owner or group is left as it is. */
  public void setOwner(EbbPath path, String owner, String group) throws EbbException {
    SetAttributesRequest.Builder change = SetAttributesRequest.newBuilder();
    if (!owner.isEmpty()) {
      change.setOwner(owner);
    }
    if (!group.isEmpty()) {
      change.setGroup(group);
    }
    set(path, change);
  }

  public void setMode(EbbPath path, int mode) throws EbbException {
    set(path, SetAttributesRequest.newBuilder().setMode(mode));
  }

  public void setModified(EbbPath path, Instant time) throws EbbException {
    set(path, SetAttributesRequest.newBuilder().setModifiedMillis(time.toEpochMilli()));
  }

  private void set(EbbPath path, SetAttributesRequest.Builder change) throws EbbException {
    namenode.call(
        FileServiceGrpc.getSetAttributesMethod(),
        change.setCall(namenode.nextCallId()).setPath(path.toString()).build());
  }

  /** Aborts the writes that are still open, and ends all calls. */
  @Override
  public void close() {
    leases.close();
    sites.close();
    channels.close();
  }
}
