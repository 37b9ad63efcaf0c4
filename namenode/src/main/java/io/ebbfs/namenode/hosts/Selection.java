package io.ebbfs.namenode.hosts;

import static io.ebbfs.namenode.editlog.NodeRows.nameOf;
import static io.ebbfs.proto.AdminState.DECOMMISSION_INPROGRESS;
import static io.ebbfs.proto.AdminState.REMOVED;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static java.util.stream.Collectors.toSet;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.proto.rows.NodeRow;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The rows that a command's targets mean. An id means its node, whatever has become of it. A
 * removed node is in no rack or pool, and keeps its name only until another node has it.
 */
public final class Selection {
  private final List<NodeRow> rows;
  private final Set<String> takenNames;

  public Selection(List<NodeRow> rows) {
    this.rows = rows;
    this.takenNames =
        rows.stream().filter(row -> !row.getReplaced()).map(NodeRows::nameOf).collect(toSet());
  }

  /** For a command that starts something: a name means the newest node that has it. */
  public List<NodeRow> newest(List<String> targets) throws EbbException {
    return select(targets, row -> !row.getReplaced());
  }

  /** For one that follows or ends a drain: also any node before it whose drain is not over. */
  public List<NodeRow> withUnfinished(List<String> targets) throws EbbException {
    return select(
        targets, row -> !hasLostItsName(row) || row.getAdminState() == DECOMMISSION_INPROGRESS);
  }

  private boolean hasLostItsName(NodeRow row) {
    return row.getReplaced() && takenNames.contains(nameOf(row));
  }

  private List<NodeRow> select(List<String> targets, Predicate<NodeRow> current)
      throws EbbException {
    if (targets.isEmpty()) {
      throw new EbbException(
          INVALID_ARGUMENT, "No target was given; name a datanode, rack:/NAME or pool:NAME.");
    }
    NodeTargets nodes =
        new NodeTargets(
            identities(current.and(row -> row.getAdminState() != REMOVED)),
            identities(row -> !hasLostItsName(row)),
            identities(row -> true));
    Set<HostIdentity> chosen = Set.copyOf(nodes.select(targets));
    return rows.stream().filter(row -> chosen.contains(HostIdentity.of(row))).toList();
  }

  private List<HostIdentity> identities(Predicate<NodeRow> wanted) {
    return rows.stream().filter(wanted).map(HostIdentity::of).toList();
  }
}
