package io.ebbfs.namenode.editlog;

import io.ebbfs.common.NodeId;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.rows.InventoryRow;

/** Writes the lists of what nodes in maintenance hold. */
public final class Inventories {
  private Inventories() {}

  /**
   * A list only spares needless copies, so a page that comes late or after a lost one is dropped.
   */
  public static void put(Transaction tx, NodeId node, int page, InventoryRow blocks) {
    if (tx.require(Schema.NODES, node).getAdminState() != AdminState.ENTERING_MAINTENANCE) {
      return;
    }
    if (page == 0) {
      clear(tx, node);
    }
    if (page == 0 || tx.get(Schema.INVENTORIES, new InventoryKey(node, page - 1)) != null) {
      tx.put(Schema.INVENTORIES, new InventoryKey(node, page), blocks);
    }
  }

  public static void clear(Transaction tx, NodeId node) {
    for (int page = 0; tx.get(Schema.INVENTORIES, new InventoryKey(node, page)) != null; page++) {
      tx.delete(Schema.INVENTORIES, new InventoryKey(node, page));
    }
  }
}
