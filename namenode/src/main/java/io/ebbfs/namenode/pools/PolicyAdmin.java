package io.ebbfs.namenode.pools;

import static io.ebbfs.common.text.Units.count;
import static io.ebbfs.namenode.editlog.Answers.await;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.blocks.Holdings;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.namespace.Policies;
import io.ebbfs.proto.Event;
import io.ebbfs.proto.GetPolicyResponse;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.Policy;
import io.ebbfs.proto.PoolStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Checks, sets and shows directories' policies. */
public final class PolicyAdmin {
  private static final int MAX_POOLS = 32;

  private final RowStore store;
  private final NamespaceWriter writer;
  private final MonitorInbox monitor;
  private final int replication;
  private final int leastForAWrite;

  public PolicyAdmin(RowStore store, NamespaceWriter writer, MonitorInbox monitor, Config config) {
    this.store = store;
    this.writer = writer;
    this.monitor = monitor;
    this.replication = config.get(Settings.REPLICATION);
    this.leastForAWrite = Math.min(replication, config.get(Settings.MIN_REPLICATION));
  }

  public Outcome set(EbbPath path, Policy policy, String who) throws EbbException {
    List<String> warnings = warnings(path, policy, checkedPools(policy));
    String sentence = "%s has the %s.".formatted(path, describe(policy));
    return monitor.awaitApplied(
        writer.submit(
            tx -> {
              Policies.set(tx, path, policy);
              EventLog.append(tx, who, Event.Kind.POLICY_SET, path.toString(), sentence);
              return Outcome.newBuilder()
                  .addChanges(sentence + " Its files follow in the background.")
                  .addAllWarnings(warnings)
                  .build();
            }));
  }

  public Outcome unset(EbbPath path, String who) throws EbbException {
    return monitor.awaitApplied(writer.submit(tx -> unset(tx, path, who)));
  }

  public GetPolicyResponse get(EbbPath path) throws EbbException {
    Optional<Policies.Placed> governing = store.read(rows -> Policies.governing(rows, path));
    if (governing.isEmpty()) {
      return GetPolicyResponse.getDefaultInstance();
    }
    Policies.Placed placed = governing.get();
    Holdings.Total held =
        await(monitor.ask(core -> core.blocks().holdings().ofPolicy(placed.id())));
    return GetPolicyResponse.newBuilder()
        .setGoverning(placed.holding(held.blocks(), held.bytes()))
        .build();
  }

  private static Outcome unset(Transaction tx, EbbPath path, String who) throws EbbException {
    boolean had = Policies.unset(tx, path);
    String above =
        Policies.governing(tx, path)
            .map(placed -> "; that of " + placed.path() + " applies")
            .orElse("");
    String sentence =
        "%s %s policy of its own%s.".formatted(path, had ? "no longer has a" : "has no", above);
    Event.Kind kind = had ? Event.Kind.POLICY_UNSET : Event.Kind.REFUSED;
    EventLog.append(tx, who, kind, path.toString(), sentence);
    Outcome.Builder outcome = Outcome.newBuilder();
    return (had ? outcome.addChanges(sentence) : outcome.addWarnings(sentence)).build();
  }

  private List<PoolStatus> checkedPools(Policy policy) throws EbbException {
    if (policy.getSharesCount() < 1 || policy.getSharesCount() > MAX_POOLS) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "A policy names from 1 to %d pools, not %d.",
          MAX_POOLS,
          policy.getSharesCount());
    }
    PoolCensus census = PoolCensus.take(store, monitor);
    List<PoolStatus> pools = new ArrayList<>();
    for (Policy.Share share : policy.getSharesList()) {
      PoolStatus pool = census.require(share.getPool());
      if (pools.contains(pool)) {
        throw new EbbException(
            INVALID_ARGUMENT, "The policy names pool %s twice; name it once.", pool.getName());
      }
      PoolAdmin.checkWeight(pool.getName(), share.getWeight());
      pools.add(pool);
    }
    if (policy.getSharesList().stream().allMatch(share -> share.getWeight() == 0)) {
      throw new EbbException(
          INVALID_ARGUMENT, "Every weight of the policy is 0; give at least one pool more.");
    }
    return pools;
  }

  private List<String> warnings(EbbPath path, Policy policy, List<PoolStatus> pools) {
    List<String> warnings = new ArrayList<>();
    int inService = 0;
    for (PoolStatus pool : pools) {
      if (pool.getPending()) {
        warnings.add(PoolAdmin.stillPending(pool.getName()));
      } else {
        inService += pool.getNodesInService();
      }
    }
    if (policy.getStrict() && inService < replication) {
      String consequence =
          inService < leastForAWrite
              ? "a write needs %s, so writes below %s are refused".formatted(leastForAWrite, path)
              : "%s is %s, so files below %s get too few copies"
                  .formatted(Settings.REPLICATION.key(), replication, path);
      warnings.add(
          "The policy's pools have %s in service and %s; add datanodes, or leave out --strict."
              .formatted(count(inService, "datanode"), consequence));
    }
    return warnings;
  }

  private static String describe(Policy policy) {
    return (policy.getStrict() ? "strict policy " : "weighted policy ") + Policies.poolsOf(policy);
  }
}
