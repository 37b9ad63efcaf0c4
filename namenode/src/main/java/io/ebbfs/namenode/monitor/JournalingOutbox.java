package io.ebbfs.namenode.monitor;

import com.google.common.base.Throwables;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.text.Printable;
import io.ebbfs.namenode.editlog.Epochs;
import io.ebbfs.namenode.editlog.Inventories;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.namenode.namespace.BlockSeals;
import io.ebbfs.namenode.replication.Outbox;
import io.ebbfs.namenode.replication.Proof;
import io.ebbfs.proto.Event;
import io.ebbfs.proto.rows.InventoryRow;
import io.ebbfs.proto.rows.NodeRow;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out what the core asks for. A write that fails needs no retry here: the core asks again.
 */
public final class JournalingOutbox implements Outbox {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicationMonitor.class);

  private final NamespaceWriter writer;
  private final Consumer<Proof> proofs;
  private long epoch;

  public JournalingOutbox(NamespaceWriter writer, Consumer<Proof> proofs) {
    this.writer = writer;
    this.proofs = proofs;
  }

  @Override
  public void epochBegan(long epoch) {
    this.epoch = epoch;
  }

  @Override
  public void seal(BlockId block, long length) {
    journal("the seal of " + block, tx -> BlockSeals.sealRecovered(tx, block, length));
  }

  @Override
  public void proved(Proof proof) {
    proofs.accept(proof);
  }

  @Override
  public void inventory(NodeId node, int page, InventoryRow blocks) {
    journal("the inventory of " + node, tx -> Inventories.put(tx, node, page, blocks));
  }

  @Override
  public void balanced(String outcome) {
    journal(
        "the balancer's end",
        tx -> {
          if (tx.get(Counter.BALANCER_THRESHOLD) != 0) {
            tx.put(Schema.COUNTERS, Counter.BALANCER_THRESHOLD, 0L);
            EventLog.append(tx, EventLog.NAMENODE, Event.Kind.BALANCER_ENDED, "", outcome);
          }
        });
  }

  @Override
  public void markDead(NodeId node, boolean dead) {
    journal(
        "the liveness of " + node,
        tx -> {
          NodeRow row = tx.get(Schema.NODES, node);
          if (row != null && row.getDead() != dead) {
            NodeRows.put(tx, row.toBuilder().setDead(dead));
          }
        });
  }

  @Override
  public void outOfDate(String evidence) {
    journal("that the namespace is out of date", tx -> Epochs.markOutOfDate(tx, evidence));
  }

  @Override
  public void notice(String sentence) {
    LOG.info("{}", Printable.of(sentence));
  }

  /** A deposed active may take over again before its writer gets to what it had concluded. */
  private void journal(String what, Consumer<Transaction> change) {
    long askedIn = epoch;
    writer
        .submit(
            tx -> {
              if (tx.get(Counter.EPOCH) == askedIn) {
                change.accept(tx);
              }
              return true;
            })
        .exceptionally(
            failure -> {
              // A refusal means stopping, overload or a full disk, which are each told elsewhere.
              if (!(Throwables.getRootCause(failure) instanceof EbbException)) {
                LOG.error("Could not journal {}", what, failure);
              }
              return false;
            });
  }
}
