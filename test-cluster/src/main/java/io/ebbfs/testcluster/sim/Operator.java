package io.ebbfs.testcluster.sim;

import io.ebbfs.namenode.admission.RefreshPlan;
import io.ebbfs.namenode.decommission.DrainArithmetic.Shortfall;
import io.ebbfs.namenode.decommission.ReplicationSettings;
import io.ebbfs.namenode.hosts.HostsLists;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.proto.RefreshNodesRequest;
import io.ebbfs.proto.rows.HostsRow;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Keeps an exclude file, and submits it as -refreshNodes does. */
final class Operator {
  private final World world;
  private final Set<String> excluded = new TreeSet<>();
  private HostsLists inForce = HostsLists.EMPTY;

  Operator(World world) {
    this.world = world;
  }

  Set<String> excluded() {
    return excluded;
  }

  /** There is no outcome if the namenode stops first. */
  void refresh(boolean force, Consumer<Optional<Shortfall>> outcome) {
    world.events.log("operator", force ? "forces" : "submits", excluded);
    HostsRow.Builder file = HostsRow.newBuilder().addFiles("dfs.exclude");
    excluded.forEach(name -> file.addExcludedBuilder().setHost(name));
    HostsLists lists = HostsLists.fromRow(file.build());
    RefreshNodesRequest request = RefreshNodesRequest.newBuilder().setForce(force).build();
    ReplicationSettings replication = ReplicationSettings.from(world.namenode.config());
    NamenodeRun namenode = world.namenode.run();
    namenode.tell(
        core -> {
          Census census = core.inspector().census();
          namenode.submit(
              tx ->
                  RefreshPlan.decide(tx, inForce, lists, census, replication, request, "operator"),
              plan -> {
                boolean granted = plan.isGranted(request);
                inForce = granted ? lists : inForce;
                outcome.accept(granted ? Optional.empty() : plan.shortfall());
              });
        });
  }
}
