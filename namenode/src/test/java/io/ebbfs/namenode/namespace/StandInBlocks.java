package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.NOT_ENOUGH_NODES;
import static io.ebbfs.proto.ErrorCode.NOT_READY;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.proto.Capacity;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.WrittenBlock;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A block layer whose answers a test sets. */
final class StandInBlocks implements BlockLayer {
  static final List<String> NODES = List.of("a", "b", "c", "d", "e");

  final List<WrittenBlock> awaited = new CopyOnWriteArrayList<>();
  final Set<BlockId> recovering = ConcurrentHashMap.newKeySet();
  final AtomicInteger writableChecks = new AtomicInteger();
  volatile CompletableFuture<Void> minimum = CompletableFuture.allOf();

  volatile ErrorCode unwritable;
  volatile EbbException noPipeline;
  volatile boolean starting;
  volatile boolean unreported;
  volatile boolean lagging;
  volatile Consumer<BlockId> onRecover = block -> {};
  volatile Consumer<BlockId> onCheck = block -> {};

  @Override
  public void checkWritable() throws EbbException {
    writableChecks.incrementAndGet();
    ErrorCode code = unwritable;
    if (code != null) {
      throw new EbbException(code, "Not writable.")
          .causedBy(new IOException("As a library put it."));
    }
  }

  @Override
  public void checkStarted() throws EbbException {
    if (starting) {
      throw new EbbException(NOT_READY, "Starting.");
    }
  }

  @Override
  public List<NodeAddress> choosePipeline(
      BlockId block, int replication, int policy, long maxLength, Predicate<NodeId> allowed)
      throws EbbException {
    if (noPipeline != null) {
      throw noPipeline;
    }
    List<NodeAddress> chosen =
        NODES.stream()
            .filter(id -> allowed.test(new NodeId(id)))
            .limit(replication)
            .map(StandInBlocks::address)
            .toList();
    if (chosen.isEmpty()) {
      throw new EbbException(NOT_ENOUGH_NODES, "No nodes.");
    }
    return chosen;
  }

  @Override
  public List<NodeAddress> locate(BlockId block) {
    return unreported ? List.of() : List.of(address("a"));
  }

  @Override
  public boolean knows(BlockId block) {
    return !lagging;
  }

  @Override
  public CompletableFuture<Void> awaitMinimum(BlockId block, long length) {
    CompletableFuture<Void> answer = minimum;
    awaited.add(WrittenBlock.newBuilder().setId(block.value()).setLength(length).build());
    return answer;
  }

  @Override
  public void recover(BlockId block) {
    onRecover.accept(block);
    recovering.add(block);
  }

  @Override
  public CheckedBlock check(BlockId block) {
    onCheck.accept(block);
    return CheckedBlock.newBuilder().setId(block.value()).setMissing(unreported).build();
  }

  @Override
  public boolean isAnyMissing() {
    return unreported;
  }

  @Override
  public Capacity capacity() {
    return Capacity.getDefaultInstance();
  }

  private static NodeAddress address(String id) {
    return NodeAddress.newBuilder().setId(id).build();
  }
}
