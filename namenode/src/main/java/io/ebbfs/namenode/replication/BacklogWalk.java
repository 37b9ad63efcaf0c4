package io.ebbfs.namenode.replication;

import static java.util.Objects.requireNonNull;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.proto.BacklogEntry;
import io.ebbfs.proto.BacklogEntry.Kind;
import io.ebbfs.proto.CheckedBlock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A walk through the needed, missing, pending and being-deleted blocks, a few at a time. */
public final class BacklogWalk {
  private static final int SLICE = 256;

  private final Deque<Priority> queues = new ArrayDeque<>(List.of(Priority.values()));
  private int nextSlot;
  private int nextSender;
  private int nextDeleter;
  private @Nullable BlockId lastDelete;
  private boolean done;

  public boolean isDone() {
    return done;
  }

  List<BacklogEntry.Builder> advance(Ledger ledger) {
    List<Datanode> nodes = ledger.nodes().all();
    if (!queues.isEmpty()) {
      return needed(ledger, queues.element());
    } else if (nextSender < nodes.size()) {
      return pending(ledger, nodes.get(nextSender++));
    } else if (nextDeleter < nodes.size()) {
      return deleting(ledger, nodes.get(nextDeleter));
    }
    done = true;
    return List.of();
  }

  private List<BacklogEntry.Builder> needed(Ledger ledger, Priority priority) {
    List<BacklogEntry.Builder> entries = new ArrayList<>();
    while (entries.size() < SLICE) {
      int slot = (int) ledger.needed().at(priority).nextValue(nextSlot);
      nextSlot = slot + 1;
      if (slot < 0) {
        queues.remove();
        break;
      }
      BlockId block = requireNonNull(ledger.blocks().at(slot)).id();
      BacklogEntry.Builder entry = entry(Kind.MISSING, block);
      if (priority != Priority.MISSING) {
        entry.setKind(Kind.NEEDED).setPriority(priority.name());
        ledger.needed().whyParked(slot).ifPresent(entry::setBlocked);
      }
      entries.add(entry);
    }
    return entries;
  }

  /** A node's credit bounds their number. */
  private static List<BacklogEntry.Builder> pending(Ledger ledger, Datanode sender) {
    return ledger.pending().involving(sender).stream()
        .filter(copy -> copy.source().node().equals(sender))
        .map(
            copy ->
                entry(Kind.PENDING, copy.block())
                    .setSource(sender.address().getName())
                    .setTarget(copy.target().node().address().getName()))
        .toList();
  }

  private List<BacklogEntry.Builder> deleting(Ledger ledger, Datanode node) {
    List<BlockId> blocks = new ArrayList<>();
    if (lastDelete == null) {
      blocks.addAll(ledger.invalidations().sentTo(node));
    }
    List<BlockId> queued = ledger.invalidations().queuedAfter(node, lastDelete, SLICE);
    blocks.addAll(queued);
    if (queued.size() == SLICE) {
      lastDelete = queued.get(SLICE - 1);
    } else {
      lastDelete = null;
      nextDeleter++;
    }
    return blocks.stream()
        .map(block -> entry(Kind.DELETING, block).setTarget(node.address().getName()))
        .toList();
  }

  private static BacklogEntry.Builder entry(Kind kind, BlockId block) {
    return BacklogEntry.newBuilder()
        .setKind(kind)
        .setBlock(CheckedBlock.newBuilder().setId(block.value()));
  }
}
