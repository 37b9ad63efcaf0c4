package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MILLISECOND;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.admission.RefreshPlan;
import io.ebbfs.namenode.commands.DrainControl;
import io.ebbfs.namenode.commands.DrainLimits;
import io.ebbfs.namenode.commands.DrainStart;
import io.ebbfs.namenode.commands.MaintenanceStart;
import io.ebbfs.namenode.commands.NodeRemoval;
import io.ebbfs.namenode.decommission.DrainArithmetic.Shortfall;
import io.ebbfs.namenode.decommission.ReplicationSettings;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.hosts.HostsLists;
import io.ebbfs.namenode.namespace.Policies;
import io.ebbfs.namenode.pools.BalancerSwitch;
import io.ebbfs.namenode.pools.PoolAdmin;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.namenode.replication.Finding;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.ChangePoolRequest;
import io.ebbfs.proto.ControlDrainRequest;
import io.ebbfs.proto.ControlDrainRequest.Action;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.JudgeRequest.Question;
import io.ebbfs.proto.LimitRequest;
import io.ebbfs.proto.MaintenanceRequest;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.Policy;
import io.ebbfs.proto.RefreshNodesRequest;
import io.ebbfs.proto.StartDrainRequest;
import io.ebbfs.proto.Verdict.Answer;
import io.ebbfs.proto.rows.HostsRow;
import io.ebbfs.testcluster.sim.NamenodeRun.Visit;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives admin commands, and keeps the hosts files. The namenode's own functions decide them. */
final class Operator {
  private static final String WHO = "operator";
  private static final long PAUSE = 250 * MILLISECOND;

  private interface Decision<T> {
    T make(Transaction tx, Census census) throws EbbException;
  }

  private final World world;
  private final Set<String> excluded = new TreeSet<>();
  private final Map<String, Long> windowEnds = new TreeMap<>();

  Operator(World world) {
    this.world = world;
  }

  // Hosts files

  Set<String> excluded() {
    return excluded;
  }

  void listForMaintenance(String name, Duration window) {
    windowEnds.put(name, world.events.now() / MILLISECOND + window.toMillis());
  }

  /** As by -refreshNodes. The answer is why it was refused, if it was. */
  @CanIgnoreReturnValue
  Reply<Optional<Shortfall>> refresh(boolean force) {
    HostsRow.Builder file = HostsRow.newBuilder().addFiles("hosts");
    excluded.forEach(name -> file.addExcludedBuilder().setHost(name));
    windowEnds.forEach(
        (name, end) -> file.addInMaintenanceBuilder().setHost(name).setEndsMillis(end));
    HostsLists lists = HostsLists.fromRow(file.build());
    RefreshNodesRequest request = RefreshNodesRequest.newBuilder().setForce(force).build();
    world.events.log(WHO, force ? "forces" : "submits", excluded, windowEnds);
    return decide(
        (tx, census) -> {
          RefreshPlan plan =
              RefreshPlan.decide(tx, inForce(tx), lists, census, replication(), request, WHO);
          return plan.isGranted(request) ? Optional.empty() : plan.shortfall();
        });
  }

  // Drains and maintenance

  /** The answer is why it was refused, if it could not have finished. */
  @CanIgnoreReturnValue
  Reply<Optional<Shortfall>> start(StartDrainRequest.Builder drain) {
    StartDrainRequest request = logged("starts a drain:", drain.build());
    return decide(
        (tx, census) -> DrainStart.decide(tx, census, replication(), request, WHO).shortfall());
  }

  @CanIgnoreReturnValue
  Reply<Outcome> control(Action action, String... targets) {
    ControlDrainRequest request =
        ControlDrainRequest.newBuilder().setAction(action).addAllTargets(List.of(targets)).build();
    world.events.log(WHO, "asks to", action, List.of(targets));
    return decide((tx, census) -> DrainControl.decide(tx, census, inForce(tx), request, WHO));
  }

  /** With no targets, for the cluster. */
  @CanIgnoreReturnValue
  Reply<Outcome> limit(long bytesPerSecond, String... targets) {
    LimitRequest request =
        logged(
            "limits:",
            LimitRequest.newBuilder()
                .setLimit(bytesPerSecond)
                .addAllTargets(List.of(targets))
                .build());
    return decide((tx, census) -> DrainLimits.decide(tx, request, WHO));
  }

