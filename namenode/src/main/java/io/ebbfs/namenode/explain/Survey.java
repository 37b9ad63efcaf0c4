package io.ebbfs.namenode.explain;

import static io.ebbfs.common.text.Units.count;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.replication.Diagnosis.Brief;
import io.ebbfs.namenode.replication.Diagnosis.Status;
import io.ebbfs.namenode.replication.Stage;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Counts any number of blocks by their status, and keeps the first few of each. */
final class Survey {
  private static final int EXAMPLES = 3;
  private static final Comparator<Status> WAITING_FIRST =
      Comparator.comparing(Status::stage)
          .thenComparing(Status::reason, Comparator.nullsFirst(Comparator.naturalOrder()));

  private final Map<Status, Long> counts = new TreeMap<>(WAITING_FIRST);
  private final ListMultimap<Status, BlockId> examples =
      MultimapBuilder.treeKeys(WAITING_FIRST).arrayListValues().build();

  void add(List<Brief> blocks) {
    for (Brief brief : blocks) {
      if (counts.merge(brief.status(), 1L, Long::sum) <= EXAMPLES) {
        examples.put(brief.status(), brief.block());
      }
    }
  }

  long blocks() {
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }

  boolean isAllWhole() {
    return counts.keySet().stream().allMatch(status -> status.stage() == Stage.WHOLE);
  }

  List<BlockId> examples() {
    return List.copyOf(examples.values());
  }

  /** A line for each status. */
  List<String> lines() {
    return counts.entrySet().stream()
        .map(each -> "%s: %s.".formatted(count(each.getValue(), "block"), label(each.getKey())))
        .toList();
  }

  private static String label(Status status) {
    return switch (status.stage()) {
      case BLOCKED -> "blocked (" + status.reason() + ")";
      case PAUSED -> "paused";
      case HELD_BY_A_LIMIT -> "held by a limit";
      case COPYING -> "being copied";
      case QUEUED -> "queued";
      case SEALING -> "being sealed";
      case VERIFYING -> "being verified";
      case OFF_WEIGHTS -> "whole, but not spread by the policy's weights";
      case BEING_WRITTEN -> "being written";
      case WHOLE -> "whole";
    };
  }
}
