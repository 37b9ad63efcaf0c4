package io.ebbfs.namenode.forecast;

import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static java.util.stream.Collectors.toSet;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.config.Config;
import io.ebbfs.namenode.admission.Refresh;
import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.decommission.DrainArithmetic.Shortfall;
import io.ebbfs.namenode.decommission.DrainGrant;
import io.ebbfs.namenode.decommission.FileNames;
import io.ebbfs.namenode.decommission.PastDrains;
import io.ebbfs.namenode.decommission.RelaxCommand;
import io.ebbfs.namenode.decommission.Remainder;
import io.ebbfs.namenode.decommission.Remedies;
import io.ebbfs.namenode.decommission.ReplicationSettings;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.monitor.Consultation;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.namespace.BlockLayer;
import io.ebbfs.namenode.namespace.BlockOwners;
import io.ebbfs.namenode.namespace.Policies;
import io.ebbfs.namenode.nodes.Pool;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.namenode.replication.DrainProgress.Obstacle;
import io.ebbfs.namenode.replication.Prospect;
import io.ebbfs.namenode.replication.Rehearsal;
import io.ebbfs.proto.AffectedPolicy;
import io.ebbfs.proto.Forecast;
import io.ebbfs.proto.RefreshNodesRequest;
import io.ebbfs.proto.RefreshNodesResponse;
import io.ebbfs.proto.SafeModeStatus;
import io.ebbfs.proto.StartDrainRequest;
import io.ebbfs.proto.rows.NodeRow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Has a drain rehearsed on the caller's thread, and puts the result in operators' terms. */
public final class Forecaster {
  /** A rehearsal, and the cluster at the moment that it was copied. */
  private record Scene(Rehearsal rehearsal, Census census, SafeModeStatus safeMode) {}

  private final RowStore store;
  private final MonitorInbox inbox;
  private final BlockLayer blocks;
  private final Supplier<Config> settings;

  public Forecaster(
      RowStore store, MonitorInbox inbox, BlockLayer blocks, Supplier<Config> settings) {
    this.store = store;
    this.inbox = inbox;
    this.blocks = blocks;
    this.settings = settings;
  }

  public Forecast plan(StartDrainRequest request, BooleanSupplier callerHasGone)
      throws EbbException {
    Proposal proposal = store.read(view -> Proposal.of(request, NodeRows.all(view)));
    blocks.checkStarted();
    return forecast(proposal, new Consultation(inbox, callerHasGone));
  }

  /** The answer to a refresh, with a forecast if it is a dry run that would start drains. */
  public RefreshNodesResponse answer(
      RefreshNodesRequest request, Refresh refresh, BooleanSupplier callerHasGone)
      throws EbbException {
    if (!request.getDryRun() || refresh.starting().isEmpty()) {
      return refresh.response();
    }
    Consultation monitor = new Consultation(inbox, callerHasGone);
    RefreshNodesResponse.Builder response = refresh.response().toBuilder();
    if (monitor.ask(core -> core.safeMode().isStarting())) {
      return response
          .addWarnings("There is no forecast until the datanodes have reported; ask again shortly.")
          .build();
    }
    Forecast forecast = forecast(Proposal.of(refresh, request.getForce()), monitor);
    List<String> unsaid =
        forecast.getWarningsList().stream()
            .filter(warning -> !response.getWarningsList().contains(warning))
            .toList();
    return response
        .setForecast(forecast.toBuilder().clearWarnings().addAllWarnings(unsaid))
        .build();
  }

  private Forecast forecast(Proposal proposal, Consultation monitor) throws EbbException {
    Map<NodeId, NodeRow> rows = proposal.rowsAfterwards();
    Set<NodeId> targets = proposal.targetIds();
    Scene scene =
        monitor.ask(
            core ->
                new Scene(
                    core.rehearse(rows, targets),
                    core.inspector().census(),
                    core.safeMode().status()));
    Rehearsal rehearsal = scene.rehearsal();
    while (!rehearsal.isDone()) {
      rehearsal.play(monitor.ask(core -> rehearsal.takeSlice()));
    }
    return store.read(view -> describe(view, proposal, scene, rehearsal.prospect()));
  }

