package io.ebbfs.namenode.namespace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.codahale.metrics.MetricRegistry;
import com.google.common.base.Ticker;
import com.google.common.collect.Iterables;
import com.google.common.net.HostAndPort;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.common.security.Principal;
import io.ebbfs.common.security.RollingBlockKeys;
import io.ebbfs.namenode.editlog.Edit;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.Operation;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Table;
import io.ebbfs.namenode.mirroring.Dispatcher;
import io.ebbfs.namenode.mirroring.PeerReads;
import io.ebbfs.namenode.mirroring.Peers;
import io.ebbfs.namenode.rpc.BucketRpc;
import io.ebbfs.namenode.rpc.FileRpc;
import io.ebbfs.namenode.rpc.FsckRpc;
import io.ebbfs.namenode.rpc.Gate;
import io.ebbfs.proto.AbortRequest;
import io.ebbfs.proto.Access.Role;
import io.ebbfs.proto.AddBlockRequest;
import io.ebbfs.proto.AppendRequest;
import io.ebbfs.proto.BucketServiceGrpc;
import io.ebbfs.proto.CallId;
import io.ebbfs.proto.CheckedFile;
import io.ebbfs.proto.CompleteRequest;
import io.ebbfs.proto.CreateRequest;
import io.ebbfs.proto.CreateResponse;
import io.ebbfs.proto.DeleteRequest;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.FileServiceGrpc;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.FsckServiceGrpc;
import io.ebbfs.proto.ListRequest;
import io.ebbfs.proto.ListResponse;
import io.ebbfs.proto.LocateRequest;
import io.ebbfs.proto.LocateResponse;
import io.ebbfs.proto.MkdirRequest;
import io.ebbfs.proto.PathRequest;
import io.ebbfs.proto.RecoverLeaseRequest;
import io.ebbfs.proto.RenameRequest;
import io.ebbfs.proto.RenewLeaseRequest;
import io.ebbfs.proto.SealBlockRequest;
import io.ebbfs.proto.SetAttributesRequest;
import io.ebbfs.proto.TruncateRequest;
import io.ebbfs.proto.WrittenBlock;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.NodeRow;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.StatusRuntimeException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;

/** A namespace on RocksDB behind its gRPC services, with short forms of a client's calls. */
final class ServedNamespace implements AutoCloseable {
  static final String CLIENT = "client";
  static final String ROOT = "root";
  static final Duration PAST_HARD_LIMIT = Duration.ofMinutes(21);
  static final Duration PAST_SOFT_LIMIT = Duration.ofSeconds(61);

  final StandInBlocks blocks = new StandInBlocks();
  final Set<String> revoked = ConcurrentHashMap.newKeySet();
  final AtomicLong millis = new AtomicLong(1);
  final AtomicInteger largestEdit = new AtomicInteger();
  final AtomicInteger slicesQueued = new AtomicInteger();
  private final AtomicReference<Runnable> afterSlice = new AtomicReference<>(() -> {});
  private final AtomicLong nanos = new AtomicLong();
  private final AtomicLong calls = new AtomicLong();

  /** Of the last append to each inode, which the short forms of a writer's calls repeat. */
  private final Map<Long, Long> generations = new HashMap<>();

  private final Network network = new Network("test", Config.defaults());
  private final ExecutorService slowReads = Executors.newSingleThreadExecutor();
  private final Path dir;
  private volatile String caller = ROOT;
  private RowStore store;
  private NamespaceWriter writer;
  private Server server;
  MetricRegistry metrics;
  ManagedChannel channel;
  Housekeeper housekeeper;
  FirstAnswers answers;
  FileServiceGrpc.FileServiceBlockingStub files;
  FsckServiceGrpc.FsckServiceBlockingStub fsck;
  BucketServiceGrpc.BucketServiceBlockingStub buckets;

  /** The housekeeper is left for the test to start. */
  ServedNamespace(Path dir) throws EbbException {
    this.dir = dir;
    RowStore.format(
        dir,
        tx -> {
          Namespace.format(tx);
          StandInBlocks.NODES.forEach(
              id -> tx.put(Schema.NODES, new NodeId(id), NodeRow.getDefaultInstance()));
        });
    open();
  }

  private void open() throws EbbException {
    Config config = Config.of(dir, Map.of(Settings.NAMENODE_ADDRESS.key(), "127.0.0.1:0"));
    metrics = new MetricRegistry();
    Leases leases = new Leases(config, nanos::get);
    store = RowStore.open(dir);
    writer =
        new NamespaceWriter(
            store, () -> Instant.ofEpochMilli(millis.get()), this::applied, metrics);
    housekeeper = new Housekeeper(store, writer, blocks, leases, metrics);
    Executor counted =
        slice -> {
          slicesQueued.incrementAndGet();
          slowReads.execute(
              () -> {
                slice.run();
                afterSlice.getAndSet(() -> {}).run();
                slicesQueued.decrementAndGet();
              });
        };

    answers = new FirstAnswers(writer, blocks);
    Gate gate = new Gate(this::principal);
    server =
        network.serve(
            Endpoint.of(config, Settings.NAMENODE_ADDRESS),
            gate.guard(
                new FileRpc(
                    store,
                    writer,
                    blocks,
                    leases,
                    new RollingBlockKeys(config, Ticker.systemTicker()),
                    new Dispatcher(store, writer, blocks, metrics),
                    new PeerReads(store, new Peers(Ticker.systemTicker()), Runnable::run),
                    config,
                    Runnable::run,
                    counted)),
            gate.guard(new FsckRpc(store, blocks, counted)),
            gate.guard(new BucketRpc(store, answers, Runnable::run)));
    channel = network.channel(HostAndPort.fromParts("127.0.0.1", server.getPort()), () -> caller);
    files = FileServiceGrpc.newBlockingStub(channel);
    fsck = FsckServiceGrpc.newBlockingStub(channel);
    buckets = BucketServiceGrpc.newBlockingStub(channel);
  }

