package io.ebbfs.common.config;

import com.google.common.net.HostAndPort;
import io.ebbfs.common.text.Units;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Every setting. Where the meaning is HDFS's, so are the key and the unit of a bare number. */
public final class Settings {
  private static final Map<String, Setting<?>> BY_KEY = new LinkedHashMap<>();

  // Everyone

  public static final Setting<HostAndPort> NAMENODE_ADDRESS =
      add(Setting.of("dfs.namenode.rpc-address", "127.0.0.1:8020", Values::address));
  public static final Setting<Integer> REPLICATION =
      add(Setting.of("dfs.replication", "3", Values::replication));
  public static final Setting<Long> BLOCK_SIZE =
      add(Setting.of("dfs.blocksize", "128m", Values::blockSize));
  public static final Setting<Integer> UMASK =
      add(Setting.of("fs.permissions.umask-mode", "022", Umask::parse));
  public static final Setting<Duration> CLIENT_RETRY_FOR =
      add(Setting.of("ebb.client.retry-for", "30s", Values::retryTime));
  public static final Setting<Duration> SOCKET_TIMEOUT =
      add(Setting.of("dfs.client.socket-timeout", "20s", Values::millis));

  // Addresses and security

  public static final Setting<Optional<String>> HOST =
      add(Setting.optional("ebb.host", Values::host));
  public static final Setting<Optional<String>> BIND_HOST =
      add(Setting.optional("ebb.bind-host", Values::host));
  public static final Setting<Path> SECRETS_DIR =
      add(new Setting<>("ebb.secrets.dir", "secrets", Values::path));
  public static final Setting<TlsMode> TLS = add(Setting.of("ebb.tls", "auto", TlsMode::parse));
  public static final Setting<Optional<TlsMode>> TLS_ZOOKEEPER =
      add(Setting.optional("ebb.tls.zookeeper", TlsMode::parse));
  public static final Setting<Path> TLS_AUTHORITIES =
      add(new Setting<>("ebb.tls.ca", "ca.pem", Values::path));
  public static final Setting<Optional<Path>> TLS_CERTIFICATE =
      add(Setting.<Path>optional("ebb.tls.certificate", Values::path));
  public static final Setting<Optional<Path>> TLS_KEY =
      add(Setting.<Path>optional("ebb.tls.key", Values::path));
  public static final Setting<Integer> CONNECTIONS_PER_ADDRESS =
      add(Setting.of("ebb.limit.connections-per-address", "1024", Values::positive));
  public static final Setting<Integer> CALLS_PER_CONNECTION =
      add(Setting.of("ebb.limit.calls-per-connection", "4096", Values::positive));

  // A daemon's log

  public static final Setting<Optional<Path>> LOG_FILE =
      add(Setting.<Path>optional("ebb.log.file", Values::path));
  public static final Setting<Long> LOG_FILE_SIZE =
      add(Setting.of("ebb.log.file-size", "32m", Values::logFileSize));

  // Namenode