  @CanIgnoreReturnValue
  Reply<Outcome> maintain(Duration window, String... targets) {
    MaintenanceRequest request =
        logged(
            "asks for maintenance:",
            MaintenanceRequest.newBuilder()
                .setDurationMillis(window.toMillis())
                .addAllTargets(List.of(targets))
                .build());
    return decide((tx, census) -> MaintenanceStart.decide(tx, census, replication(), request, WHO));
  }

  // Verdicts, each checked as it is given

  @CanIgnoreReturnValue
  Reply<Finding> okToStop(List<SimNode> nodes) {
    return call(
        (visit, reply) -> {
          long askedAt = world.events.now();
          inquire(
              visit,
              Question.OK_TO_STOP,
              nodes,
              finding -> {
                if (visit.answers()) {
                  if (finding.answer() == Answer.YES) {
                    world.departures.okToStop(nodes, askedAt);
                  }
                  world.events.after(0, () -> reply.answer(finding));
                }
              });
        });
  }

  @CanIgnoreReturnValue
  Reply<Finding> safeToRemove(List<SimNode> nodes) {
    return call(
        (visit, reply) ->
            judgeRemoval(
                visit,
                nodes,
                (finding, evidence) -> {
                  if (visit.answers()) {
                    world.events.after(0, () -> reply.answer(finding));
                  }
                }));
  }

  /** The answer is empty if an edit overtook the verdict. */
  @CanIgnoreReturnValue
  Reply<Optional<Outcome>> remove(List<SimNode> nodes, boolean force) {
    return call(
        (visit, reply) -> {
          NamenodeRun namenode = visit.namenode;
          namenode.tell(MonitorCore::holdTrims);
          Runnable release = () -> namenode.tell(MonitorCore::releaseTrims);
          judgeRemoval(
              visit,
              nodes,
              (finding, evidence) -> {
                var removal = removal(namenode, nodes, finding, evidence, force);
                namenode.process.after(
                    world.events.about(world.setup.commitNanos()),
                    () -> decide(visit, removal, reply, release));
              });
        });
  }

  private Decision<Optional<Outcome>> removal(
      NamenodeRun namenode,
      List<SimNode> nodes,
      Finding finding,
      List<Evidence> evidence,
      boolean force) {
    return (tx, census) -> {
      List<Evidence> claimed =
          evidence.stream()
              .filter(each -> !force && namenode.leads())
              .filter(
                  each ->
                      tx.require(Schema.NODES, idOf(each.node())).getAdminState()
                          != AdminState.REMOVED)
              .toList();
      Optional<Outcome> outcome =
          NodeRemoval.decide(tx, census, idsOf(nodes), finding, List.of(), force, WHO);
      outcome.ifPresent(removed -> claimed.forEach(world.departures::committing));
      world.events.require(
          outcome.isEmpty() || force || finding.answer() == Answer.YES,
          Check.NO_FALSE_VERDICT,
          "%s are removed without a yes",
          nodes);
      return outcome;
    };
  }

  private void judgeRemoval(
      Visit visit, List<SimNode> nodes, BiConsumer<Finding, List<Evidence>> then) {
    long askedAt = world.events.now();
    inquire(
        visit,
        Question.SAFE_TO_REMOVE,
        nodes,
        finding ->
            then.accept(
                finding,
                finding.answer() == Answer.YES && visit.namenode.leads()
                    ? world.departures.safeToRemove(nodes, askedAt)
                    : List.of()));
  }

  /** The nodes must have registered. */
  private void inquire(
      Visit visit, Question question, List<SimNode> nodes, Consumer<Finding> then) {
    world.events.log(WHO, "asks", question, nodes);
    Consumer<Finding> logged = finding -> world.events.log(WHO, "is told of", nodes, finding);
    visit.namenode.tell(core -> core.inquire(question, idsOf(nodes), logged.andThen(then)));
  }

  // Pools, policies and the balancer

  @CanIgnoreReturnValue
  Reply<Outcome> activate(String pool) {
    return change(ChangePoolRequest.newBuilder().setName(pool).setActivate(true).build());
  }

