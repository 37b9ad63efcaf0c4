package io.ebbfs.namenode.replication;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Replica;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.proto.Command.Action;
import io.ebbfs.proto.ReplicaChange;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** Blocks that are being written or have just been sealed, and sealing one without its writer. */
final class OpenBlocks {
  /** How long a live member may take to report before the others go on without it. */
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private static final Duration ASK_AGAIN = Duration.ofSeconds(1);

  private static final class Recovery {
    final long startedAt;
    long askedAt;

    Recovery(long now) {
      startedAt = now;
    }
  }

  private final Map<BlockId, OpenBlock> open = new HashMap<>();
  private final Map<BlockId, Recovery> recoveries = new LinkedHashMap<>();
  private final Map<BlockId, Long> settlingSince = new LinkedHashMap<>();
  private final Sessions sessions;
  private final SafeMode safeMode;
  private final MonitorTime time;
  private final Outbox outbox;

  OpenBlocks(Sessions sessions, SafeMode safeMode, MonitorTime time, Outbox outbox) {
    this.sessions = sessions;
    this.safeMode = safeMode;
    this.time = time;
    this.outbox = outbox;
  }

  void opened(BlockId block, List<Datanode> members) {
    open.put(block, new OpenBlock(members));
  }

  void answered(BlockId id, Datanode member, ReplicaChange answer) {
    OpenBlock block = open.get(id);
    if (block != null) {
      block.answered(member, answer);
      Recovery recovery = recoveries.get(id);
      if (recovery != null) {
        proposeSeal(id, block, recovery);
      }
    }
  }

  /** What the member said of its replica no longer holds, so a recovery asks it again. */
  void replicaLost(BlockId id, Datanode member) {
    OpenBlock block = open.get(id);
    if (block != null) {
      block.forgetAnswer(member);
    }
  }

  /** What a member has reported of an open block, or 0. */
  long lengthOn(BlockId id, Datanode member) {
    OpenBlock block = open.get(id);
    return block == null ? 0 : block.lengthOn(member);
  }

  /** Returns the block with its short replicas marked bad, and asks silent members to report. */
  Block sealed(Block sealed) {
    Block judged = sealed;
    for (Replica replica : sealed.replicas()) {
      if (replica.state() == Replica.State.UNCONFIRMED) {
        sessions.tell(replica.node(), Action.DNA_RECOVERBLOCK, sealed.id().value());
        settlingSince.put(sealed.id(), time.now());
      } else if (lengthOn(sealed.id(), replica.node()) < sealed.length()) {
        judged = judged.with(replica.in(Replica.State.BAD));
      }
    }
    open.remove(sealed.id());
    recoveries.remove(sealed.id());
    return judged;
  }

  void forget(BlockId block) {
    open.remove(block);
    recoveries.remove(block);
    settlingSince.remove(block);
  }

  /** Whether the block is newly sealed, so that reports from its pipeline are still expected. */
  boolean isSettling(BlockId block) {
    return settlingSince.containsKey(block);
  }

  boolean isAnySettling() {
    return !settlingSince.isEmpty();
  }

  /** Stops expecting reports that are overdue, and returns their blocks. */
  List<BlockId> takeOverdue() {
    List<BlockId> overdue =
        settlingSince.entrySet().stream()
            .takeWhile(settling -> time.hasPassed(PATIENCE, settling.getValue()))
            .map(Map.Entry::getKey)
            .toList();
    overdue.forEach(settlingSince::remove);
    return overdue;
  }

  void recover(BlockId id) {
    if (open.containsKey(id) && !recoveries.containsKey(id)) {
      Recovery recovery = new Recovery(time.now());
      recoveries.put(id, recovery);
      ask(id, recovery);
    }
  }

  /** Whether a recovery has had its time and the members' answers still allow no length. */
  boolean isRecoveryStuck(BlockId id) {
    OpenBlock block = open.get(id);
    Recovery recovery = recoveries.get(id);
    return block != null
        && recovery != null
        && time.hasPassed(PATIENCE, recovery.startedAt)
        && block.agreedLength(true).isEmpty();
  }

  void tick() {
    recoveries.forEach(
        (id, recovery) -> {
          if (time.hasPassed(ASK_AGAIN, recovery.askedAt)) {
            ask(id, recovery);
          }
        });
  }

  private void ask(BlockId id, Recovery recovery) {
    OpenBlock block = open.get(id);
    if (block != null && !safeMode.isOn()) {
      recovery.askedAt = time.now();
      for (Datanode member : block.silentMembers()) {
        if (member.isLive()) {
          sessions.tell(member, Action.DNA_RECOVERBLOCK, id.value());
        }
      }
      proposeSeal(id, block, recovery);
    }
  }

  private void proposeSeal(BlockId id, OpenBlock block, Recovery recovery) {
    OptionalLong length = block.agreedLength(time.hasPassed(PATIENCE, recovery.startedAt));
    if (length.isPresent() && !safeMode.isOn()) {
      outbox.seal(id, length.getAsLong());
    }
  }
}
