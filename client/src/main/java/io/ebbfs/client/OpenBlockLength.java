package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.MISSING_BLOCK;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.STALE_TOKEN;
import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.ListenableFuture;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.proto.DataServiceGrpc;
import io.ebbfs.proto.LocatedBlock;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.ReplicaLength;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Asks a whole pipeline how long its block is. The longest answer counts, as a member that lost
 * power may have come back with fewer bytes than were flushed.
 */
final class OpenBlockLength {
  // Once one member has answered, the others get these parts of the socket timeout.
  private static final int GRACE_DIVISOR = 10;
  private static final int SHUNNED_GRACE_DIVISOR = 100;

  private final Datanodes datanodes;
  private final Map<NodeAddress, ListenableFuture<ReplicaLength>> unanswered = new HashMap<>();
  private final BlockingQueue<NodeAddress> answered = new LinkedBlockingQueue<>();
  private OptionalLong longest = OptionalLong.empty();
  private @Nullable String trouble;
  private @Nullable EbbException staleToken;

  private OpenBlockLength(Datanodes datanodes) {
    this.datanodes = datanodes;
  }

  /**
   * Empty if every member says that it has no replica yet.
   *
   * @param mayRenew a member's STALE_TOKEN is thrown, rather than taken for silence
   */
  static OptionalLong of(LocatedBlock open, String path, Datanodes datanodes, boolean mayRenew)
      throws EbbException {
    OpenBlockLength poll = new OpenBlockLength(datanodes);
    try {
      poll.ask(open);
    } catch (InterruptedException e) {
      throw Waits.endedBy(e);
    } finally {
      poll.unanswered.values().forEach(call -> call.cancel(true));
    }
    if (mayRenew && poll.staleToken != null) {
      throw poll.staleToken;
    }
    String trouble = open.getNodesCount() == 0 ? "none is live" : poll.trouble;
    if (poll.longest.isEmpty() && trouble != null) {
      throw new EbbException(
          MISSING_BLOCK,
          "Cannot read %s: no datanode can tell the length of its open block %s (%s); try again"
              + " when one is back.",
          path,
          new BlockId(open.getId()),
          trouble);
    }
    return poll.longest;
  }

  private void ask(LocatedBlock open) throws EbbException, InterruptedException {
    for (NodeAddress node : open.getNodesList()) {
      ListenableFuture<ReplicaLength> call =
          datanodes.start(
              node,
              open.getToken(),
              DataServiceGrpc.getGetReplicaLengthMethod(),
              Datanodes.replica(node, open.getId()));
      unanswered.put(node, call);
      call.addListener(() -> answered.add(node), Runnable::run);
    }
    while (!unanswered.isEmpty()) {
      // Every call ends by its deadline.
      NodeAddress node =
          longest.isEmpty()
              ? answered.take()
              : answered.poll(grace().toNanos(), TimeUnit.NANOSECONDS);
      if (node == null) {
        unanswered.keySet().forEach(silent -> datanodes.shun(silent.getId()));
        return;
      }
      take(node);
    }
  }

  private Duration grace() {
    Set<String> shunned = datanodes.shunned();
    boolean suspect = unanswered.keySet().stream().allMatch(node -> shunned.contains(node.getId()));
    return datanodes.timeout().dividedBy(suspect ? SHUNNED_GRACE_DIVISOR : GRACE_DIVISOR);
  }

  private void take(NodeAddress node) throws InterruptedException {
    try {
      long length = requireNonNull(unanswered.remove(node)).get().getLength();
      longest = OptionalLong.of(Math.max(length, longest.orElse(0)));
    } catch (ExecutionException e) {
      EbbException failure = RpcErrors.fromStatus(e, Datanodes.describe(node));
      if (failure.code() == STALE_TOKEN) {
        staleToken = failure;
        trouble = Clauses.of(failure);
      } else if (failure.code() != NOT_FOUND) {
        datanodes.shun(node.getId());
        trouble = Clauses.of(failure);
      }
    }
  }
}
