package io.ebbfs.testcluster.sim;

import static io.ebbfs.proto.ErrorCode.NOT_ENOUGH_NODES;
import static io.ebbfs.proto.ErrorCode.NO_SPACE;
import static io.ebbfs.testcluster.sim.Events.SECOND;

import com.google.common.collect.ImmutableSet;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.namespace.User;
import io.ebbfs.proto.AbortRequest;
import io.ebbfs.proto.AddBlockRequest;
import io.ebbfs.proto.CallId;
import io.ebbfs.proto.CompleteRequest;
import io.ebbfs.proto.CreateRequest;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.SealBlockRequest;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import io.ebbfs.proto.WrittenBlock;
import io.ebbfs.proto.rows.BlockRow;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A modelled client that writes one file. It is given steps, and takes them in order. Like the real
 * one, it seals a block whose pipeline breaks and goes on in a new one.
 */
final class SimWriter {
  private static final int MAX_FRUITLESS_BLOCKS = 6;
  private static final ImmutableSet<ErrorCode> TOO_FEW_NODES =
      ImmutableSet.of(NOT_ENOUGH_NODES, NO_SPACE, ErrorCode.STRICT_POLICY);

  /** Where the writer has got to. */
  enum State {
    OPEN,
    CLOSED,
    /** It was refused, or it died. */
    FAILED
  }

  /** With the durability CLOSE, it is the last. */
  private static final class Step {
    final Durability durability;
    long bytesLeft;

    Step(long bytes, Durability durability) {
      this.bytesLeft = bytes;
      this.durability = durability;
    }
  }

  final String path;

  private final World world;
  private final Client client;
  private final long blockSize;
  private final Queue<Step> steps = new ArrayDeque<>();
  private final Set<String> shunned = new LinkedHashSet<>();
  private State state = State.OPEN;
  private long inode;
  private @Nullable SimPipeline pipeline;
  private WrittenBlock finished = WrittenBlock.getDefaultInstance();
  private int fruitless;
  private boolean busy = true;

  SimWriter(World world, String path, int replication, long blockSize) {
    this.world = world;
    this.path = path;
    this.blockSize = blockSize;
    this.client = new Client(world, "writer:" + path);
    CreateRequest request =
        CreateRequest.newBuilder()
            .setCall(client.nextCall())
            .setPath(path)
            .setReplication(replication)
            .setBlockSize(blockSize)
            .build();
    client.call(
        namenode -> namenode.create(request, User.SYSTEM, "simulated"),
        created -> {
          inode = created.getInode();
          proceed();
        },
        this::giveUp);
  }

  State state() {
    return state;
  }

  boolean isIdle() {
    return !busy || state != State.OPEN;
  }

  /** Whether a block is part of its file. */
  boolean wrote(BlockRow block) {
    return block.getContent() == inode;
  }

  /** Keeps its blocks on these nodes, for as long as they will do. */
  @CanIgnoreReturnValue
  SimWriter on(String... names) {
    world.nodes().stream()
        .filter(node -> !List.of(names).contains(node.name))
        .forEach(node -> shunned.add(node.id));
    return this;
  }

  @CanIgnoreReturnValue
  SimWriter write(long bytes, Durability durability) {
    steps.add(new Step(bytes, durability));
    if (!busy) {
      busy = true;
      client.process.after(0, this::proceed);
    }
    return this;
  }

  void close() {
    write(0, Durability.CLOSE);
  }

  /** As by SIGSTOP: its streams and its lease stay. */
  void stall() {
    world.events.log(path, "stalls");
    client.process.pause();
  }

  void resume() {
    client.process.resume();
  }

  /** Its streams end at once, and its lease some time later. */
  void die(Duration leaseLeft) {
    if (state == State.OPEN) {
      world.events.log(path, "dies");
      state = State.FAILED;
      client.process.stop();
      if (pipeline != null) {
        pipeline.end();
      }
      world.events.after(leaseLeft.toNanos(), this::endLease);
    }
  }

