package io.ebbfs.testcluster;

import static org.awaitility.Awaitility.await;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.ebbfs.cli.cluster.Ports;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.HaAdmin;
import io.ebbfs.client.HaAdmin.Force;
import io.ebbfs.common.Daemon;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.metrics.Readings;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.ha.log.BookKeeperEditLog;
import io.ebbfs.namenode.NameNode;
import io.ebbfs.proto.RoleStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;

/**
 * Two namenodes on a real shared log, around a {@link MiniCluster}'s datanodes and clients. Each
 * has its own settings and hosts files. There is no ZKFC: the test decides who is the active.
 */
final class MiniPair implements AutoCloseable {
  final Member nn1;
  final Member nn2;
  final MiniCluster cluster;
  final HaAdmin ha;

  private final Ports ports = new Ports(Set.of());

  /** Nothing is formatted or started yet. */
  MiniPair(Path dir, MiniJournal journal, Map<String, String> extraSettings) throws IOException {
    Map<String, String> settings = new HashMap<>(journal.settings());
    settings.put(Settings.HA_NAMENODES.key(), "nn1=" + ports.next() + ",nn2=" + ports.next());
    settings.putAll(extraSettings);
    cluster = new MiniCluster(dir, settings);
    ha = HaAdmin.connect(cluster.config());
    nn1 = new Member("nn1", dir);
    nn2 = new Member("nn2", dir);
  }

  /** Formats nn1 and makes it the active, and has nn2 bootstrap. */
  void begin() throws IOException {
    try (EditLog log = BookKeeperEditLog.open(nn1.config())) {
      NameNode.format(nn1.config(), log);
    }
    nn1.start();
    nn1.takeOver();
    nn2.start();
  }

  /** The one of the later epoch, if both believe that they are. */
  Member active() throws EbbException {
    return nn1.epochAsActive() > nn2.epochAsActive() ? nn1 : nn2;
  }

  Member standby() throws EbbException {
    return active().other();
  }

  /** Gracefully. Returns the new active. */
  Member failOver() throws EbbException {
    Member to = standby();
    until(to.id + " is hot", () -> to.status().getHot());
    ha.failover(to.other().id, to.id, Set.of());
    return to;
  }

  static void until(String what, Callable<Boolean> condition) {
    await(what)
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(10))
        .pollInSameThread()
        .until(condition);
  }

  @Override
  public void close() throws IOException {
    ha.close();
    cluster.close();
    nn1.stop();
    nn2.stop();
    ports.close();
  }

  final class Member {
    final String id;
    final Path nameDir;
    final Path excludeFile;
    private final Path confDir;
    GatedLog log;
    Daemon daemon;

    private Member(String id, Path dir) throws IOException {
      this.id = id;
      nameDir = dir.resolve(id);
      confDir = Files.createDirectories(dir.resolve("conf-" + id));
      Secrets secrets = Secrets.of(cluster.config());
      Files.createSymbolicLink(confDir.resolve(secrets.dir().getFileName()), secrets.dir());
      for (Path file :
          List.of(
              cluster.confDir().resolve(Config.FILE_NAME),
              secrets.token(),
              secrets.authorities(),
              cluster.includeFile(),
              cluster.excludeFile())) {
        Files.copy(file, confDir.resolve(file.getFileName()));
      }
      excludeFile = confDir.resolve(cluster.excludeFile().getFileName());
    }

    Member other() {
      return equals(nn1) ? nn2 : nn1;
    }

    Config config() throws EbbException {
      return Config.load(
          confDir,
          Map.of(Settings.HA_NAMENODE_ID.key(), id, Settings.NAME_DIR.key(), nameDir.toString()));
    }

    /** For a client that knows of this namenode alone, and tries once. */
    Config onlyThis() throws EbbException {
      return ha.namenode(id).alone(config()).with(Map.of(Settings.CLIENT_RETRY_FOR.key(), "0s"));
    }

    /** Returns when it is a standby that has read the log to its end. */
    void start() throws EbbException {
      log = new GatedLog(BookKeeperEditLog.open(config()));
      daemon = NameNode.start(config(), log, name -> List.of());
      until(
          id + " has caught up",
          () -> ha.statusIfUp(id).filter(RoleStatus::getCanTakeOver).isPresent());
    }

    void stop() {
      if (daemon != null) {
        log.open();
        daemon.close();
        daemon = null;
      }
    }

    void wipe() throws IOException {
      stop();
      MoreFiles.deleteRecursively(nameDir, RecursiveDeleteOption.ALLOW_INSECURE);
    }

    /** Sets how much of its disk it keeps free. Empty is the default. */
    void reserve(String size) throws IOException {
      Files.writeString(
          confDir.resolve(Config.FILE_NAME),
          Settings.NAME_DIR_RESERVED.key() + "=" + size + "\n",
          StandardOpenOption.APPEND);
      try (EbbAdmin own = EbbAdmin.connect(onlyThis())) {
        own.reconfigure(false);
      }
    }

    /** Without a word to the other. */
    void takeOver() throws EbbException {
      ha.transitionToActive(id, Set.of(Force.ACTIVE));
    }

    RoleStatus status() throws EbbException {
      return ha.status(id);
    }

    private long epochAsActive() throws EbbException {
      return ha.statusIfUp(id)
          .filter(status -> status.getRole() == RoleStatus.Role.ACTIVE)
          .map(RoleStatus::getEpoch)
          .orElse(0L);
    }

    long gauge(String name) {
      return (long) reading(name);
    }

    double reading(String name) {
      return Readings.of(daemon.metrics()).numbers().get(name).get(Map.of());
    }
  }
}
