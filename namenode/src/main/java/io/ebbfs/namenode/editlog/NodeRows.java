package io.ebbfs.namenode.editlog;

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

  private NodeRows() {}

  public static List<NodeRow> all(View view) {
    List<NodeRow> rows = new ArrayList<>();
    view.scan(Schema.NODES, (id, row) -> rows.add(row));
    rows.sort(BY_NAME);
    return rows;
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
}