  /** A token is its user's name. Root is an admin, and ann and bo are on the staff. */
  private Principal principal(String name) throws EbbException {
    if (revoked.contains(name)) {
      throw new EbbException(ErrorCode.UNAUTHENTICATED, "The token has been revoked.");
    }
    return Principal.of(
        name,
        List.of("ann", "bo").contains(name) ? List.of("staff", name) : List.of(name),
        name.equals(ROOT) ? Role.ADMIN : Role.USER,
        Duration.ofDays(1));
  }

  /** Makes the calls from now on as this user. */
  ServedNamespace as(String user) {
    caller = user;
    return this;
  }

  /** Runs {@code action} between a read's slice and the next, once. */
  void afterNextSlice(Runnable action) {
    afterSlice.set(action);
  }

  /** One that does nothing until the test steps it. */
  RetrySweep newRetrySweep() {
    return new RetrySweep(store, writer, nanos::get);
  }

  void chmod(String path, int mode) {
    set(path, change -> change.setMode(mode));
  }

  private void applied(Edit edit) {
    largestEdit.accumulateAndGet(edit.changes().size(), Math::max);
    housekeeper.applied(edit);
  }

  private void stop() {
    channel.shutdownNow();
    server.shutdownNow();
    housekeeper.close();
    writer.close();
    store.close();
  }

  void restart() throws EbbException {
    stop();
    open();
  }

  @Override
  public void close() {
    stop();
    slowReads.shutdown();
    network.close();
  }

  void pass(Duration time) {
    nanos.addAndGet(time.toNanos());
  }

  CallId call() {
    return CallId.newBuilder().setClient(CLIENT).setNumber(calls.incrementAndGet()).build();
  }

  static WrittenBlock written(long id, long length) {
    return WrittenBlock.newBuilder().setId(id).setLength(length).build();
  }

  static PathRequest path(String path) {
    return PathRequest.newBuilder().setPath(path).build();
  }

  static EbbException failure(Runnable call) {
    try {
      call.run();
    } catch (StatusRuntimeException e) {
      return RpcErrors.fromStatus(e, "the namenode");
    }
    throw new AssertionError("The call succeeded.");
  }

  static void refused(ErrorCode code, Runnable call) {
    EbbException failure = failure(call);
    assertThat(failure.code()).as(failure.getMessage()).isEqualTo(code);
  }

  FileStatus status(String path) {
    return files.getStatus(path(path));
  }

  List<FileStatus> list(String path) {
    List<FileStatus> all = new ArrayList<>();
    ListRequest.Builder request = ListRequest.newBuilder().setPath(path);
    while (true) {
      ListResponse page = files.list(request.build());
      all.addAll(page.getEntriesList());
      if (!page.getMore()) {
        return all;
      }
      String last = Iterables.getLast(all).getPath();
      request.setStartAfter(last.substring(last.lastIndexOf('/') + 1));
    }
  }

  LocateResponse locate(String path, long offset) {
    return files.locate(LocateRequest.newBuilder().setPath(path).setOffset(offset).build());
  }

  List<CheckedFile> checkTree(String path) {
    List<CheckedFile> all = new ArrayList<>();
    fsck.checkTree(path(path)).forEachRemaining(message -> all.addAll(message.getFilesList()));
    return all;
  }

  void mkdir(String path, boolean parents) {
    files.mkdir(
        MkdirRequest.newBuilder().setCall(call()).setPath(path).setParents(parents).build());
  }

  void rename(String source, String target, boolean overwrite) {
    files.rename(
        RenameRequest.newBuilder()
            .setCall(call())
            .setSource(source)
            .setTarget(target)
            .setOverwrite(overwrite)
            .build());
  }

  void delete(String path, boolean recursive) {
    delete(
        DeleteRequest.newBuilder().setCall(call()).setPath(path).setRecursive(recursive).build());
  }

  /** As a client does, it asks again while the permissions of a tree are being checked. */
  void delete(DeleteRequest request) {
    while (true) {
      try {
        files.delete(request);
        return;
      } catch (StatusRuntimeException e) {
        if (caller.equals(ROOT)
            || RpcErrors.fromStatus(e, "the namenode").code() != ErrorCode.IN_PROGRESS) {
          throw e;
        }
      }
    }
  }