  @CanIgnoreReturnValue
  Reply<Outcome> weigh(String pool, int weight) {
    return change(ChangePoolRequest.newBuilder().setName(pool).setWeight(weight).build());
  }

  private Reply<Outcome> change(ChangePoolRequest request) {
    world.events.log(WHO, "changes a pool:", request);
    return decide((tx, census) -> PoolAdmin.change(tx, request, WHO));
  }

  @CanIgnoreReturnValue
  Reply<Policy> setPolicy(String directory, boolean strict, Map<String, Integer> weights) {
    Policy.Builder shares = Policy.newBuilder().setStrict(strict);
    new TreeMap<>(weights)
        .forEach((pool, weight) -> shares.addSharesBuilder().setPool(pool).setWeight(weight));
    Policy policy = logged("sets the policy of " + directory, shares.build());
    return decide(
        (tx, census) -> {
          Policies.set(tx, EbbPath.of(directory), policy);
          return policy;
        });
  }

  @CanIgnoreReturnValue
  Reply<Boolean> unsetPolicy(String directory) {
    world.events.log(WHO, "unsets the policy of", directory);
    return decide((tx, census) -> Policies.unset(tx, EbbPath.of(directory)));
  }

  /** The threshold is in percentage points, and 0 stops it. */
  @CanIgnoreReturnValue
  Reply<Boolean> balance(double threshold) {
    world.events.log(WHO, "sets the balancer to", threshold);
    return decide(
        (tx, census) ->
            threshold == 0
                ? BalancerSwitch.stop(tx, WHO)
                : BalancerSwitch.start(tx, threshold, WHO));
  }

  private <T> Reply<T> decide(Decision<T> decision) {
    return call((visit, reply) -> decide(visit, decision, reply, () -> {}));
  }

  private <T> void decide(Visit visit, Decision<T> decision, Reply<T> reply, Runnable atEnd) {
    visit.namenode.tell(
        core -> {
          Census census = core.inspector().census();
          visit.namenode.submit(
              tx -> decision.make(tx, census),
              answer -> {
                atEnd.run();
                if (visit.answers()) {
                  reply.answer(answer);
                }
              },
              refusal -> {
                atEnd.run();
                if (refusal.code() != ErrorCode.STANDBY && visit.answers()) {
                  refused(reply, refusal);
                }
              });
        });
  }

  private <T> Reply<T> call(BiConsumer<Visit, Reply<T>> command) {
    Reply<T> reply = new Reply<>();
    pursue(command, reply, null);
    return reply;
  }

  /** In a pair, a command is given again whenever its namenode can no longer answer it. */
  private <T> void pursue(
      BiConsumer<Visit, Reply<T>> command, Reply<T> reply, @Nullable Visit latest) {
    if (reply.hasCome()) {
      return;
    }
    Optional<Visit> visit = Optional.ofNullable(latest).filter(Visit::mayAnswer);
    if (visit.isEmpty()) {
      visit = world.namenodes.leader().visit().filter(Visit::mayAnswer);
      visit.ifPresent(begun -> command.accept(begun, reply));
    }
    Visit underWay = visit.orElse(null);
    if (world.namenodes.arePair()) {
      world.events.after(PAUSE, () -> pursue(command, reply, underWay));
    }
  }

  private void refused(Reply<?> reply, EbbException refusal) {
    world.events.log(WHO, "is refused:", refusal.toFailure());
    if (refusal.code() == ErrorCode.INTERNAL || refusal.code() == ErrorCode.INVALID_ARGUMENT) {
      world.events.crashed(refusal);
    }
    reply.refuse(refusal);
  }

  private <T> T logged(String what, T request) {
    world.events.log(WHO, what, request);
    return request;
  }

  private HostsLists inForce(Transaction tx) {
    return world.namenodes.leader().hosts.in(tx);
  }

  private ReplicationSettings replication() {
    return ReplicationSettings.from(world.namenodes.config());
  }

  private static NodeId idOf(SimNode node) {
    return new NodeId(node.id);
  }

  private static List<NodeId> idsOf(List<SimNode> nodes) {
    return nodes.stream().map(Operator::idOf).toList();
  }
}