  public static final Setting<Path> NAME_DIR =
      add(new Setting<>("dfs.namenode.name.dir", "../data/namenode", Values::path));
  public static final Setting<Long> NAME_DIR_RESERVED =
      add(Setting.of("dfs.namenode.resource.du.reserved", "100m", Units::parseSize));
  public static final Setting<HostAndPort> NAMENODE_HTTP_ADDRESS =
      add(Setting.of("dfs.namenode.http-address", "127.0.0.1:9870", Values::address));
  public static final Setting<Optional<Path>> HOSTS =
      add(Setting.<Path>optional("dfs.hosts", Values::path));
  public static final Setting<Optional<Path>> HOSTS_EXCLUDE =
      add(Setting.<Path>optional("dfs.hosts.exclude", Values::path));
  public static final Setting<Integer> MIN_REPLICATION =
      add(Setting.of("dfs.namenode.replication.min", "2", Values::replication));
  public static final Setting<Duration> HEARTBEAT_INTERVAL =
      add(Setting.of("dfs.heartbeat.interval", "3s", Values::seconds));
  public static final Setting<Duration> STALE_AFTER =
      add(Setting.of("dfs.namenode.stale.datanode.interval", "30s", Values::millis));
  public static final Setting<Duration> DEAD_AFTER =
      add(Setting.of("ebb.datanode.dead-after", "10m", Values::seconds));
  public static final Setting<Duration> SAFE_MODE_GRACE =
      add(Setting.of("ebb.namenode.safemode.grace", "20s", Values::seconds));
  public static final Setting<Duration> LEASE_SOFT_LIMIT =
      add(Setting.of("ebb.namenode.lease-soft-limit", "1m", Values::seconds));
  public static final Setting<Duration> LEASE_HARD_LIMIT =
      add(Setting.of("dfs.namenode.lease-hard-limit-sec", "20m", Values::seconds));
  public static final Setting<Duration> BLOCK_TOKEN_LIFETIME =
      add(Setting.of("dfs.block.access.token.lifetime", "10m", Values::tokenLifetime));
  public static final Setting<Double> MOVE_MAX_FILL =
      add(Setting.of("ebb.move.max-disk-fill", "0.9", Values::share));
  public static final Setting<List<WebhookUrl>> WEBHOOKS =
      add(Setting.secret("ebb.drain.webhooks", WebhookUrl::parseAll));

  // Ceilings on drains and repair, which change without a restart

  public static final Setting<Optional<Integer>> MAX_STREAMS =
      add(Setting.optional("dfs.namenode.replication.max-streams", Values::positive));
  public static final Setting<Optional<Integer>> WORK_MULTIPLIER =
      add(
          Setting.optional(
              "dfs.namenode.replication.work.multiplier.per.iteration", Values::positive));
  public static final Setting<Optional<Double>> INVALIDATE_SHARE =
      add(Setting.optional("dfs.namenode.invalidate.work.pct.per.iteration", Values::share));
  public static final Setting<Duration> PENDING_TIMEOUT =
      add(Setting.of("dfs.namenode.reconstruction.pending.timeout-sec", "5m", Values::seconds));
  public static final Setting<Duration> DECOMMISSION_INTERVAL =
      add(Setting.of("dfs.namenode.decommission.interval", "30s", Values::seconds));
  public static final Setting<Optional<Integer>> DECOMMISSION_NODES =
      add(Setting.optional("dfs.namenode.decommission.nodes.per.interval", Values::positive));

  // High availability

  public static final Setting<Optional<List<NamenodeAddress>>> HA_NAMENODES =
      add(Setting.optional("ebb.ha.namenodes", Values::namenodes));
  public static final Setting<Optional<String>> HA_NAMENODE_ID =
      add(Setting.optional("dfs.ha.namenode.id", Values::name));
  public static final Setting<Optional<List<HostAndPort>>> ZOOKEEPER_QUORUM =
      add(Setting.optional("ha.zookeeper.quorum", Values::addresses));
  public static final Setting<String> ZOOKEEPER_PARENT =
      add(Setting.of("ha.zookeeper.parent-znode", "/ebb", Values::znode));
  public static final Setting<Duration> ZOOKEEPER_SESSION_TIMEOUT =
      add(Setting.of("ha.zookeeper.session-timeout.ms", "7s", Values::millis));
  public static final Setting<Duration> HEALTH_CHECK_INTERVAL =
      add(Setting.of("ha.health-monitor.check-interval.ms", "1s", Values::millis));
  public static final Setting<Duration> HEALTH_RPC_TIMEOUT =
      add(Setting.of("ha.health-monitor.rpc-timeout.ms", "6s", Values::millis));
  public static final Setting<HostAndPort> ZKFC_HTTP_ADDRESS =
      add(Setting.of("ebb.zkfc.http-address", "127.0.0.1:8019", Values::address));
  public static final Setting<Long> LOG_ROLL_SIZE =
      add(Setting.of("ebb.ha.log.roll-size", "64m", Units::parseSize));
  public static final Setting<Duration> LOG_ROLL_AGE =
      add(Setting.of("ebb.ha.log.roll-age", "10m", Values::seconds));
  public static final Setting<Long> LOG_MAX_SIZE =
      add(Setting.of("ebb.ha.log.max-size", "10g", Units::parseSize));

