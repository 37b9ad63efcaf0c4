package io.ebbfs.namenode.editlog;

import static io.ebbfs.proto.AdminState.DECOMMISSIONED;
import static io.ebbfs.proto.AdminState.DECOMMISSION_INPROGRESS;
import static io.ebbfs.proto.AdminState.ENTERING_MAINTENANCE;
import static io.ebbfs.proto.AdminState.IN_MAINTENANCE;
import static io.ebbfs.proto.AdminState.REMOVED;

import com.google.common.collect.Iterables;
import io.ebbfs.common.NodeId;
import io.ebbfs.proto.rows.NodeRow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Reads and writes the nodes table. */
public final class NodeRows {
  /** Puts dn2 before dn10, and a node before one of the same name that it replaced. */
  private static final Comparator<NodeRow> BY_NAME =
      Comparator.<NodeRow>comparingInt(row -> nameOf(row).length())
          .thenComparing(NodeRows::nameOf)
          .thenComparing(NodeRow::getReplaced);

  private static final int NAMES_IN_A_SENTENCE = 5;

  private NodeRows() {}

  public static List<NodeRow> all(View view) {
    List<NodeRow> rows = new ArrayList<>();
    view.scan(Schema.NODES, (id, row) -> rows.add(row));
    rows.sort(BY_NAME);
    return rows;
  }

  /** All but the tombstones. */
  public static List<NodeRow> members(View view) {
    return all(view).stream().filter(row -> row.getAdminState() != REMOVED).toList();
  }

  public static void put(Transaction tx, NodeRow.Builder row) {
    tx.put(Schema.NODES, new NodeId(row.getAddress().getId()), row.build());
    tx.voidEarlierProofs();
  }

  public static NodeId idOf(NodeRow row) {
    return new NodeId(row.getAddress().getId());
  }

  public static String nameOf(NodeRow row) {
    return row.getAddress().getName();
  }

  public static String namesOf(List<NodeRow> rows) {
    return firstFew(rows.stream().map(NodeRows::nameOf).toList());
  }

  /** The first few names, and a count of the rest. */
  public static String firstFew(List<String> names) {
    String first = String.join(", ", Iterables.limit(names, NAMES_IN_A_SENTENCE));
    int more = names.size() - NAMES_IN_A_SENTENCE;
    return more <= 0 ? first : first + " and " + more + " more";
  }

  public static boolean isEvacuating(NodeRow row) {
    return row.getAdminState() == DECOMMISSION_INPROGRESS;
  }

  public static boolean isLeavingOrGone(NodeRow row) {
    return isEvacuating(row)
        || row.getAdminState() == DECOMMISSIONED
        || row.getAdminState() == REMOVED;
  }

  /** Entering it counts. */
  public static boolean isInMaintenance(NodeRow row) {
    return row.getAdminState() == ENTERING_MAINTENANCE || row.getAdminState() == IN_MAINTENANCE;
  }
}
