package io.ebbfs.namenode.replication;

import static io.ebbfs.proto.Command.Action.DNA_REGISTER;
import static io.ebbfs.proto.Command.Action.DNA_SHUTDOWN;

import io.ebbfs.common.NodeId;
import io.ebbfs.common.text.Units;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.namenode.nodes.PoolPolicy;
import io.ebbfs.namenode.nodes.Topology;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.Registration;
import io.ebbfs.proto.rows.NodeRow;
import io.ebbfs.proto.rows.PolicyRow;
import io.ebbfs.proto.rows.PoolRow;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows each node's liveness and admin state, which are separate facts, and has the blocks that a
 * change touches judged again. A change itself costs O(nodes); the blocks follow in slices.
 */
final class Membership {
  private final Set<Datanode> changed = new LinkedHashSet<>();
  private final Map<Datanode, Long> heardAt = new HashMap<>();
  private final Map<Datanode, Long> reportedAt = new HashMap<>();
  private final Ledger ledger;
  private final NodeTable nodes;
  private final Timing timing;
  private final Assessor assessor;
  private final CopyScheduler scheduler;
  private final FullReports fullReports;
  private final Outbox outbox;

  /** When each node that has not been heard from began to be waited for. */
  private final Map<Datanode, Long> knownAt = new HashMap<>();

  /** Nodes that were away when their maintenance ended. They have had their time. */
  private final Set<Datanode> overdue = new HashSet<>();

  private boolean placementChanged;
  private boolean limitsChanged;

  Membership(
      Ledger ledger,
      Timing timing,
      Assessor assessor,
      CopyScheduler scheduler,
      FullReports fullReports,
      Outbox outbox) {
    this.ledger = ledger;
    this.nodes = ledger.nodes();
    this.timing = timing;
    this.assessor = assessor;
    this.scheduler = scheduler;
    this.fullReports = fullReports;
    this.outbox = outbox;
  }

  void rowChanged(NodeId id, NodeRow row) {
    Datanode node = nodes.find(id);
    if (node == null) {
      node = nodes.add(id, row);
      knownAt.put(node, ledger.time().now());
    }
    Session session = ledger.sessions().of(node);
    if (session != null && !node.isAt(row.getAddress())) {
      // Readers must be sent to the very process whose reports are believed.
      askToRegister(session, "Another process has registered with this node's id.");
    }
    boolean tookReplicas = node.takesReplicas();
    boolean wasStaying = node.isStaying();
    boolean wasInMaintenance = node.isInMaintenance();
    if (node.isLeaving() && !node.row().getDrain().equals(row.getDrain())) {
      limitsChanged = true;
    }
    node.setRow(row);
    changed.add(node);
    if (node.isBarred()) {
      dismiss(node, whyBarred(row));
    }
    if (tookReplicas != node.takesReplicas()) {
      ledger.sessions().wake(node);
    }
    if (tookReplicas && !node.takesReplicas()) {
      scheduler.stopFilling(node);
    }
    if ((!wasStaying && node.isStaying()) || (wasInMaintenance && node.isLeaving())) {
      // It may have been wiped on the strength of its drain, or had its disks changed.
      fullReports.demand(node);
    }
    if (node.isInMaintenance()) {
      overdue.remove(node);
    } else if (wasInMaintenance && !node.isLive()) {
      overdue.add(node);
    }
  }

  private static String whyBarred(NodeRow row) {
    if (row.getAdminState() == AdminState.REMOVED) {
      return "This node has been removed from the cluster; it can be wiped.";
    }
    return row.getShutOut()
        ? "The include list (dfs.hosts) no longer admits this node."
        : "A new datanode has taken this node's name or address.";
  }

  void poolChanged(String name, @Nullable PoolRow row) {
    nodes.setPool(name, row);
    placementChanged = true;
  }

  void policyChanged(int id, @Nullable PolicyRow row) {
    nodes.setPolicy(id, row == null ? null : PoolPolicy.of(row.getPolicy()));
    placementChanged = true;
  }

  private void dismiss(Datanode node, String why) {
    Session session = ledger.sessions().of(node);
    if (session != null) {
      ledger.sessions().close(session, DNA_SHUTDOWN, failure(ErrorCode.REFUSED, why));
    }
    disconnected(node, Liveness.DEAD);
  }

  /** Null if the node is refused. */
  @Nullable Session connect(Datanode node, Registration registration, Link link) {
    String runId = registration.getRunId();
    Session older = ledger.sessions().of(node);
    if (node.isBarred() || !node.isAt(registration.getAddress())) {
      link.close(failure(ErrorCode.NOT_READY, "This node's registration was overtaken."));
      return null;
    }
    if (node.isLive() && !node.runId().equals(runId)) {
      link.close(failure(ErrorCode.NOT_READY, "Another process is live with this node's id."));
      return null;
    }
    if (older != null) {
      askToRegister(older, "A newer session has begun.");
    }
    node.setRegistration(registration);
    outbox.notice(node + " has connected.");
    return ledger.sessions().open(node, link);
  }

