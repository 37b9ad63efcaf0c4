package io.ebbfs.cli.cluster;

import static io.ebbfs.common.config.Settings.DATANODE_ADDRESS;
import static io.ebbfs.common.config.Settings.DATANODE_HTTP_ADDRESS;
import static io.ebbfs.common.config.Settings.DATANODE_NAME;
import static io.ebbfs.common.config.Settings.DATA_DIRS;
import static io.ebbfs.common.config.Settings.HA_NAMENODES;
import static io.ebbfs.common.config.Settings.HA_NAMENODE_ID;
import static io.ebbfs.common.config.Settings.HOSTS;
import static io.ebbfs.common.config.Settings.HOSTS_EXCLUDE;
import static io.ebbfs.common.config.Settings.JOURNAL_ADDRESS;
import static io.ebbfs.common.config.Settings.JOURNAL_DIR;
import static io.ebbfs.common.config.Settings.JOURNAL_HTTP_ADDRESS;
import static io.ebbfs.common.config.Settings.MIRROR_HTTP_ADDRESS;
import static io.ebbfs.common.config.Settings.NAMENODE_ADDRESS;
import static io.ebbfs.common.config.Settings.NAME_DIR;
import static io.ebbfs.common.config.Settings.POOL;
import static io.ebbfs.common.config.Settings.RACK;
import static io.ebbfs.common.config.Settings.REPLICATION;
import static io.ebbfs.common.config.Settings.TRANSFER_ADDRESS;
import static io.ebbfs.common.config.Settings.ZKFC_HTTP_ADDRESS;
import static io.ebbfs.common.config.Settings.ZOOKEEPER_ADDRESS;
import static io.ebbfs.common.config.Settings.ZOOKEEPER_DIR;
import static io.ebbfs.common.config.Settings.ZOOKEEPER_HTTP_ADDRESS;
import static io.ebbfs.common.config.Settings.ZOOKEEPER_QUORUM;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import com.google.common.collect.ImmutableMap;
import com.google.common.net.HostAndPort;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.common.config.Setting;
import io.ebbfs.common.config.Settings;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Decides the settings of a local cluster. Its paths are relative, so that it can be moved. */
final class ClusterSettings {
  static final String INCLUDE_FILE = "dfs.include";
  static final String EXCLUDE_FILE = "dfs.exclude";

  private static final int USUAL_REPLICATION = 3;
  private static final List<Setting<?>> PER_DATANODE =
      List.of(
          DATANODE_NAME,
          RACK,
          DATA_DIRS,
          DATANODE_ADDRESS,
          TRANSFER_ADDRESS,
          DATANODE_HTTP_ADDRESS);
  private static final List<Setting<?>> OF_THE_PAIR =
      List.of(
          HA_NAMENODES,
          HA_NAMENODE_ID,
          ZOOKEEPER_QUORUM,
          ZKFC_HTTP_ADDRESS,
          JOURNAL_DIR,
          JOURNAL_ADDRESS,
          JOURNAL_HTTP_ADDRESS,
          ZOOKEEPER_DIR,
          ZOOKEEPER_ADDRESS,
          ZOOKEEPER_HTTP_ADDRESS);

  private ClusterSettings() {}

