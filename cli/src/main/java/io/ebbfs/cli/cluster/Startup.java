package io.ebbfs.cli.cluster;

import static io.ebbfs.common.config.Settings.SAFE_MODE_GRACE;
import static io.ebbfs.proto.Access.Role.MIRROR_WORKER;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Stopwatch;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ProgressBar;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.text.Units;
import io.ebbfs.datanode.store.NodeIdentity;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.RoleStatus;
import io.ebbfs.proto.SafeModeStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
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
  private final Namenodes namenodes;

  /** Launched here, and not yet ready. */
  private final List<Starting> awaited = new ArrayList<>();

  /** Datanodes that were running, and have yet to report to a namenode launched here. */
  private final List<Starting> returning = new ArrayList<>();

  private final List<String> removed = new ArrayList<>();
  private final Set<String> warnings = new HashSet<>();
  private final Set<String> oldRuns = new HashSet<>();
  private final Stopwatch sinceFirstAnswer = Stopwatch.createUnstarted();
  private boolean formatting;

  /** The daemons run with {@code overrides}, which are not saved. */
  Startup(Context context, ClusterDir cluster, Map<String, String> overrides) throws IOException {
    this.cluster = cluster;
    this.console = context.console();
    this.launcher = new Launcher(context.invocation(), overrides);
    this.config = cluster.namenode().config().with(overrides);
    this.namenodes = new Namenodes(cluster, config);
  }

  /** Returns once the last of them is launched, which may be after the first are up. */
  void launch(List<Member> wanted) throws IOException, InterruptedException {
    Set<Member> members = new LinkedHashSet<>(wanted);
    NewLog newLog = new NewLog(cluster, console);
    if (members.contains(cluster.zooKeeper()) && cluster.zooKeeper().isBlank()) {
      formatting = true;
      members.addAll(newLog.prepare(namenodes));
    }
    noteDatanodes(members);
    if (cluster.hasPair()) {
      launch(members, Role.ZOOKEEPER, Role.DATANODE);
      awaitHealthy(Role.ZOOKEEPER);
      newLog.begin(launcher);
      launch(members, Role.JOURNALNODE, Role.NAMENODE);
      // Otherwise the first takeover could begin a ledger on only two of them.
      awaitHealthy(Role.JOURNALNODE);
      launch(members, Role.ZKFC);
    } else {
      launch(members, Role.NAMENODE, Role.DATANODE);
    }
    launch(members, Role.MIRROR_WORKER);
  }

  private void noteDatanodes(Set<Member> members) throws IOException {
    if (members.stream().anyMatch(member -> member.is(Role.NAMENODE))) {
      for (Member datanode : cluster.datanodes()) {
        if (datanode.isRunning()) {
          returning.add(Starting.watch(datanode));
        }
      }
    }
    Set<String> names =
        members.stream()
            .filter(member -> member.is(Role.DATANODE))
            .map(Member::name)
            .collect(toSet());
    if (!names.isEmpty() && namenodes.obstacle(false).isEmpty()) {
      namenodes.report().stream()
          .flatMap(report -> report.getDatanodesList().stream())
          .filter(datanode -> names.contains(datanode.getAddress().getName()))
          .forEach(datanode -> oldRuns.add(datanode.getRunId()));
    }
  }

  private void launch(Set<Member> members, Role... roles) throws IOException {
    for (Role role : roles) {
      for (Member member : members) {
        if (member.is(role)) {
          awaited.add(Starting.launch(member, launcher));
        }
      }
    }
  }

  private void awaitHealthy(Role role) throws IOException, InterruptedException {
    Stopwatch waiting = Stopwatch.createStarted();
    for (Starting daemon : List.copyOf(awaited)) {
      while (daemon.member().is(role) && !daemon.isHealthy()) {
        Thread.sleep(PAUSE.toMillis());
        checkForExits();
        checkPatience(waiting, daemon.member().name());
      }
    }
  }

  private void checkPatience(Stopwatch stalled, String names) throws EbbException {
    Duration patience = PATIENCE.plus(config.get(SAFE_MODE_GRACE));
    if (stalled.elapsed().compareTo(patience) > 0) {
      throw new EbbException(
          IO_ERROR,
          "%s did not become ready within %s; see the logs in %s.",
          names,
          Units.time(patience),
          cluster.logs());
    }
  }

  /** Returns a sentence for each datanode that stays down because it was removed. */
  List<String> awaitReady() throws IOException, InterruptedException {
    int launched = awaited.size();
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
        checkPatience(stalled, names);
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
      if (!member.is(Role.DATANODE) || !wasRemoved(member)) {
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
      return namenodes.active().drains(List.of(id)).getNotDrainingCount() > 0
          && namenodes.active().report().getDatanodesList().stream()
              .noneMatch(node -> node.getAddress().getId().equals(id));
    } catch (IOException blankOrUnknown) {
      return false;
    }
  }

  /** Returns whether any daemon has become ready. */
  private boolean dropReady() throws IOException {
    Optional<String> obstacle = namenodes.obstacle(formatting);
    if (obstacle.isPresent()) {
      return dropFirstIfUp(obstacle.get());
    }
    Optional<ClusterReport> answer = namenodes.report();
    if (answer.isEmpty()) {
      return false;
    }
    ClusterReport report = answer.get();
    if (!sinceFirstAnswer.isRunning()) {
      sinceFirstAnswer.start();
    }
    returning.removeIf(datanode -> datanode.hasReported(report, oldRuns));
    List<Starting> ready = new ArrayList<>();
    for (Starting daemon : awaited) {
      if (isReady(daemon, report)) {
        ready.add(daemon);
      }
    }
    return awaited.removeAll(ready);
  }

  /** With no active to be had, a daemon can do no more than start. */
  private boolean dropFirstIfUp(String obstacle) throws IOException {
    Starting first = awaited.get(0);
    Member member = first.member();
    boolean awaitsActive = cluster.hasPair() && member.is(Role.NAMENODE) && member.isBlank();
    if (!(awaitsActive ? first.isListening() : first.isHealthy())) {
      return false;
    }
    warnOnce(
        switch (member.role()) {
          case DATANODE -> "%s has not reported, as %s.".formatted(member.name(), obstacle);
          case MIRROR_WORKER -> "%s has no work, as %s.".formatted(member.name(), obstacle);
          default -> "Neither namenode can serve, as %s.".formatted(obstacle);
        });
    return awaited.remove(first);
  }

  private boolean isReady(Starting daemon, ClusterReport report) throws IOException {
    Member member = daemon.member();
    return switch (member.role()) {
      case DATANODE -> daemon.hasReported(report, oldRuns) && daemon.isHealthy();
      case NAMENODE ->
          daemon.isHealthy() && isServing(report) && (!cluster.hasPair() || isHot(member));
      case ZKFC -> daemon.isHealthy() && isWatching(member);
      case JOURNALNODE, ZOOKEEPER, MIRROR_WORKER -> daemon.isHealthy();
    };
  }

  private boolean isWatching(Member zkfc) throws EbbException {
    return namenodes
        .status(cluster.member(Role.NAMENODE, zkfc.number()))
        .map(RoleStatus::getWatched)
        .orElse(true);
  }

  private boolean isHot(Member namenode) throws EbbException {
    RoleStatus status = namenodes.status(namenode).orElse(RoleStatus.getDefaultInstance());
    if (!status.getWatched() && cluster.member(Role.ZKFC, namenode.number()).isRunning()) {
      return false;
    }
    if (status.getHot() || Namenodes.isActive(status)) {
      return true;
    }
    if (inGrace() || !status.getCanTakeOver()) {
      return false;
    }
    warnOnce(namenode.name() + " is not hot: not all datanodes have reported to it.");
    return true;
  }

  private boolean inGrace() {
    return sinceFirstAnswer.elapsed().compareTo(config.get(SAFE_MODE_GRACE)) < 0;
  }

  /** Neither a silent datanode nor safe mode that awaits an operator keeps the prompt away. */
  private boolean isServing(ClusterReport report) {
    SafeModeStatus safeMode = report.getSafeMode();
    if ((safeMode.getOn() && !safeMode.getHeld()) || (inGrace() && !returning.isEmpty())) {
      return false;
    }
    if (safeMode.getOn()) {
      warnOnce("The namenode stays in safe mode. " + safeMode.getReason());
    }
    returning.forEach(silent -> warnOnce(silent.member().name() + " has not reported."));
    return true;
  }

  private void warnOnce(String sentence) {
    if (warnings.add(sentence)) {
      console.warn(sentence);
    }
  }

  @Override
  public void close() {
    namenodes.close();
  }
}
