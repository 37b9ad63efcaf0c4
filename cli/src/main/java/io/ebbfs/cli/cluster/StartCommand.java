package io.ebbfs.cli.cluster;

import static io.ebbfs.proto.ErrorCode.REFUSED;
import static java.util.Objects.requireNonNullElse;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.PoolNumbers;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.common.EbbException;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "start",
    description = {
      "Starts a cluster, or resumes the one in the directory, and returns when it is ready.",
      "-D settings are saved in its conf/ebb.properties."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb cluster start",
      "  ebb cluster start --dir /tmp/lab --datanodes 6 --racks 2 -D dfs.blocksize=16m",
      "  ebb cluster start --pools old=3,new=3",
      "  ebb cluster stop && ebb cluster start --ha"
    })
final class StartCommand implements Action {
  private static final int USUAL_DATANODES = 5;
  private static final int MOST_DATANODES = 100;

  @ParentCommand private ClusterCommand parent = new ClusterCommand();

  @Option(names = "--datanodes", paramLabel = "N", description = "How many (default: 5).")
  private @Nullable Integer datanodes;

  @Option(
      names = "--pools",
      paramLabel = "POOL=N,...",
      description = "In place of --datanodes: how many in each pool, from dn1 on.")
  private @Nullable String pools;

  @Option(
      names = "--racks",
      paramLabel = "N",
      description = "Deals the datanodes to this many racks: /r1, /r2, ... (default: 1).")
  private @Nullable Integer racks;

  @Option(
      names = "--ha",
      description =
          "Runs a pair of namenodes, with their ZKFCs, three journal nodes and a ZooKeeper. A"
              + " stopped cluster with one namenode becomes a pair, and keeps its data.")
  private boolean ha;

  @Override
  public ExitCode run(Context context) throws IOException, InterruptedException {
    ClusterDir cluster = parent.dir(context);
    FirstStart firstStart =
        new FirstStart(
            context,
            cluster,
            ownSettings(cluster),
            inRange("--racks", requireNonNullElse(racks, 1)),
            ha);
    Map<String, String> overrides = ClusterSettings.checkedOverrides(context, cluster);
    try (Closeable lock = cluster.lock(context.console())) {
      if (cluster.exists()) {
        resume(context, cluster, overrides);
      } else {
        firstStart.run(overrides);
      }
    }
    StatusCommand.print(context, cluster);
    if (!context.json()) {
      printNextStep(context, cluster);
    }
    return ExitCode.DONE;
  }

  private List<Map<String, String>> ownSettings(ClusterDir cluster) {
    if (pools == null) {
      int count = inRange("--datanodes", requireNonNullElse(datanodes, USUAL_DATANODES));
      return Collections.nCopies(count, Map.of());
    }
    if (datanodes != null) {
      throw new UsageException(
          "--pools says how many datanodes there are, so leave out --datanodes");
    }
    List<Map<String, String>> settings = new ArrayList<>();
    PoolNumbers.counts(pools)
        .forEach(
            (pool, count) ->
                settings.addAll(
                    Collections.nCopies(
                        inRange("The datanodes of a pool", count),
                        ClusterSettings.ofPool(cluster, pool))));
    inRange("The datanodes of all pools", settings.size());
    return settings;
  }

  private static int inRange(String option, int count) {
    if (count < 1 || count > MOST_DATANODES) {
      throw new UsageException("%s must be from 1 to %d, not %d", option, MOST_DATANODES, count);
    }
    return count;
  }

  private void resume(Context context, ClusterDir cluster, Map<String, String> overrides)
      throws IOException, InterruptedException {
    Console console = context.console();
    if (racks != null
        || pools != null
        || (datanodes != null && datanodes != cluster.datanodes().size())) {
      console.warn(
          "The cluster keeps its datanodes, racks and pools; 'ebb cluster add-datanode' adds one.");
    }
    if (ha && !cluster.hasPair()) {
      makePair(cluster);
    }
    List<Member> stopped = new ArrayList<>();
    for (Member member : cluster.members()) {
      if (!member.isRunning()) {
        stopped.add(member);
      }
    }
    if (!overrides.isEmpty()) {
      SettingsFile.update(cluster.settingsFile(), overrides);
      if (!stopped.equals(cluster.members())) {
        console.warn(
            "The settings are saved, but running daemons take them only on 'ebb dfsadmin"
                + " -reconfig' or 'ebb cluster restart'.");
      }
    }
    AdminToken.renewIfUseless(cluster.namenode().config(), console);
    try (Startup startup = new Startup(context, cluster, Map.of())) {
      startup.launch(stopped);
      startup.awaitReady().forEach(console::note);
    }
  }

  private static void makePair(ClusterDir cluster) throws IOException {
    for (Member member : cluster.members()) {
      if (member.isRunning()) {
        throw new EbbException(
            REFUSED,
            "The cluster has one namenode, and %s is running; to make it a pair, run 'ebb cluster"
                + " stop' first.",
            member.name());
      }
    }
    try (Ports ports = new Ports(ClusterSettings.portsOf(cluster))) {
      ClusterSettings.writePair(cluster, ports);
    }
  }

  private static void printNextStep(Context context, ClusterDir cluster) {
    boolean isFound =
        context
            .namedConfDir()
            .orElseGet(() -> context.localPath(Context.DEFAULT_CLUSTER_DIR).resolve("conf"))
            .normalize()
            .equals(cluster.conf());
    if (!isFound) {
      context
          .console()
          .note("To use it, set " + Context.CONF_DIR_VARIABLE + " to " + cluster.conf());
    }
    context.console().note("To see it in a browser, run 'ebb console'.");
  }
}
