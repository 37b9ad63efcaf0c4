package io.ebbfs.cli.cluster;

import static io.ebbfs.common.config.Settings.CLIENT_RETRY_FOR;
import static io.ebbfs.common.config.Settings.SAFE_MODE_GRACE;
import static io.ebbfs.common.config.Settings.SOCKET_TIMEOUT;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ProgressBar;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.text.Units;
import io.ebbfs.datanode.store.NodeIdentity;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.SafeModeStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Launches some of a cluster's daemons, and waits until they are ready. */
final class Startup implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofMillis(40);

  /** The wait fails when no daemon has become ready for this long, beyond safe mode's grace. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final ClusterDir cluster;
  private final Console console;
  private final Launcher launcher;
  private final Config config;

  /** Launched here, and not yet ready. */
  private final List<Starting> awaited = new ArrayList<>();

  /** Datanodes that were running, and have yet to report to a namenode launched here. */
  private final List<Starting> returning = new ArrayList<>();

  private final List<String> removed = new ArrayList<>();
  private final Set<String> oldRuns = new HashSet<>();
  private final Stopwatch sinceFirstAnswer = Stopwatch.createUnstarted();
  private Optional<EbbAdmin> admin = Optional.empty();

  /** The daemons run with {@code overrides}, which are not saved. */
  Startup(Context context, ClusterDir cluster, Map<String, String> overrides) throws IOException {
    this.cluster = cluster;
    this.console = context.console();
    this.launcher = new Launcher(context.invocation(), overrides);
    this.config = cluster.namenode().config().with(overrides);
  }

  void launch(List<Member> members) throws IOException {
    if (members.contains(cluster.namenode())) {
      for (Member datanode : cluster.datanodes()) {
        if (datanode.isRunning()) {
          returning.add(Starting.watch(datanode));
        }
      }
    } else if (!members.isEmpty() && cluster.namenode().isRunning()) {
      report().ifPresent(now -> now.getDatanodesList().forEach(dn -> oldRuns.add(dn.getRunId())));
    }
    for (Member member : members) {
      awaited.add(Starting.launch(member, launcher));
    }
  }

  /** Returns a sentence for each datanode that stays down because it was removed. */
  List<String> awaitReady() throws IOException, InterruptedException {
    int launched = awaited.size();
    Duration patience = PATIENCE.plus(config.get(SAFE_MODE_GRACE));
    Stopwatch stalled = Stopwatch.createStarted();
    try (ProgressBar bar = console.progressBar("Starting")) {
      while (!awaited.isEmpty()) {
        Thread.sleep(PAUSE.toMillis());
        checkForExits();
        if (!awaited.isEmpty() && dropReady()) {
          stalled.reset().start();
        }
        String names = awaited.stream().map(each -> each.member().name()).collect(joining(", "));
        bar.update(launched - awaited.size(), launched, "waiting for " + names);
        if (stalled.elapsed().compareTo(patience) > 0) {
          throw new EbbException(
              IO_ERROR,
              "%s did not become ready within %s; see the logs in %s.",
              names,
              Units.time(patience),
              cluster.logs());
        }
      }
    }
    return removed;
  }

  private void checkForExits() throws IOException {
    for (Starting daemon : List.copyOf(awaited)) {
      if (daemon.process().isRunning()) {
        continue;
      }
      Member member = daemon.member();
      if (!wasRemoved(member)) {
        throw new EbbException(IO_ERROR, "%s did not start: %s", member.name(), daemon.lastWords());
      }
      awaited.remove(daemon);
      removed.add(
          "%s was removed, so the namenode refuses it; for a blank node in its place, delete %s and run 'ebb cluster restart %1$s'."
              .formatted(member.name(), member.dataDir()));
    }
    for (Starting datanode : List.copyOf(returning)) {
      if (!datanode.process().isRunning()) {
        console.warn(datanode.member().name() + " has exited: " + datanode.lastWords());
        returning.remove(datanode);
      }
    }
  }

  /** The namenode knows a removed node's id, but leaves it out of reports. */
  private boolean wasRemoved(Member member) {
    try {
      String id = NodeIdentity.idIn(member.dataDir()).value();
      return admin().drains(List.of(id)).getNotDrainingCount() > 0
          && admin().report().getDatanodesList().stream()
              .noneMatch(node -> node.getAddress().getId().equals(id));
    } catch (IOException blankOrUnknown) {
      return false;
    }
  }

  /** Returns whether any daemon has become ready. */
  private boolean dropReady() throws IOException {
    Starting first = awaited.get(0);
    if (!first.member().isNamenode() && !cluster.namenode().isRunning()) {
      if (!first.isHealthy()) {
        return false;
      }
      console.warn(first.member().name() + " has not reported, as the namenode is not running.");
      return awaited.remove(first);
    }
    Optional<ClusterReport> answer = report();
    if (answer.isEmpty()) {
      return false;
    }
    ClusterReport report = answer.get();
    returning.removeIf(datanode -> datanode.hasReported(report, oldRuns));
    return awaited.removeIf(
        daemon ->
            daemon.member().isNamenode()
                ? daemon.isHealthy() && isNamenodeReady(report)
                : daemon.hasReported(report, oldRuns) && daemon.isHealthy());
  }

  /** Neither a silent datanode nor safe mode that awaits an operator keeps the prompt away. */
  private boolean isNamenodeReady(ClusterReport report) {
    if (!sinceFirstAnswer.isRunning()) {
      sinceFirstAnswer.start();
    }
    SafeModeStatus safeMode = report.getSafeMode();
    boolean inGrace = sinceFirstAnswer.elapsed().compareTo(config.get(SAFE_MODE_GRACE)) < 0;
    if ((safeMode.getOn() && !safeMode.getHeld()) || (inGrace && !returning.isEmpty())) {
      return false;
    }
    if (safeMode.getOn()) {
      console.warn("The namenode stays in safe mode. " + safeMode.getReason());
    }
    returning.forEach(silent -> console.warn(silent.member().name() + " has not reported."));
    return true;
  }

  /** Empty while the namenode does not answer. */
  private Optional<ClusterReport> report() throws EbbException {
    EbbAdmin namenode = admin();
    try {
      return Optional.of(namenode.report());
    } catch (EbbException notYet) {
      return Optional.empty();
    }
  }

  private EbbAdmin admin() throws EbbException {
    if (admin.isEmpty()) {
      Map<String, String> oneTry = Map.of(CLIENT_RETRY_FOR.key(), "0", SOCKET_TIMEOUT.key(), "3s");
      admin = Optional.of(EbbAdmin.connect(config.with(oneTry)));
    }
    return admin.get();
  }

  @Override
  public void close() {
    admin.ifPresent(EbbAdmin::close);
  }
}
