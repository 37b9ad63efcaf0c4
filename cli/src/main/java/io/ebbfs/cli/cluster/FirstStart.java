package io.ebbfs.cli.cluster;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.io.MoreFiles;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.OnExit;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.security.PrivateFiles;
import io.ebbfs.common.security.Provisioning;
import io.ebbfs.common.text.Causes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Creates and starts a cluster. If that fails or is interrupted, nothing of it remains. */
final class FirstStart {
  private enum Stage {
    STARTING,
    KEPT,
    UNDONE
  }

  private final Context context;
  private final ClusterDir cluster;
  private final List<Member> datanodes;
  private final List<Map<String, String>> ownSettings;
  private final int racks;
  private final boolean pair;
  private final List<Path> hostsFiles;

  /** What the start makes. Whatever was there before is never deleted. */
  private final List<Path> made;

  private Stage stage = Stage.STARTING;

  /**
   * Notes what is there, so it comes before anything is written, the lock included.
   *
   * @param ownSettings those of each datanode, from dn1 on
   */
  FirstStart(
      Context context,
      ClusterDir cluster,
      List<Map<String, String>> ownSettings,
      int racks,
      boolean pair) {
    this.context = context;
    this.cluster = cluster;
    this.datanodes =
        IntStream.rangeClosed(1, ownSettings.size()).mapToObj(cluster::datanode).toList();
    this.ownSettings = ownSettings;
    this.racks = racks;
    this.pair = pair;
    this.hostsFiles =
        List.of(
            cluster.conf().resolve(ClusterSettings.INCLUDE_FILE),
            cluster.conf().resolve(ClusterSettings.EXCLUDE_FILE));
    made = new ArrayList<>(hostsFiles);
    made.addAll(Stream.of("secrets", "token", "ca.pem").map(cluster.conf()::resolve).toList());
    made.addAll(List.of(cluster.settingsFile(), cluster.conf(), cluster.logs(), cluster.run()));
    for (Member member : members()) {
      made.addAll(
          List.of(member.settingsFile(), member.pidFile(), cluster.root().resolve(member.name())));
    }
    made.add(cluster.root());
    made.removeIf(path -> Files.exists(path, NOFOLLOW_LINKS));
  }

  void run(Map<String, String> overrides) throws IOException, InterruptedException {
    try (OnExit undo = OnExit.run(this::undoUnlessKept);
        Ports ports = new Ports(Set.of());
        Startup startup = createAndLaunch(ports, overrides)) {
      startup.awaitReady();
      advanceTo(Stage.KEPT);
    }
  }

  private synchronized Startup createAndLaunch(Ports ports, Map<String, String> overrides)
      throws IOException, InterruptedException {
    advanceTo(Stage.STARTING);
    if (Files.exists(cluster.settingsFile())) {
      throw new EbbException(
          ALREADY_EXISTS,
          "%s exists and is not a local cluster's; name another directory with --dir.",
          cluster.settingsFile());
    }
    closeToOthers();
    Files.createDirectories(cluster.conf());
    Files.createDirectories(cluster.run());
    for (Path hostsFile : hostsFiles) {
      if (Files.notExists(hostsFile)) {
        Files.createFile(hostsFile);
      }
    }
    ClusterSettings.writeShared(cluster, datanodes.size(), ports, overrides);
    for (Member datanode : datanodes) {
      String rack = "/r" + ((datanode.number() - 1) % racks + 1);
      ClusterSettings.writeDatanode(datanode, rack, ports, ownSettings.get(datanode.number() - 1));
    }
    ClusterSettings.writeMirrorWorker(cluster.mirrorWorker(), ports);
    ClusterSettings.writeNamenode(cluster.namenode());
    if (pair) {
      ClusterSettings.writePair(cluster, ports);
    }
    // Settings may put some of these outside the cluster's directory.
    made.addAll(Provisioning.ensure(cluster.namenode().config()));
    Startup startup = new Startup(context, cluster, Map.of());
    startup.launch(members());
    return startup;
  }

  /** A directory that holds other things too, such as a home, stays as open as it was. */
  private void closeToOthers() throws IOException {
    if (MoreFiles.listFiles(cluster.root()).equals(List.of(cluster.run()))) {
      PrivateFiles.directory(cluster.root());
      return;
    }
    List<Path> dirs = new ArrayList<>(List.of(cluster.conf(), cluster.run(), cluster.logs()));
    members().forEach(member -> dirs.add(cluster.root().resolve(member.name())));
    for (Path dir : dirs) {
      if (made.contains(dir)) {
        PrivateFiles.directory(dir);
      }
    }
  }

  private List<Member> members() {
    List<Member> members = new ArrayList<>(List.of(cluster.namenode()));
    if (pair) {
      members.addAll(ClusterSettings.addedByPair(cluster));
    }
    members.addAll(datanodes);
    members.add(cluster.mirrorWorker());
    return members;
  }

  private synchronized void advanceTo(Stage next) throws InterruptedException {
    if (stage == Stage.UNDONE) {
      throw new InterruptedException();
    }
    stage = next;
  }

  private synchronized void undoUnlessKept() {
    if (stage == Stage.KEPT) {
      return;
    }
    stage = Stage.UNDONE;
    try {
      Stopper.kill(cluster.members());
      for (Path path : made) {
        if (Files.exists(path, NOFOLLOW_LINKS)) {
          MoreFiles.deleteRecursively(path, ALLOW_INSECURE);
        }
      }
    } catch (IOException e) {
      context.console().warn("Cannot clean up " + cluster.root() + ": " + Causes.of(e));
    }
  }
}
