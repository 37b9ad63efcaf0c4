package io.ebbfs.namenode.explain;

import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.replication.Candidacy;
import io.ebbfs.namenode.replication.Diagnosis.Candidate;
import io.ebbfs.proto.ExplainedBlock;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Words why nodes cannot take a copy: one by one, or in a large cluster by reason. */
final class CandidateText {
  private static final int LISTED_SINGLY = 12;

  /** Puts dn2 before dn10. */
  private static final Comparator<String> BY_NAME =
      Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder());

  private CandidateText() {}

  static List<ExplainedBlock.Candidate> of(List<Candidate> candidates, double maxFill) {
    if (candidates.size() <= LISTED_SINGLY) {
      return candidates.stream()
          .sorted(Comparator.comparing(each -> each.node().getName(), BY_NAME))
          .map(each -> entry(each.node().getName(), each.candidacy(), maxFill))
          .toList();
    }
    return Arrays.stream(Candidacy.values())
        .filter(kind -> candidates.stream().anyMatch(each -> each.candidacy() == kind))
        .map(kind -> entry(namesOf(candidates, kind), kind, maxFill))
        .toList();
  }

  /** The first few, and a count of the rest. Empty if there are none. */
  static String namesOf(List<Candidate> candidates, Candidacy... kinds) {
    List<String> names =
        candidates.stream()
            .filter(each -> List.of(kinds).contains(each.candidacy()))
            .map(each -> each.node().getName())
            .sorted(BY_NAME)
            .toList();
    return NodeRows.firstFew(names);
  }

  private static ExplainedBlock.Candidate entry(String nodes, Candidacy kind, double maxFill) {
    return ExplainedBlock.Candidate.newBuilder()
        .setNode(nodes)
        .setCouldTake(kind == Candidacy.COULD_TAKE)
        .setWhy(why(kind, maxFill))
        .build();
  }

  private static String why(Candidacy kind, double maxFill) {
    return switch (kind) {
      case COULD_TAKE -> "";
      case RECEIVING -> "a copy is on its way there";
      case HAS_ONE -> "has a copy already";
      case LEAVING -> "leaving";
      case DECOMMISSIONED -> "decommissioned";
      case IN_MAINTENANCE -> "in maintenance";
      case READ_ONLY -> "read-only";
      case DEAD -> "dead";
      case STALE -> "stale";
      case POOL_PENDING -> "in a pool that is pending";
      case OUTSIDE_STRICT_POLICY -> "outside the pools of the file's strict policy";
      case OWES_A_DELETE -> "must first delete an earlier copy";
      case WRONG_RACK -> "on the rack of the other copies, and the block needs a second";
      case NO_ROOM -> "no disk has room for it";
      case OVER_FILL_LIMIT ->
          "it would fill every disk past %d%% (%s)"
              .formatted(Math.round(maxFill * 100), Settings.MOVE_MAX_FILL.key());
      case FAILED_BEFORE -> "a copy there has failed, so others are tried first";
      case NO_BETTER_PLACE -> "a copy there would not even out the fill or the weights";
    };
  }
}