  private Forecast describe(View view, Proposal proposal, Scene scene, Prospect prospect)
      throws EbbException {
    Census census = scene.census();
    ReplicationSettings replication = ReplicationSettings.from(settings.get());
    Remainder remainder =
        new Remainder(view, census, replication, proposal.rows(), proposal.targets());
    Optional<Shortfall> shortfall =
        new DrainGrant(view, census, replication, proposal.rows(), proposal.starting()).shortfall();
    Forecast.Builder forecast =
        Forecast.newBuilder()
            .addAllNodes(proposal.targets().stream().map(NodeRows::nameOf).toList())
            .addAllNodeIds(proposal.targets().stream().map(row -> idOf(row).value()).toList())
            .setBlocksToMove(prospect.copies().blocks())
            .setBytesToMove(prospect.copies().bytes())
            .addAllRacksLost(prospect.racksLost())
            .addAllPolicies(policies(view, proposal, remainder, census))
            .setCanFinish(shortfall.isEmpty() && prospect.obstacles().isEmpty())
            .addAllWarnings(Caveats.of(proposal, prospect, census, scene.safeMode()))
            .addAllWarnings(remainder.writeWarnings());
    proposal.rows().stream()
        .map(row -> prospect.remaining().get(idOf(row)))
        .filter(Objects::nonNull)
        .forEach(forecast::addRemaining);
    Remedies remedies = new Remedies(view, settings.get());
    FileNames files = block -> BlockOwners.pathOf(view, block);
    for (Obstacle obstacle : prospect.obstacles()) {
      forecast.addBlocked(remedies.blockedBy(obstacle, files));
    }
    shortfall.ifPresent(lack -> addShortfall(forecast, lack, proposal.force()));
    if (forecast.getCanFinish()) {
      long clusterLimit = view.get(Counter.MOVE_LIMIT);
      Estimate estimate =
          Estimate.of(prospect, proposal.limit(), clusterLimit, PastDrains.of(view, List.of()));
      forecast.setEstimatedSeconds(Math.round(estimate.seconds()));
      forecast.setEstimateBasis(estimate.basis());
    }
    return forecast.build();
  }

  private static void addShortfall(Forecast.Builder forecast, Shortfall lack, boolean forced) {
    if (forced) {
      forecast.addWarnings(lack.warning());
    } else {
      forecast.setRefusal(
          "It would be refused, as %s. %s, or use --force to start it and let it wait."
              .formatted(lack.arithmetic(), lack.remedy()));
    }
  }

  private static List<AffectedPolicy> policies(
      View view, Proposal proposal, Remainder remainder, Census census) {
    Set<String> pools =
        proposal.targets().stream().map(row -> Pool.nameOf(row.getAddress())).collect(toSet());
    Map<Integer, Total> held = new HashMap<>();
    census.blocks().forEach((terms, total) -> held.merge(terms.policy(), total, Total::plus));
    return Policies.all(view).stream()
        .filter(
            placed ->
                placed.policy().getSharesList().stream()
                    .anyMatch(share -> pools.contains(share.getPool())))
        .map(placed -> affected(placed, held.getOrDefault(placed.id(), Total.NONE), remainder))
        .toList();
  }

  private static AffectedPolicy affected(Policies.Placed placed, Total held, Remainder remainder) {
    return AffectedPolicy.newBuilder()
        .setPolicy(placed.holding(held.blocks(), held.bytes()))
        .setRefusesWrites(remainder.refusesWrites(placed.id()))
        .setRelaxCommand(placed.policy().getStrict() ? RelaxCommand.of(placed) : "")
        .build();
  }
}