  // Journal node

  public static final Setting<Path> JOURNAL_DIR =
      add(new Setting<>("dfs.journalnode.edits.dir", "../data/journalnode", Values::path));
  public static final Setting<HostAndPort> JOURNAL_ADDRESS =
      add(Setting.of("dfs.journalnode.rpc-address", "127.0.0.1:8485", Values::address));
  public static final Setting<HostAndPort> JOURNAL_HTTP_ADDRESS =
      add(Setting.of("dfs.journalnode.http-address", "127.0.0.1:8480", Values::address));

  // The ZooKeeper of a local cluster

  public static final Setting<Path> ZOOKEEPER_DIR =
      add(new Setting<>("ebb.zookeeper.dir", "../data/zookeeper", Values::path));
  public static final Setting<HostAndPort> ZOOKEEPER_ADDRESS =
      add(Setting.of("ebb.zookeeper.address", "127.0.0.1:2181", Values::address));
  public static final Setting<HostAndPort> ZOOKEEPER_HTTP_ADDRESS =
      add(Setting.of("ebb.zookeeper.http-address", "127.0.0.1:2180", Values::address));

  // Mirror worker
  public static final Setting<HostAndPort> MIRROR_HTTP_ADDRESS =
      add(Setting.of("ebb.mirror-worker.http-address", "127.0.0.1:9880", Values::address));

  // Datanode

  public static final Setting<List<Path>> DATA_DIRS =
      add(new Setting<>("dfs.datanode.data.dir", "../data/datanode", Values::paths));
  public static final Setting<HostAndPort> DATANODE_ADDRESS =
      add(Setting.of("dfs.datanode.address", "127.0.0.1:9866", Values::address));
  public static final Setting<HostAndPort> TRANSFER_ADDRESS =
      add(Setting.of("ebb.datanode.transfer.address", "127.0.0.1:9867", Values::address));
  public static final Setting<HostAndPort> DATANODE_HTTP_ADDRESS =
      add(Setting.of("dfs.datanode.http.address", "127.0.0.1:9864", Values::address));
  public static final Setting<Optional<String>> DATANODE_HOSTNAME =
      add(Setting.optional("dfs.datanode.hostname", Values::host));
  public static final Setting<Optional<String>> DATANODE_NAME =
      add(Setting.optional("ebb.datanode.name", Values::name));
  public static final Setting<Optional<String>> RACK =
      add(Setting.optional("ebb.datanode.rack", Values::rack));
  public static final Setting<String> POOL =
      add(Setting.of("ebb.datanode.pool", "default", Values::name));
  public static final Setting<Boolean> POOL_PENDING =
      add(Setting.of("ebb.datanode.pool.pending", "false", Values::flag));
  public static final Setting<Long> DISK_RESERVED =
      add(Setting.of("dfs.datanode.du.reserved", "0", Units::parseSize));
  public static final Setting<Optional<Long>> DISK_CAPACITY =
      add(Setting.optional("ebb.datanode.capacity", Units::parseSize));
  public static final Setting<Optional<Duration>> SCAN_PERIOD =
      add(
          Setting.of(
              "dfs.datanode.scan.period.hours", Values.DEFAULT_SCAN_HOURS, Values::scanPeriod));

  private Settings() {}

  private static <T> Setting<T> add(Setting<T> setting) {
    BY_KEY.put(setting.key(), setting);
    return setting;
  }

  public static Map<String, Setting<?>> byKey() {
    return Collections.unmodifiableMap(BY_KEY);
  }
}
