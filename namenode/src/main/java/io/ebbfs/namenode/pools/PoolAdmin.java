package io.ebbfs.namenode.pools;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static java.util.Objects.requireNonNullElse;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.nodes.Pool;
import io.ebbfs.proto.ChangePoolRequest;
import io.ebbfs.proto.Event;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.PoolList;
import io.ebbfs.proto.rows.PoolRow;

/** Lists pools, activates them and sets their weights. */
public final class PoolAdmin {
  static final int MAX_WEIGHT = 1_000_000;

  private static final PoolRow USUAL = PoolRow.newBuilder().setWeight(Pool.DEFAULT_WEIGHT).build();

  private final RowStore store;
  private final NamespaceWriter writer;
  private final MonitorInbox monitor;

  public PoolAdmin(RowStore store, NamespaceWriter writer, MonitorInbox monitor) {
    this.store = store;
    this.writer = writer;
    this.monitor = monitor;
  }

  public PoolList list() throws EbbException {
    return PoolCensus.take(store, monitor).list();
  }

  public Outcome change(ChangePoolRequest request, String who) throws EbbException {
    String name = PoolCensus.take(store, monitor).require(request.getName()).getName();
    if (!request.getActivate() && !request.hasWeight()) {
      throw new EbbException(INVALID_ARGUMENT, "Activate pool %s, or give it a weight.", name);
    }
    checkWeight(name, request.getWeight());
    return monitor.awaitApplied(writer.submit(tx -> change(tx, request, who)));
  }

  static void checkWeight(String pool, int weight) throws EbbException {
    if (weight < 0 || weight > MAX_WEIGHT) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "Pool %s cannot have the weight %d; give one from 0 to %d.",
          pool,
          weight,
          MAX_WEIGHT);
    }
  }

  public static Outcome change(Transaction tx, ChangePoolRequest request, String who) {
    String name = request.getName();
    PoolRow before = requireNonNullElse(tx.get(Schema.POOLS, name), USUAL);
    PoolRow after =
        before.toBuilder()
            .setPending(before.getPending() && !request.getActivate())
            .setWeight(request.hasWeight() ? request.getWeight() : before.getWeight())
            .build();
    String sentence = describe(name, before, after);
    if (!after.equals(before)) {
      tx.put(Schema.POOLS, name, after);
      tx.voidEarlierProofs();
    }
    EventLog.append(tx, who, Event.Kind.POOL_CHANGED, name, sentence);
    Outcome.Builder outcome = Outcome.newBuilder().addChanges(sentence);
    if (after.getPending()) {
      outcome.addWarnings(stillPending(name));
    }
    return outcome.build();
  }

  static String stillPending(String pool) {
    return "Pool %s is pending, and gets no replicas until 'ebb pool activate %s'."
        .formatted(pool, pool);
  }

  private static String describe(String name, PoolRow before, PoolRow after) {
    int weight = after.getWeight();
    if (before.getPending() && !after.getPending()) {
      return "Pool %s is active, with weight %s.".formatted(name, weight);
    }
    return weight == before.getWeight()
        ? "Pool %s is already %s, with weight %s."
            .formatted(name, after.getPending() ? "pending" : "active", weight)
        : "Pool %s has weight %s; it had %s.".formatted(name, weight, before.getWeight());
  }
}
