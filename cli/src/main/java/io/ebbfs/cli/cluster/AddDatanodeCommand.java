package io.ebbfs.cli.cluster;

import static io.ebbfs.common.config.Settings.POOL;
import static io.ebbfs.common.config.Settings.POOL_PENDING;
import static io.ebbfs.common.config.Settings.RACK;

import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Multiset;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.common.config.Config;
import java.io.Closeable;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "add-datanode",
    description = "Adds a blank datanode. -D settings are saved for that node alone.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb cluster add-datanode",
      "  ebb cluster add-datanode --rack /r3 -D ebb.datanode.capacity=1g",
      "  ebb cluster add-datanode --pool new --pending"
    })
final class AddDatanodeCommand implements Action {
  @ParentCommand private ClusterCommand parent = new ClusterCommand();

  @Option(
      names = "--rack",
      paramLabel = "RACK",
      description = "Its rack (default: the one with the fewest datanodes).")
  private String rack = "";

  @Option(names = "--pool", paramLabel = "POOL", description = "Its pool (default: default).")
  private @Nullable String pool;

  @Option(
      names = "--pending",
      description = "If the pool is new, it gets no replicas until 'ebb pool activate'.")
  private boolean pending;

  @Override
  public ExitCode run(Context context) throws IOException, InterruptedException {
    if (pending && pool == null) {
      throw new UsageException("--pending needs --pool, to name the pool that is to wait");
    }
    ClusterDir cluster = parent.dir(context).existing();
    Map<String, String> overrides =
        new LinkedHashMap<>(ClusterSettings.checkedOverrides(context, cluster));
    if (pool != null) {
      overrides.putAll(ClusterSettings.ofPool(cluster, pool));
    }
    if (pending) {
      overrides.put(POOL_PENDING.key(), "true");
    }
    Optional<String> given = Config.of(cluster.conf(), Map.of(RACK.key(), rack)).get(RACK);
    try (Closeable lock = cluster.lock(context.console());
        Ports ports = new Ports(ClusterSettings.portsOf(cluster));
        Startup startup = new Startup(context, cluster, Map.of())) {
      List<Member> others = cluster.datanodes();
      Member added = cluster.datanode(others.stream().mapToInt(Member::number).max().orElse(0) + 1);
      String itsRack = given.isPresent() ? given.get() : smallestRack(others);
      ClusterSettings.writeDatanode(added, itsRack, ports, overrides);
      startup.launch(List.of(added));
      startup.awaitReady();
      StatusCommand.printOutcome(
          context,
          cluster,
          "Added %s at %s, in rack %s and pool %s."
              .formatted(added.name(), added.address(), itsRack, added.config().get(POOL)));
    }
    return ExitCode.DONE;
  }

  private static String smallestRack(List<Member> datanodes) throws IOException {
    Multiset<String> racks = LinkedHashMultiset.create();
    for (Member datanode : datanodes) {
      datanode.config().get(RACK).ifPresent(racks::add);
    }
    return racks.elementSet().stream().min(Comparator.comparingInt(racks::count)).orElse("/r1");
  }
}