  void askToRegister(Session session, String why) {
    ledger.sessions().close(session, DNA_REGISTER, failure(ErrorCode.NOT_READY, why));
    disconnected(session.node(), Liveness.STALE);
  }

  void connectionBroke(Session session) {
    ledger.sessions().drop(session);
    outbox.notice(session.node() + " is stale: its connection broke.");
    disconnected(session.node(), Liveness.STALE);
  }

  private void disconnected(Datanode node, Liveness liveness) {
    node.setReported(false);
    ledger.invalidations().forget(node);
    fellSilent(node, liveness);
  }

  private void fellSilent(Datanode node, Liveness liveness) {
    if (ledger.safeMode().isStandby() && !node.isInMaintenance()) {
      node.forgetBlockList(); // The active may go on giving it replicas.
    }
    node.setLiveness(liveness);
    changed.add(node);
    fullReports.cancel(node);
    ledger.verifications().forget(node);
    scheduler.lostTouch(node);
  }

  void heard(Datanode node) {
    heardAt.put(node, ledger.time().now());
    overdue.remove(node);
    if (!node.isLive()) {
      node.setLiveness(Liveness.LIVE);
      journalLiveness(node);
      changed.add(node);
      if (!node.isReported()) {
        fullReports.demand(node);
      }
    }
  }

  /** The block map cannot be trusted about this node until it has reported in full. */
  void distrust(Datanode node) {
    fullReports.demand(node);
    changed.add(node);
  }

  void reported(Datanode node) {
    node.setReported(true);
    reportedAt.put(node, ledger.time().now());
    changed.add(node);
  }

  @Nullable Long heardAt(Datanode node) {
    return heardAt.get(node);
  }

  @Nullable Long reportedAt(Datanode node) {
    return reportedAt.get(node);
  }

  void tick() {
    MonitorTime time = ledger.time();
    for (Datanode node : nodes.all()) {
      long silentSince = heardAt.getOrDefault(node, knownAt.getOrDefault(node, 0L));
      if (!node.isDead() && time.hasPassed(timing.deadAfter(), silentSince)) {
        declareDead(node, "silent for " + Units.time(timing.deadAfter()));
      } else if (!node.isDead() && overdue.contains(node) && !ledger.safeMode().isStarting()) {
        declareDead(node, "still away at the end of its maintenance");
      } else if (node.isLive() && time.hasPassed(timing.staleAfter(), silentSince)) {
        fellSilent(node, Liveness.STALE);
        outbox.notice(node + " is stale: silent for " + Units.time(timing.staleAfter()) + ".");
      }
      journalLiveness(node);
    }
  }

  private void declareDead(Datanode node, String why) {
    Session session = ledger.sessions().of(node);
    if (session != null) {
      askToRegister(session, "This node was silent for so long that it was declared dead.");
    }
    disconnected(node, Liveness.DEAD);
    outbox.notice(node + " is dead: " + why + ".");
  }

  void journalLiveness(Datanode node) {
    boolean differs = node.row().getDead() ? node.isLive() : node.isDead();
    if (differs && !ledger.safeMode().isStandby()) {
      outbox.markDead(node.id(), node.isDead());
    }
  }

  /** Draws the consequences of the changes so far. Nothing may be decided before it has. */
  void propagate(long lastBlockId) {
    if (changed.isEmpty() && !placementChanged) {
      return;
    }
    Topology before = nodes.topology();
    nodes.recount();
    boolean touchesEveryBlock = asksOtherwise(before, nodes.topology());
    for (Datanode node : changed) {
      touchesEveryBlock |= ledger.drains().follow(node, lastBlockId);
      touchesEveryBlock |= limitsChanged && ledger.drains().isBlind(node);
      assessor.sweep(node);
    }
    if (limitsChanged) {
      scheduler.limitsChanged();
    }
    changed.clear();
    placementChanged = false;
    limitsChanged = false;
    if (touchesEveryBlock) {
      assessor.sweep(ledger.blocks().slots());
    }
    scheduler.targetsChanged();
  }

  private boolean asksOtherwise(Topology before, Topology after) {
    return !before.equals(after)
        && ledger.blocks().holdings().byTerms().keySet().stream()
            .anyMatch(
                terms ->
                    !terms.required(before).equals(terms.required(after))
                        || !Objects.equals(
                            before.policy(terms.policy()), after.policy(terms.policy())));
  }

  private static Failure failure(ErrorCode code, String message) {
    return Failure.newBuilder().setCode(code).setMessage(message).build();
  }
}