  /** An abort makes the same edit as the expiry of a lease. */
  private void endLease() {
    AbortRequest request =
        AbortRequest.newBuilder().setCall(client.nextCall()).setInode(inode).build();
    new Client(world, "lease:" + path)
        .call(
            namenode -> namenode.abort(request, User.SYSTEM),
            done -> {},
            refusal -> {
              if (refusal.code() == ErrorCode.SAFE_MODE) {
                world.events.after(SECOND, this::endLease);
              }
            });
  }

  private void giveUp(EbbException refusal) {
    world.events.log(path, "is refused:", refusal.toFailure());
    if (refusal.code() == ErrorCode.INTERNAL || refusal.code() == ErrorCode.INVALID_ARGUMENT) {
      world.events.crashed(refusal);
    }
    die(Duration.ZERO);
  }

  private void proceed() {
    Step step = steps.peek();
    if (step == null) {
      busy = false;
    } else if (pipeline != null) {
      send(step, pipeline);
    } else if (step.bytesLeft > 0) {
      addBlock(client.nextCall());
    } else if (step.durability == Durability.CLOSE) {
      complete();
    } else {
      steps.remove();
      proceed();
    }
  }

  private void addBlock(CallId call) {
    AddBlockRequest request =
        AddBlockRequest.newBuilder()
            .setCall(call)
            .setInode(inode)
            .setPrevious(finished)
            .addAllExcludedNodes(shunned)
            .build();
    client.call(
        namenode -> namenode.addBlock(request, User.SYSTEM),
        allocated -> {
          world.events.log(path, "gets", allocated);
          world.promises.acknowledged(finished);
          finished = WrittenBlock.getDefaultInstance();
          pipeline = new SimPipeline(world, client.process, allocated);
          proceed();
        },
        refusal -> {
          if (!shunned.isEmpty() && TOO_FEW_NODES.contains(refusal.code())) {
            shunned.clear();
            addBlock(refusal.isRetryable() ? call : client.nextCall());
          } else if (refusal.code() == ErrorCode.STRICT_POLICY) {
            client.process.after(SECOND, () -> addBlock(call));
          } else {
            giveUp(refusal);
          }
        });
  }

  private void send(Step step, SimPipeline current) {
    long room = blockSize - current.acknowledged().getLength();
    long bytes = Math.min(step.bytesLeft, room);
    Durability durability = bytes == room ? Durability.CLOSE : step.durability;
    current.send(
        bytes,
        durability,
        () -> {
          fruitless = 0;
          step.bytesLeft -= bytes;
          if (durability == Durability.CLOSE) {
            finished = current.acknowledged();
            pipeline = null;
          } else {
            steps.remove();
          }
          proceed();
        },
        blamed -> {
          blamed.ifPresent(node -> shunned.add(node.id));
          seal(step, current.acknowledged());
        });
  }

  private void seal(Step step, WrittenBlock broken) {
    world.events.log(path, "seals", broken);
    pipeline = null;
    SealBlockRequest request =
        SealBlockRequest.newBuilder()
            .setCall(client.nextCall())
            .setInode(inode)
            .setBlock(broken)
            .build();
    client.call(
        namenode -> namenode.sealBlock(request, User.SYSTEM),
        seal -> {
          world.promises.acknowledged(broken.toBuilder().setLength(seal.getLength()).build());
          step.bytesLeft -= seal.getLength() - broken.getLength();
          if (seal.getLength() == 0 && ++fruitless == MAX_FRUITLESS_BLOCKS) {
            die(Duration.ZERO);
          } else {
            proceed();
          }
        },
        this::giveUp);
  }

  private void complete() {
    CompleteRequest request =
        CompleteRequest.newBuilder()
            .setCall(client.nextCall())
            .setInode(inode)
            .setLast(finished)
            .build();
    client.call(
        namenode -> namenode.complete(request, User.SYSTEM, noMirrors -> CompletableFuture.allOf()),
        done -> {
          world.events.log(path, "is closed");
          world.promises.acknowledged(finished);
          state = State.CLOSED;
        },
        this::giveUp);
  }
}
