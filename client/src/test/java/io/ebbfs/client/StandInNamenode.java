package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.NOT_ENOUGH_NODES;

import com.google.protobuf.Message;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Replies;
import io.ebbfs.proto.AbortRequest;
import io.ebbfs.proto.AddBlockRequest;
import io.ebbfs.proto.AddBlockResponse;
import io.ebbfs.proto.CheckLeaseRequest;
import io.ebbfs.proto.CompleteRequest;
import io.ebbfs.proto.CompleteResponse;
import io.ebbfs.proto.CreateRequest;
import io.ebbfs.proto.CreateResponse;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.FileServiceGrpc;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.ListRequest;
import io.ebbfs.proto.ListResponse;
import io.ebbfs.proto.LocateRequest;
import io.ebbfs.proto.LocateResponse;
import io.ebbfs.proto.LocatedBlock;
import io.ebbfs.proto.MkdirRequest;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.RenewLeaseRequest;
import io.ebbfs.proto.SealBlockRequest;
import io.ebbfs.proto.SealBlockResponse;
import io.ebbfs.proto.WrittenBlock;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;

/** A namenode in memory with one file, which records its calls and fails on request. */
final class StandInNamenode extends FileServiceGrpc.FileServiceImplBase {
  private static final int BLOCKS_PER_ANSWER = 2;

  /** Lengths at which blocks were sealed without the writer. */
  final Map<Long, Long> recovered = new ConcurrentHashMap<>();

  volatile int width = 2;

  /** The error, if any, with which to answer a request. */
  volatile Function<Message, ErrorCode> refusal = request -> null;

  volatile Duration retryAfter = Duration.ZERO;

  private final StandInCluster cluster;
  private final List<Message> calls = new CopyOnWriteArrayList<>();
  private final List<LocatedBlock> sealed = new ArrayList<>();
  private final FileStatus.Builder file = FileStatus.newBuilder().setInode(7);
  private final Map<Message, Object> firstAnswers = new HashMap<>();
  private LocatedBlock open;
  private long lastBlockId;

  StandInNamenode(StandInCluster cluster) {
    this.cluster = cluster;
  }

  List<Message> calls() {
    return calls;
  }

  <T> List<T> calls(Class<T> type) {
    return calls.stream().filter(type::isInstance).map(type::cast).toList();
  }

  /** Moves every replica to one node, as a drain of the others would. */
  synchronized void moveAllTo(StandInDatanode target) {
    for (StandInDatanode node : cluster.datanodes.values()) {
      if (!node.equals(target)) {
        target.replicas.putAll(node.replicas);
        node.replicas.clear();
      }
    }
    sealed.replaceAll(block -> block.toBuilder().clearNodes().addNodes(target.address()).build());
  }

  private synchronized <T> void answer(
      Message request, StreamObserver<T> call, Replies.Work<T> work) {
    calls.add(request);
    ErrorCode code = refusal.apply(request);
    Replies.now(
        call,
        () -> {
          if (code != null) {
            throw new EbbException(code, "The namenode says %s.", code).retryIn(retryAfter);
          }
          return once(request, work);
        });
  }

  /** As on a real namenode, a change that is sent again gets its first answer. */
  @SuppressWarnings("unchecked") // A request's type decides its answer's.
  private <T> T once(Message request, Replies.Work<T> work) throws IOException {
    if (request.getDescriptorForType().findFieldByName("call") == null) {
      return work.run();
    }
    if (!firstAnswers.containsKey(request)) {
      firstAnswers.put(request, work.run());
    }
    return (T) firstAnswers.get(request);
  }

  @Override
  public void create(CreateRequest request, StreamObserver<CreateResponse> call) {
    answer(
        request,
        call,
        () -> {
          sealed.clear();
          file.setPath(request.getPath()).setLength(0);
          return CreateResponse.newBuilder()
              .setInode(file.getInode())
              .setBlockSize(request.getBlockSize() == 0 ? 128 << 20 : request.getBlockSize())
              .setRenewEveryMillis(100)
              .build();
        });
  }

  @Override
  public void addBlock(AddBlockRequest request, StreamObserver<AddBlockResponse> call) {
    answer(
        request,
        call,
        () -> {
          List<NodeAddress> pipeline =
              cluster.datanodes.values().stream()
                  .map(StandInDatanode::address)
                  .filter(node -> !request.getExcludedNodesList().contains(node.getId()))
                  .limit(width)
                  .toList();
          if (pipeline.size() < width) {
            throw new EbbException(NOT_ENOUGH_NODES, "Too few datanodes.");
          }
          seal(request.getPrevious());
          open =
              LocatedBlock.newBuilder()
                  .setId(++lastBlockId)
                  .setOffset(file.getLength())
                  .addAllNodes(pipeline)
                  .setToken("read-" + lastBlockId)
                  .build();
          return AddBlockResponse.newBuilder()
              .setBlockId(lastBlockId)
              .addAllPipeline(pipeline)
              .setToken("write-" + lastBlockId)
              .build();
        });
  }

  @Override
  public void sealBlock(SealBlockRequest request, StreamObserver<SealBlockResponse> call) {
    answer(
        request,
        call,
        () -> SealBlockResponse.newBuilder().setLength(seal(request.getBlock())).build());
  }

  @Override
  public void complete(CompleteRequest request, StreamObserver<CompleteResponse> call) {
    answer(
        request,
        call,
        () -> {
          seal(request.getLast());
          return CompleteResponse.getDefaultInstance();
        });
  }

  private long seal(WrittenBlock block) {
    if (block.getId() != (open == null ? 0 : open.getId())) {
      cluster.violations.add("sealed block " + block.getId() + " while open: " + open);
    }
    long length = recovered.getOrDefault(block.getId(), block.getLength());
    if (length > 0) {
      sealed.add(open.toBuilder().setLength(length).build());
      file.setLength(file.getLength() + length);
    }
    open = null;
    return length;
  }

  @Override
  public void abort(AbortRequest request, StreamObserver<Empty> call) {
    answer(request, call, Empty::getDefaultInstance);
  }

  @Override
  public void renewLease(RenewLeaseRequest request, StreamObserver<Empty> call) {
    answer(request, call, Empty::getDefaultInstance);
  }

  @Override
  public void checkLease(CheckLeaseRequest request, StreamObserver<Empty> call) {
    answer(request, call, Empty::getDefaultInstance);
  }

  @Override
  public void mkdir(MkdirRequest request, StreamObserver<Empty> call) {
    answer(request, call, Empty::getDefaultInstance);
  }

  @Override
  public void locate(LocateRequest request, StreamObserver<LocateResponse> call) {
    answer(
        request,
        call,
        () -> {
          LocateResponse.Builder located = LocateResponse.newBuilder().setStatus(file);
          sealed.stream()
              .filter(block -> block.getOffset() + block.getLength() > request.getOffset())
              .limit(BLOCKS_PER_ANSWER)
              .forEach(located::addBlocks);
          return (open == null ? located : located.setOpenBlock(open)).build();
        });
  }

  /** Every directory holds a to e, two to a page. */
  @Override
  public void list(ListRequest request, StreamObserver<ListResponse> call) {
    answer(
        request,
        call,
        () -> {
          List<String> rest =
              Stream.of("a", "b", "c", "d", "e")
                  .filter(name -> name.compareTo(request.getStartAfter()) > 0)
                  .toList();
          ListResponse.Builder page = ListResponse.newBuilder().setMore(rest.size() > 2);
          rest.stream()
              .limit(2)
              .forEach(name -> page.addEntriesBuilder().setPath(request.getPath() + "/" + name));
          return page.build();
        });
  }
}
