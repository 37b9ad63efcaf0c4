package io.ebbfs.namenode.blocks;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.nodes.Datanode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A passing copy of one row of the {@link BlockMap}.
 *
 * @param slot a small number that stands for the block in bitmaps, until the block is removed
 * @param length the sealed length, or 0 while the block is open
 * @param replicas at most one for each node
 */
public record Block(int slot, BlockId id, long length, Terms terms, List<Replica> replicas) {
  public int replication() {
    return terms.replication();
  }

  public boolean isOpen() {
    return length == 0;
  }

  public @Nullable Replica on(Datanode node) {
    for (Replica replica : replicas) {
      if (replica.node().equals(node)) {
        return replica;
      }
    }
    return null;
  }

  public boolean has(Replica.State state) {
    for (Replica replica : replicas) {
      if (replica.state() == state) {
        return true;
      }
    }
    return false;
  }

  public List<Datanode> holders(Standing least) {
    List<Datanode> holders = new ArrayList<>(replicas.size() + 1);
    for (Replica replica : replicas) {
      if (replica.standing().isAtLeast(least)) {
        holders.add(replica.node());
      }
    }
    return holders;
  }

  /** The nodes whose copies hold off repair: those that are staying, or in maintenance. */
  public List<Datanode> keepers() {
    List<Datanode> keepers = holders(Standing.STAYING);
    for (Replica replica : replicas) {
      if (replica.isInMaintenance()) {
        keepers.add(replica.node());
      }
    }
    return keepers;
  }

  /** With {@code replica} in place of any other on its node. */
  public Block with(Replica replica) {
    List<Replica> next = new ArrayList<>(replicas);
    Replica before = on(replica.node());
    if (before == null) {
      next.add(replica);
    } else {
      next.set(next.indexOf(before), replica);
    }
    return new Block(slot, id, length, terms, next);
  }

  public Block without(Predicate<Replica> unwanted) {
    List<Replica> next = new ArrayList<>(replicas);
    return next.removeIf(unwanted) ? new Block(slot, id, length, terms, next) : this;
  }

  /** As it will be once its live nodes have confirmed their replicas. For planning only. */
  public Block onceConfirmed() {
    Block expected = this;
    for (Replica replica : replicas) {
      if (replica.state() == Replica.State.UNCONFIRMED && replica.node().isLive()) {
        expected = expected.with(replica.in(Replica.State.GOOD));
      }
    }
    return expected;
  }

  public Block reshaped(long newLength, Terms newTerms) {
    return new Block(slot, id, newLength, newTerms, replicas);
  }
}
