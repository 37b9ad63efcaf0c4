package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.NOT_ENOUGH_NODES;
import static io.ebbfs.proto.ErrorCode.NO_SPACE;
import static io.ebbfs.proto.ErrorCode.REPLICA_CLOSED;
import static io.ebbfs.proto.ErrorCode.STALE_TOKEN;
import static io.ebbfs.proto.ErrorCode.STRICT_POLICY;

import com.google.common.collect.Lists;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Printable;
import io.ebbfs.proto.AddBlockRequest;
import io.ebbfs.proto.AddBlockResponse;
import io.ebbfs.proto.CallId;
import io.ebbfs.proto.CompleteRequest;
import io.ebbfs.proto.CreateResponse;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.FileServiceGrpc;
import io.ebbfs.proto.SealBlockRequest;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import io.ebbfs.proto.WrittenBlock;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a file's bytes into blocks. A pipeline is never repaired: its block is sealed, and whatever
 * the seal left out goes into the next one. For one thread at a time, but for {@link #cancel}.
 */
final class BlockWriter {
  private static final Logger LOG = LoggerFactory.getLogger(BlockWriter.class);
  private static final int MAX_FRUITLESS_BLOCKS = 6;
  private static final int STALE_TOKENS_FORGIVEN = 3;
  private static final long LEAST_SHORTENED_BLOCK = 1 << 20;
  private static final Duration PAUSE_STEP = Duration.ofMillis(100);
  private static final Set<ErrorCode> TOO_FEW_NODES =
      Set.of(NOT_ENOUGH_NODES, NO_SPACE, STRICT_POLICY);

  private final NamenodeLink namenode;
  private final Datanodes datanodes;
  private final long inode;
  private final long generation;
  private final long blockSize;

  /** Of all the bytes so far, if they are to be a version. */
  private final @Nullable CRC32C checksum;

  /** Bytes that no pipeline has been given. At most a window of them, after a failure. */
  private final Deque<ByteBuffer> waiting = new ArrayDeque<>();

  private volatile @Nullable Pipeline pipeline;
  private volatile boolean cancelled;

  /** A block that its datanodes have closed, and that the next call to the namenode seals. */
  private @Nullable WrittenBlock finished;

  /** How many blocks in a row have failed before they held a byte. */
  private int fruitless;

  /** What is left of the file's likely length. Negative once the file has outgrown it. */
  private long likelyToCome;

  BlockWriter(NamenodeLink namenode, Datanodes datanodes, CreateResponse file, long likelyLength) {
    this.namenode = namenode;
    this.datanodes = datanodes;
    this.inode = file.getInode();
    this.generation = file.getGeneration();
    this.blockSize = file.getBlockSize();
    this.likelyToCome = likelyLength;
    this.checksum = file.getVersioned() ? new CRC32C() : null;
  }

  /**
   * Adds at most a packet's worth of bytes, which must never change again. Unless {@code
   * durability} is BUFFER, it returns when all bytes so far have it.
   */
  void write(ByteBuffer bytes, Durability durability) throws EbbException {
    if (bytes.hasRemaining()) {
      if (checksum != null) {
        checksum.update(bytes.duplicate());
      }
      waiting.add(bytes);
      likelyToCome -= bytes.remaining();
    }
    do {
      Pipeline current = pipeline;
      if (current == null) {
        if (waiting.isEmpty()) {
          return;
        }
        current = startBlock(durability == Durability.CLOSE);
      }
      try {
        feed(current, durability);
      } catch (Pipeline.Broken e) {
        recover(current, e);
      }
    } while (!waiting.isEmpty());
  }

  /** Closes the file, after a write with the durability CLOSE. */
  void complete() throws EbbException {
    CompleteRequest.Builder request =
        CompleteRequest.newBuilder()
            .setCall(namenode.nextCallId())
            .setInode(inode)
            .setGeneration(generation);
    if (finished != null) {
      request.setLast(finished);
    }
    if (checksum != null) {
      request.setChecksum((int) checksum.getValue());
    }
    namenode.call(FileServiceGrpc.getCompleteMethod(), request.build());
  }

  /** Ends the present pipeline, and makes a write that is under way fail. */
  void cancel() {
    cancelled = true;
    Pipeline current = pipeline;
    if (current != null) {
      current.cancel();
    }
  }

  /** Sends the waiting bytes, or as many as the block has room for. */
  private void feed(Pipeline current, Durability wanted) throws Pipeline.Broken {
    while (!waiting.isEmpty() && current.room() > 0) {
      ByteBuffer bytes = takeWaiting(current.room());
      boolean fills = bytes.remaining() == current.room();
      current.send(
          bytes, fills ? Durability.CLOSE : waiting.isEmpty() ? wanted : Durability.BUFFER);
    }
    if (current.room() == 0 || wanted == Durability.CLOSE) {
      current.await(Durability.CLOSE);
      finished = current.acknowledged();
      pipeline = null;
      fruitless = 0;
    } else if (wanted != Durability.BUFFER) {
      current.await(wanted);
    }
  }

  private ByteBuffer takeWaiting(long most) {
    ByteBuffer first = waiting.element();
    int count = (int) Math.min(most, first.remaining());
    ByteBuffer taken = first.slice(first.position(), count);
    if (!first.position(first.position() + count).hasRemaining()) {
      waiting.remove();
    }
    return taken;
  }

  private Pipeline startBlock(boolean fileIsEnding) throws EbbException {
    long held = waiting.stream().mapToLong(ByteBuffer::remaining).sum();
    long rest = fileIsEnding ? held : likelyToCome < 0 ? blockSize : held + likelyToCome;
    Pipeline started = largestPipeline(Math.min(rest, blockSize));
    finished = null;
    pipeline = started;
    checkNotCancelled();
    return started;
  }

  /** Disks with no room for a whole block may still hold the file, in shorter ones. */
  private Pipeline largestPipeline(long wanted) throws EbbException {
    for (long maxLength = wanted; ; maxLength = Math.max(maxLength / 2, LEAST_SHORTENED_BLOCK)) {
      try {
        return new Pipeline(datanodes, addBlock(maxLength), maxLength);
      } catch (EbbException e) {
        if (e.code() != NO_SPACE || maxLength <= LEAST_SHORTENED_BLOCK) {
          throw e;
        }
      }
    }
  }

  private AddBlockResponse addBlock(long maxLength) throws EbbException {
    Set<String> shunned = datanodes.shunned();
    CallId call = namenode.nextCallId();
    try {
      return addBlock(call, maxLength, shunned);
    } catch (EbbException e) {
      if (shunned.isEmpty() || !TOO_FEW_NODES.contains(e.code())) {
        throw e;
      }
      // A node that failed earlier may be back, and is now the only way on.
      // A call that was only put off may yet take effect, so its id is kept: at most one adds a
      // block.
      return addBlock(e.isRetryable() ? call : namenode.nextCallId(), maxLength, Set.of());
    }
  }

  private AddBlockResponse addBlock(CallId call, long maxLength, Set<String> excluded)
      throws EbbException {
    AddBlockRequest.Builder request =
        AddBlockRequest.newBuilder()
            .setCall(call)
            .setInode(inode)
            .setGeneration(generation)
            .addAllExcludedNodes(excluded)
            .setMaxLength(maxLength < blockSize ? maxLength : 0);
    if (finished != null) {
      request.setPrevious(finished);
    }
    return excluded.isEmpty()
        ? namenode.call(FileServiceGrpc.getAddBlockMethod(), request.build())
        : namenode.callUnlessPutOff(FileServiceGrpc.getAddBlockMethod(), request.build());
  }

  private void recover(Pipeline broken, Pipeline.Broken failure) throws EbbException {
    broken.cancel();
    pipeline = null;
    checkNotCancelled();
    Waits.checkNotInterrupted();
    if (isToBlame(failure.reason)) {
      datanodes.shun(failure.nodeId);
    }
    long sealed = seal(broken);
    LOG.debug(
        "Sealed {} at {} bytes: {}",
        new BlockId(broken.acknowledged().getId()),
        sealed,
        Printable.of(failure.reason.getMessage()));
    Lists.reverse(broken.bytesAfter(sealed)).forEach(waiting::addFirst);
    fruitless = sealed > 0 ? 0 : fruitless + 1;
    if (fruitless == MAX_FRUITLESS_BLOCKS) {
      throw new EbbException(
              failure.reason.code() == NO_SPACE ? NO_SPACE : IO_ERROR,
              "%d pipelines in a row failed (the last: %s); check the datanodes with 'ebb dfsadmin"
                  + " -report'.",
              fruitless,
              Clauses.of(failure.reason))
          .causedBy(failure.reason);
    }
    if (fruitless > 1) {
      Waits.pause(PAUSE_STEP.multipliedBy(fruitless - 1));
    }
  }

  /** The next block brings a new token. A node that goes on refusing those is at fault. */
  private boolean isToBlame(EbbException reason) {
    return reason.code() == STALE_TOKEN
        ? fruitless >= STALE_TOKENS_FORGIVEN
        : reason.code() != REPLICA_CLOSED;
  }

  private long seal(Pipeline broken) throws EbbException {
    WrittenBlock block = broken.acknowledged();
    SealBlockRequest request =
        SealBlockRequest.newBuilder()
            .setCall(namenode.nextCallId())
            .setInode(inode)
            .setGeneration(generation)
            .setBlock(block)
            .build();
    long sealed = namenode.call(FileServiceGrpc.getSealBlockMethod(), request).getLength();
    if (sealed < block.getLength() || sealed > broken.sent()) {
      throw new EbbException(
          IO_ERROR,
          "%s was sealed at %d bytes, but %d were acknowledged and %d sent; write the file again.",
          new BlockId(block.getId()),
          sealed,
          block.getLength(),
          broken.sent());
    }
    return sealed;
  }

  private void checkNotCancelled() throws EbbException {
    if (cancelled) {
      cancel();
      throw new EbbException(IO_ERROR, "The write was aborted.");
    }
  }
}
