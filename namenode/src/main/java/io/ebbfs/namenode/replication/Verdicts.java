package io.ebbfs.namenode.replication;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.ebbfs.common.text.Units;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.replication.Finding.Blocks;
import io.ebbfs.proto.JudgeRequest.Question;
import io.ebbfs.proto.Verdict.Answer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Answers whether nodes can be stopped or removed. A yes meets the terms of a proof: no block fails
 * in a turn in which all have been judged, and every node that it relies on has answered since.
 */
final class Verdicts {
  /** How long a doubt or a silent witness is waited for. */
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  /** How long the cluster may keep changing too fast for every block to have been judged. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(60);

  private static final int EXAMPLES = 10;
  private static final int LOST_EXAMPLES = 10_000;

  /** Apart from the monitor's own, so that questions hold up no proof. */
  private final Sweeps walks = new Sweeps();

  private final Ledger ledger;
  private final BlockTracker tracker;
  private final Writability writability;

  Verdicts(Ledger ledger, BlockTracker tracker, Writability writability) {
    this.ledger = ledger;
    this.tracker = tracker;
    this.writability = writability;
  }

  void ask(Question question, ImmutableSet<Datanode> nodes, Consumer<Finding> answer) {
    if (ledger.safeMode().isStarting() || ledger.safeMode().isOutOfDate()) {
      List<String> why =
          List.of("The namenode is in safe mode. " + ledger.safeMode().status().getReason());
      answer.accept(new Finding(Answer.CANNOT_TELL, why, Blocks.NONE, Blocks.NONE, false, 0, 0));
      return;
    }
    Inquiry inquiry = new Inquiry(ledger, question, nodes, tracker.lastBlockId(), answer);
    ledger.inquiries().open().add(inquiry);
    List<RoaringBitmap> scope = inquiry.scope();
    Set<RoaringBitmap> unwalked = Sets.newIdentityHashSet();
    unwalked.addAll(scope);
    for (RoaringBitmap slots : scope) {
      walks.start(
          slots,
          slot -> Optional.ofNullable(ledger.blocks().at(slot)).ifPresent(inquiry::note),
          () -> {
            if (unwalked.remove(slots) && unwalked.isEmpty()) {
              inquiry.walkedAt = OptionalLong.of(ledger.time().now());
            }
          });
    }
  }

  /** Returns true if it could do more without waiting. */
  boolean work(int budget, long txid) {
    walks.work(budget);
    for (Inquiry inquiry : List.copyOf(ledger.inquiries().open())) {
      if (inquiry.walkedAt.isEmpty()) {
        continue;
      }
      if (!inquiry.blind.containsAll(inquiry.findBlind())) {
        ledger.inquiries().open().remove(inquiry);
        ask(inquiry.question, inquiry.nodes, inquiry.answer);
        continue;
      }
      List<String> reasons = new ArrayList<>();
      Answer answer = conclude(inquiry, reasons);
      if (answer != null) {
        ledger.inquiries().open().remove(inquiry);
        Blocks inTheWay = blocks(inquiry.failing, EXAMPLES);
        inquiry.answer.accept(
            new Finding(
                answer,
                reasons,
                inTheWay,
                blocks(inquiry.lost, LOST_EXAMPLES),
                true,
                txid,
                tracker.lastBlockId()));
      }
    }
    return !walks.isIdle();
  }

  /** Null while it is worth waiting. */
  private @Nullable Answer conclude(Inquiry inquiry, List<String> reasons) {
    Duration waited = ledger.time().since(inquiry.walkedAt.orElseThrow());
    if (!ledger.sweeps().isIdle()) {
      inquiry.witnesses.forgetAnswers();
      reasons.add("Nodes keep changing faster than their blocks are judged; ask again.");
      return waited.compareTo(LONGEST_WAIT) < 0 ? null : Answer.CANNOT_TELL;
    }
    reasons.addAll(inquiry.isRemoval() ? stillInService(inquiry) : writability.without(inquiry));
    boolean certain = !reasons.isEmpty();
    if (!inquiry.failing.isEmpty()) {
      reasons.add(shortfall(inquiry));
    }
    if (certain || inquiry.failing.getLongCardinality() > inquiry.doubtful.getLongCardinality()) {
      return certain || inquiry.blind.isEmpty() ? Answer.NO : Answer.CANNOT_TELL;
    }
    for (Datanode node : inquiry.nodes) {
      if (node.isLive() && !node.isReported()) {
        reasons.add(node + " is still listing its replicas; ask again shortly.");
      }
    }
    if (reasons.isEmpty()) {
      for (Datanode node : inquiry.witnesses.silent(ledger.sessions(), witness -> true)) {
        reasons.add(node + " does not answer; see whether it is running, and ask again.");
      }
    }
    if (reasons.isEmpty() && !ledger.safeMode().isOutOfDate()) {
      return Answer.YES;
    }
    return inquiry.hasWaited(PATIENCE) ? Answer.CANNOT_TELL : null;
  }

  private static List<String> stillInService(Inquiry inquiry) {
    return inquiry.nodes.stream()
        .filter(node -> node.takesReplicas() && node.isLive())
        .map(
            node ->
                node + " is in service, and may get new replicas at any moment; drain it first.")
        .toList();
  }

  private static String shortfall(Inquiry inquiry) {
    String blocks = Units.count(inquiry.failing.getLongCardinality(), "block");
    String lack =
        inquiry.isRemoval()
            ? blocks + " would lack copies or racks on nodes that are staying and live"
            : blocks + " would have no copy on a running node that is staying";
    if (!inquiry.blind.isEmpty()) {
      return "It is not known all that %s holds, and %s; drain it or bring it back, and ask again."
          .formatted(inquiry.blind.get(0), lack);
    }
    return lack
        + (inquiry.isRemoval()
            ? "; let a drain or the repair finish first."
            : "; stop fewer nodes at once, or have the copies made with 'ebb node maintenance'.");
  }

  private Blocks blocks(RoaringBitmap slots, int examples) {
    return new Blocks(slots.getLongCardinality(), ledger.blocks().firstIds(slots, examples));
  }
}
