package io.ebbfs.cli.cluster;

import static io.ebbfs.proto.ErrorCode.IO_ERROR;

import io.ebbfs.cli.shell.Console;
import io.ebbfs.common.EbbException;
import io.ebbfs.proto.RoleStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Begins a shared log from a namespace that exists: when a single namenode becomes a pair, and when
 * ZooKeeper's directory, which held the list of the log's ledgers, has been deleted.
 */
final class NewLog {
  private final ClusterDir cluster;
  private final Console console;

  /** Names the namenode to begin from, until that is done, so that it survives an interruption. */
  private final Path intent;

  NewLog(ClusterDir cluster, Console console) {
    this.cluster = cluster;
    this.console = console;
    this.intent = cluster.run().resolve("new-log");
  }

  /** For a blank ZooKeeper. Returns the members that must start along with it. */
  List<Member> prepare(Namenodes namenodes) throws IOException {
    Optional<Member> base = furthestAhead(namenodes);
    List<Member> users = new ArrayList<>(cluster.members());
    users.removeIf(member -> member.is(Role.DATANODE));
    Stopper.stop(users, console);
    if (base.isPresent()) {
      Files.writeString(intent, base.get().name());
    }
    for (Member member : users) {
      if (!base.equals(Optional.of(member)) && !member.isBlank()) {
        Path dir = member.dataDir();
        Path aside = dir.resolveSibling(dir.getFileName() + ".old-" + System.currentTimeMillis());
        Files.move(dir, aside);
        console.warn(
            "The shared log was lost with zk1's data, so %s starts blank; its data is now in %s."
                .formatted(member.name(), aside));
      }
    }
    return users;
  }

  /** As far as they can be asked. If this picks one that is behind, safe mode guards the blocks. */
  private Optional<Member> furthestAhead(Namenodes namenodes) throws IOException {
    Optional<Member> best = Optional.empty();
    long bestTxid = -1;
    for (Member namenode : cluster.all(Role.NAMENODE)) {
      Optional<RoleStatus> status = namenodes.status(namenode);
      if (status.filter(Namenodes::isActive).isPresent()) {
        return Optional.of(namenode);
      }
      long txid = status.map(RoleStatus::getTxid).orElse(0L);
      if (!namenode.isBlank() && txid > bestTxid) {
        best = Optional.of(namenode);
        bestTxid = txid;
      }
    }
    return best;
  }

  /** Does what was prepared, if anything. ZooKeeper must be up. */
  void begin(Launcher launcher) throws IOException, InterruptedException {
    if (Files.notExists(intent)) {
      return;
    }
    Member base = cluster.members(List.of(Files.readString(intent))).get(0);
    long logOffset = Starting.logLength(base);
    if (launcher.launch(base, List.of("-initializeSharedEdits")).waitFor() != 0) {
      throw new EbbException(
          IO_ERROR,
          "%s could not begin the shared log: %s",
          base.name(),
          Starting.watch(base, logOffset).lastWords());
    }
    Files.delete(intent);
  }
}