  /** The command's {@code -D} settings, once they and the cluster's own are known to be good. */
  static Map<String, String> checkedOverrides(Context context, ClusterDir cluster)
      throws EbbException {
    Config config =
        cluster.exists()
            ? Config.load(cluster.conf(), context.overrides())
            : Config.of(cluster.conf(), context.overrides());
    config.warnings().forEach(context.console()::warn);
    for (Setting<HostAndPort> address : Role.NAMENODE.ports()) {
      if (Endpoint.of(config, address).bind().getPort() == 0) {
        throw new EbbException(
            INVALID_ARGUMENT,
            "The setting %s cannot have port 0; leave it out, and a free port is picked.",
            address.key());
      }
    }
    Map<String, String> known = new LinkedHashMap<>();
    context
        .overrides()
        .forEach((key, text) -> known.put(key.strip().toLowerCase(Locale.ROOT), text));
    known.keySet().retainAll(Settings.byKey().keySet());
    for (Setting<?> setting : PER_DATANODE) {
      if (known.containsKey(setting.key())) {
        throw new EbbException(
            INVALID_ARGUMENT,
            "A local cluster sets %s for each datanode; to change it, edit %s.",
            setting.key(),
            cluster.run().resolve("NAME.properties"));
      }
    }
    if (known.containsKey(MIRROR_HTTP_ADDRESS.key())) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "A local cluster sets %s itself; to change it, edit %s.",
          MIRROR_HTTP_ADDRESS.key(),
          cluster.mirrorWorker().settingsFile());
    }
    for (Setting<?> setting : OF_THE_PAIR) {
      if (known.containsKey(setting.key())) {
        throw new EbbException(
            INVALID_ARGUMENT,
            "A local cluster sets %s itself, with --ha; leave it out.",
            setting.key());
      }
    }
    return known;
  }

  static void writeShared(
      ClusterDir cluster, int datanodes, Ports ports, Map<String, String> overrides)
      throws IOException {
    Map<String, String> settings = new LinkedHashMap<>();
    for (Setting<HostAndPort> address : Role.NAMENODE.ports()) {
      settings.put(address.key(), ports.next());
    }
    settings.put(NAME_DIR.key(), "../" + cluster.namenode().name());
    settings.put(HOSTS.key(), INCLUDE_FILE);
    settings.put(HOSTS_EXCLUDE.key(), EXCLUDE_FILE);
    settings.put(REPLICATION.key(), String.valueOf(Math.min(USUAL_REPLICATION, datanodes)));
    settings.putAll(overrides);
    SettingsFile.create(
        cluster.settingsFile(),
        """
        The settings of this local cluster, for its daemons and its clients. After an edit, run
        'ebb dfsadmin -reconfig', which says if a change takes an 'ebb cluster restart'.
        """,
        settings);
  }

  static void writeNamenode(Member namenode) throws IOException {
    writeOwn(namenode, Map.of());
  }

  static void writeMirrorWorker(Member worker, Ports ports) throws IOException {
    writeOwn(worker, Map.of(MIRROR_HTTP_ADDRESS.key(), ports.next()));
  }

  /** What a pair has that a single namenode has not. */
  static List<Member> addedByPair(ClusterDir cluster) {
    return List.of(
        cluster.member(Role.NAMENODE, 2),
        cluster.member(Role.ZKFC, 1),
        cluster.member(Role.ZKFC, 2),
        cluster.member(Role.JOURNALNODE, 1),
        cluster.member(Role.JOURNALNODE, 2),
        cluster.member(Role.JOURNALNODE, 3),
        cluster.zooKeeper());
  }

  /**
   * Adds to a single namenode's settings, which stay nn1's. It can be repeated until it has
   * finished, as ZooKeeper's file, the sign of a pair, is written last.
   */
  static void writePair(ClusterDir cluster, Ports ports) throws IOException {
    String second = ports.next();
    String zooKeeper = ports.next();
    HostAndPort first = cluster.namenode().config().get(NAMENODE_ADDRESS);
    SettingsFile.update(
        cluster.settingsFile(),
        ImmutableMap.of(
            HA_NAMENODES.key(),
            "nn1=%s,nn2=%s".formatted(first, second),
            ZOOKEEPER_QUORUM.key(),
            zooKeeper));
    SettingsFile.update(cluster.namenode().settingsFile(), Map.of(HA_NAMENODE_ID.key(), "nn1"));
    for (Member member : addedByPair(cluster)) {
      String id = cluster.member(Role.NAMENODE, member.number()).name();
      String dir = "../" + member.name();
      Map<String, String> settings =
          new TreeMap<>(
              switch (member.role()) {
                case NAMENODE ->
                    Map.of(
                        HA_NAMENODE_ID.key(),
                        id,
                        NAME_DIR.key(),
                        dir,
                        NAMENODE_ADDRESS.key(),
                        second);
                case ZOOKEEPER ->
                    Map.of(ZOOKEEPER_DIR.key(), dir, ZOOKEEPER_ADDRESS.key(), zooKeeper);
                case JOURNALNODE -> Map.of(JOURNAL_DIR.key(), dir);
                default -> Map.of(HA_NAMENODE_ID.key(), id);
              });
      for (Setting<HostAndPort> address : member.role().ports()) {
        if (!settings.containsKey(address.key())) {
          settings.put(address.key(), ports.next());
        }
      }
      writeOwn(member, settings);
    }
  }

  static void writeDatanode(
      Member datanode, String rack, Ports ports, Map<String, String> overrides) throws IOException {
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put(DATANODE_NAME.key(), datanode.name());
    settings.put(RACK.key(), rack);
    settings.put(DATA_DIRS.key(), "../" + datanode.name());
    for (Setting<HostAndPort> address : Role.DATANODE.ports()) {
      settings.put(address.key(), ports.next());
    }
    settings.putAll(overrides);
    writeOwn(datanode, settings);
  }

  /** The settings that put a datanode in a pool, once they are known to be good. */
  static Map<String, String> ofPool(ClusterDir cluster, String pool) {
    Map<String, String> settings = Map.of(POOL.key(), pool);
    try {
      Config.of(cluster.conf(), settings);
    } catch (EbbException e) {
      throw new UsageException("%s", e.getMessage());
    }
    return settings;
  }

  private static void writeOwn(Member member, Map<String, String> settings) throws IOException {
    SettingsFile.create(
        member.settingsFile(),
        "What " + member.name() + " adds to ../conf/ebb.properties when it starts.",
        settings);
  }

  static Set<Integer> portsOf(ClusterDir cluster) throws IOException {
    Set<Integer> ports = new HashSet<>();
    for (Member member : cluster.members()) {
      Config config = member.config();
      member.role().ports().forEach(address -> ports.add(config.get(address).getPort()));
    }
    return ports;
  }
}
