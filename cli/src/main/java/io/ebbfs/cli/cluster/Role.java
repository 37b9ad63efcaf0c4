package io.ebbfs.cli.cluster;

import static io.ebbfs.common.config.Settings.DATANODE_ADDRESS;
import static io.ebbfs.common.config.Settings.DATANODE_HTTP_ADDRESS;
import static io.ebbfs.common.config.Settings.JOURNAL_ADDRESS;
import static io.ebbfs.common.config.Settings.JOURNAL_HTTP_ADDRESS;
import static io.ebbfs.common.config.Settings.MIRROR_HTTP_ADDRESS;
import static io.ebbfs.common.config.Settings.NAMENODE_ADDRESS;
import static io.ebbfs.common.config.Settings.NAMENODE_HTTP_ADDRESS;
import static io.ebbfs.common.config.Settings.TRANSFER_ADDRESS;
import static io.ebbfs.common.config.Settings.ZKFC_HTTP_ADDRESS;
import static io.ebbfs.common.config.Settings.ZOOKEEPER_ADDRESS;
import static io.ebbfs.common.config.Settings.ZOOKEEPER_HTTP_ADDRESS;

import com.google.common.net.HostAndPort;
import io.ebbfs.common.config.Setting;
import java.util.List;
import java.util.Locale;

/** A kind of daemon, in the order in which they are listed. */
@SuppressWarnings("ImmutableEnumChecker") // Settings are constants.
enum Role {
  NAMENODE("nn", List.of(NAMENODE_ADDRESS, NAMENODE_HTTP_ADDRESS)),
  ZKFC("zkfc", List.of(ZKFC_HTTP_ADDRESS)),
  JOURNALNODE("jn", List.of(JOURNAL_ADDRESS, JOURNAL_HTTP_ADDRESS)),
  ZOOKEEPER("zk", List.of(ZOOKEEPER_ADDRESS, ZOOKEEPER_HTTP_ADDRESS)),
  DATANODE("dn", List.of(DATANODE_ADDRESS, TRANSFER_ADDRESS, DATANODE_HTTP_ADDRESS)),
  MIRROR_WORKER("mirror", List.of(MIRROR_HTTP_ADDRESS));

  private final String prefix;
  private final List<Setting<HostAndPort>> ports;

  Role(String prefix, List<Setting<HostAndPort>> ports) {
    this.prefix = prefix;
    this.ports = ports;
  }

  /** A member's name is this and a number. */
  String prefix() {
    return prefix;
  }

  /** Its main address comes first, and that of its HTTP pages last. */
  List<Setting<HostAndPort>> ports() {
    return ports;
  }

  /** Its name in JSON, and the subcommand that runs it. */
  String command() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