  void set(String path, UnaryOperator<SetAttributesRequest.Builder> change) {
    files.setAttributes(
        change.apply(SetAttributesRequest.newBuilder().setCall(call()).setPath(path)).build());
  }

  long create(String path) {
    return create(path, request -> request);
  }

  long create(String path, UnaryOperator<CreateRequest.Builder> options) {
    return files
        .create(options.apply(CreateRequest.newBuilder().setCall(call()).setPath(path)).build())
        .getInode();
  }

  long append(String path) {
    CreateResponse file =
        files.append(AppendRequest.newBuilder().setCall(call()).setPath(path).build());
    generations.put(file.getInode(), file.getGeneration());
    return file.getInode();
  }

  void truncate(String path, long length) {
    files.truncate(
        TruncateRequest.newBuilder().setCall(call()).setPath(path).setLength(length).build());
  }

  FileStatus recoverLease(String path) {
    return files.recoverLease(
        RecoverLeaseRequest.newBuilder().setCall(call()).setPath(path).build());
  }

  void renew() {
    files.renewLease(RenewLeaseRequest.newBuilder().setClient(CLIENT).build());
  }

  AddBlockRequest.Builder addRequest(long inode) {
    return AddBlockRequest.newBuilder()
        .setCall(call())
        .setInode(inode)
        .setGeneration(generations.getOrDefault(inode, 0L));
  }

  long addBlock(long inode) {
    return files.addBlock(addRequest(inode).build()).getBlockId();
  }

  long addBlock(long inode, WrittenBlock previous) {
    return files.addBlock(addRequest(inode).setPrevious(previous).build()).getBlockId();
  }

  SealBlockRequest sealRequest(long inode, WrittenBlock block) {
    return SealBlockRequest.newBuilder()
        .setCall(call())
        .setInode(inode)
        .setGeneration(generations.getOrDefault(inode, 0L))
        .setBlock(block)
        .build();
  }

  long seal(long inode, WrittenBlock block) {
    return files.sealBlock(sealRequest(inode, block)).getLength();
  }

  CompleteRequest completeRequest(long inode, WrittenBlock last) {
    return CompleteRequest.newBuilder()
        .setCall(call())
        .setInode(inode)
        .setGeneration(generations.getOrDefault(inode, 0L))
        .setLast(last)
        .build();
  }

  void complete(long inode, WrittenBlock last) {
    files.complete(completeRequest(inode, last));
  }

  void complete(long inode) {
    files.complete(
        CompleteRequest.newBuilder()
            .setCall(call())
            .setInode(inode)
            .setGeneration(generations.getOrDefault(inode, 0L))
            .build());
  }

  void abort(long inode) {
    files.abort(
        AbortRequest.newBuilder()
            .setCall(call())
            .setInode(inode)
            .setGeneration(generations.getOrDefault(inode, 0L))
            .build());
  }

  /** Writes blocks of these lengths, and closes the file. */
  void fill(long inode, long... lengths) {
    WrittenBlock last = WrittenBlock.getDefaultInstance();
    for (long length : lengths) {
      last = written(addBlock(inode, last), length);
    }
    complete(inode, last);
  }

  void sealRecovered(long block, long length) {
    edit(
        tx -> {
          BlockSeals.sealRecovered(tx, new BlockId(block), length);
          return block;
        });
  }

  /** Makes many directories in one edit, which is quicker than a call for each. */
  void mkdirs(int count, IntFunction<String> path) {
    edit(
        tx -> {
          for (int i = 0; i < count; i++) {
            Tree.mkdir(
                tx,
                MkdirRequest.newBuilder().setPath(path.apply(i)).setParents(true).build(),
                new User(caller, List.of(), true));
          }
          return count;
        });
  }

  <T> T edit(Operation<T> operation) {
    return writer.submit(operation).join();
  }

  BlockRow blockRow(long block) {
    return edit(tx -> tx.get(Schema.BLOCKS, new BlockId(block)));
  }

  Optional<String> ownerOf(long block) {
    return edit(tx -> BlockOwners.pathOf(tx, new BlockId(block)));
  }

  int count(Table<?, ?> table) {
    return edit(tx -> tx.page(table, null, null, Integer.MAX_VALUE).size());
  }

  static void eventually(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(5)).atMost(Duration.ofMinutes(1)).until(condition);
  }

  void assertOnlyTheRootRemains() {
    eventually(housekeeper::isIdle);
    assertThat(count(Schema.ENTRIES)).isEqualTo(1);
    assertThat(count(Schema.INODES)).isEqualTo(1);
    assertThat(this.<Long>edit(tx -> tx.get(Schema.Counter.INODES))).isOne();
    assertThat(
            List.<Table<?, ?>>of(
                Schema.CONTENTS,
                Schema.EXTENTS,
                Schema.BLOCKS,
                Schema.LEASES,
                Schema.GARBAGE,
                Schema.BUCKETS,
                Schema.VERSIONS,
                Schema.PINS,
                Schema.SHARERS,
                Schema.LOCKS,
                Schema.ABSENT_VERSIONS))
        .allMatch(table -> count(table) == 0);
  }
}
