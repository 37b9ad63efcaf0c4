package io.ebbfs.namenode.replication;

import static java.util.Objects.requireNonNull;

import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.blocks.Replica;
import io.ebbfs.namenode.nodes.Datanode;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** The replicas that the balancer has chosen to move, each from its choice until its trim. */
final class Moves {
  private static final class Move {
    final Datanode from;
    final Datanode to;
    final long bytes;
    boolean arrived;

    Move(Datanode from, Datanode to, long bytes) {
      this.from = from;
      this.to = to;
      this.bytes = bytes;
    }
  }

  private final Map<Integer, Move> bySlot = new HashMap<>();
  private final Map<Datanode, Long> bytesToCome = new HashMap<>();
  private Total done = Total.NONE;

  void add(Block block, Datanode from, Datanode to) {
    bySlot.put(block.slot(), new Move(from, to, block.length()));
    bytesToCome.merge(from, -block.length(), Long::sum);
    bytesToCome.merge(to, block.length(), Long::sum);
  }

  boolean contains(Block block) {
    return find(block) != null;
  }

  /** Whether the block has a move whose copy is still to be made. */
  boolean isDue(Block block) {
    Move move = find(block);
    return move != null && !move.arrived && holds(move.from, block) && !holds(move.to, block);
  }

  Datanode targetOf(Block block) {
    return requireNonNull(find(block)).to;
  }

  /** The holder whose replica should be the one to go, if there is one. */
  @Nullable Datanode sourceOf(Block block) {
    Move move = find(block);
    return move == null ? null : move.from;
  }

  /** Follows a block that has just been judged. Any other need goes before its move. */
  void follow(Block block, @Nullable Priority priority, boolean hasSurplus) {
    Move move = find(block);
    if (move == null) {
      return;
    }
    if (!move.arrived && holds(move.to, block)) {
      move.arrived = true;
      bytesToCome.merge(move.to, -move.bytes, Long::sum);
      done = done.plus(new Total(1, move.bytes));
    }
    if (priority != Priority.BALANCING && !(move.arrived && hasSurplus)) {
      drop(block.slot());
    }
  }

  /** The caller has the block judged again. */
  void drop(int slot) {
    Move move = bySlot.remove(slot);
    if (move != null) {
      bytesToCome.merge(move.from, move.bytes, Long::sum);
      bytesToCome.merge(move.to, move.arrived ? 0 : -move.bytes, Long::sum);
    }
  }

  /** Returns the blocks, which the caller has judged again. */
  RoaringBitmap dropAll() {
    RoaringBitmap slots = new RoaringBitmap();
    bySlot.keySet().forEach(slots::add);
    bySlot.clear();
    bytesToCome.clear();
    return slots;
  }

  /** What the node will gain once these moves are done; below 0 for a loss. */
  long bytesToCome(Datanode node) {
    return bytesToCome.getOrDefault(node, 0L);
  }

  int size() {
    return bySlot.size();
  }

  Total done() {
    return done;
  }

  void countAfresh() {
    done = Total.NONE;
  }

  private @Nullable Move find(Block block) {
    return bySlot.isEmpty() ? null : bySlot.get(block.slot());
  }

  private static boolean holds(Datanode node, Block block) {
    Replica replica = block.on(node);
    return replica != null && replica.state() == Replica.State.GOOD;
  }
}
