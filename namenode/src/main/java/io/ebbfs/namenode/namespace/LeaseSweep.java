package io.ebbfs.namenode.namespace;

import com.codahale.metrics.Meter;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Units;
import io.ebbfs.namenode.editlog.Answers;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.proto.rows.LeaseRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Ends expired leases, and has the open blocks of ended ones recovered. It reads the table at the
 * start, and then only when a writer has expired or a lease was ended.
 */
final class LeaseSweep implements Chore {
  private static final Logger LOG = LoggerFactory.getLogger(LeaseSweep.class);
  private static final int SLICE = 256;

  private final RowStore store;
  private final NamespaceWriter writer;
  private final BlockLayer blocks;
  private final Leases leases;
  private final Meter expirations;
  private final AtomicBoolean due = new AtomicBoolean(true);

  /** The inode at which the sweep goes on; null between sweeps. */
  private @Nullable Long next;

  LeaseSweep(
      RowStore store, NamespaceWriter writer, BlockLayer blocks, Leases leases, Meter expirations) {
    this.store = store;
    this.writer = writer;
    this.blocks = blocks;
    this.leases = leases;
    this.expirations = expirations;
  }

  /** Any thread may call. */
  void request() {
    due.set(true);
  }

  @Override
  public boolean step() throws EbbException {
    if (next == null) {
      boolean anyExpired = leases.forgetExpired();
      if (!due.getAndSet(false) && !anyExpired) {
        return false;
      }
      next = 0L;
    }
    blocks.checkWritable();
    List<Map.Entry<Long, LeaseRow>> page =
        store.read(rows -> rows.page(Schema.LEASES, next, null, SLICE));
    List<Long> expired = new ArrayList<>();
    for (Map.Entry<Long, LeaseRow> lease : page) {
      if (lease.getValue().getEnded()) {
        OpenFile.openBlock(lease.getValue()).ifPresent(blocks::recover);
      } else if (leases.hasExpired(lease.getValue())) {
        expired.add(lease.getKey());
      }
    }
    if (!expired.isEmpty()) {
      int ended = Answers.await(writer.submit(tx -> end(tx, expired)));
      expirations.mark(ended);
      LOG.info("Ended {} past the hard limit", Units.count(ended, "lease"));
    }
    next = page.size() < SLICE ? null : page.get(SLICE - 1).getKey() + 1;
    return next != null;
  }

  /** Judges again, as a writer may have come back since the snapshot. */
  private int end(Transaction tx, List<Long> inodes) throws EbbException {
    blocks.checkWritable();
    int ended = 0;
    for (long inode : inodes) {
      LeaseRow lease = tx.get(Schema.LEASES, inode);
      if (lease != null && leases.hasExpired(lease)) {
        new OpenFile(tx, inode, lease).endLease();
        ended++;
      }
    }
    return ended;
  }
}
