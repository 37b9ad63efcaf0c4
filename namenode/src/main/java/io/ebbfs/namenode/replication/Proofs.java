package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.blocks.Replica;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.proto.rows.InventoryRow;
import org.roaringbitmap.RoaringBitmap;

/** Takes the drains that wait for nothing through to their proofs. */
final class Proofs {
  private static final int INVENTORY_PAGE = 16_384;

  private final Ledger ledger;
  private final Outbox outbox;

  Proofs(Ledger ledger, Outbox outbox) {
    this.ledger = ledger;
    this.outbox = outbox;
  }

  /** Every block must have been judged since the last change to any node. */
  void work(long txid) {
    for (Drain drain : ledger.drains().all()) {
      drain.enumerated = true;
      if (ledger.safeMode().isOutOfDate()
          || ledger.safeMode().isStandby()
          || !drain.waitsForNothing()) {
        continue;
      }
      if (!drain.isEvacuation() && !drain.inventoried) {
        drain.inventoried = true;
        takeInventory(drain.node);
      }
      if (ledger.sweeps().isIdle() && drain.prove(ledger.sessions(), ledger.time())) {
        outbox.proved(new Proof(drain.node.id(), txid, drain.tally(ledger.blocks())));
      }
    }
  }

  /** It is a sweep, so its pages reach the journal before any proof. */
  private void takeInventory(Datanode node) {
    RoaringBitmap slots = new RoaringBitmap();
    node.disks().forEach(disk -> slots.or(ledger.blocks().slotsOn(disk)));
    Inventory inventory = new Inventory(node);
    ledger.sweeps().start(slots, inventory::add, inventory::endPage);
  }

  private final class Inventory {
    private final Datanode node;
    private final InventoryRow.Builder page = InventoryRow.newBuilder();
    private int pages;

    Inventory(Datanode node) {
      this.node = node;
    }

    void add(int slot) {
      Block block = ledger.blocks().at(slot);
      Replica replica = block == null ? null : block.on(node);
      if (block != null && replica != null && replica.isInMaintenance()) {
        page.addBlocks(block.id().value());
      }
      if (page.getBlocksCount() == INVENTORY_PAGE) {
        endPage();
      }
    }

    void endPage() {
      outbox.inventory(node.id(), pages++, page.build());
      page.clear();
    }
  }
}
