package io.ebbfs.namenode.commands;

import static io.ebbfs.namenode.editlog.NodeRows.namesOf;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.common.EbbException;
import io.ebbfs.proto.rows.NodeRow;
import java.util.List;
import java.util.function.Predicate;

/** Refuses a whole command for the sake of some of its targets. */
final class Objection {
  private Objection() {}

  /** The reason follows "dn1 is" or "dn1, dn2 are", and ends with the next step. */
  static void to(List<NodeRow> targets, Predicate<NodeRow> unfit, String reason)
      throws EbbException {
    List<NodeRow> found = targets.stream().filter(unfit).toList();
    if (!found.isEmpty()) {
      throw new EbbException(
          REFUSED,
          "Refused, and nothing has changed: %s %s %s.",
          namesOf(found),
          found.size() == 1 ? "is" : "are",
          reason);
    }
  }
}
