package io.ebbfs.hadoop;

import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.common.config.Setting;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.Claims;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.security.Principal;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One cluster, and the token that is meant for it.
 *
 * @param isDefault whether {@code ebb:///path} means this one
 * @param tokenSource the same for two credentials that will show the same token
 */
record Cluster(Config config, Credential credential, boolean isDefault, Object tokenSource) {
  static final String SCHEME = "ebb";
  static final int DEFAULT_PORT = 8020;

  /** Those that a client goes by. The umask is not among them, as Hadoop's is applied instead. */
  private static final List<Setting<?>> CLIENT_SETTINGS =
      List.of(
          Settings.NAMENODE_ADDRESS,
          Settings.HA_NAMENODES,
          Settings.TLS,
          Settings.REPLICATION,
          Settings.BLOCK_SIZE,
          Settings.CLIENT_RETRY_FOR,
          Settings.SOCKET_TIMEOUT);

  List<HostAndPort> namenodes() {
    return NamenodeAddress.all(config).stream().map(NamenodeAddress::address).toList();
  }

  /** The same whichever of a pair a path names. */
  String name() {
    return SCHEME + "://" + namenodes().get(0);
  }

  /** Names are compared and never resolved. */
  boolean isNamedBy(@Nullable String authority) {
    return authority == null
        ? isDefault
        : namenodes().stream().anyMatch(namenode -> spells(authority, namenode));
  }

  private static boolean spells(String authority, HostAndPort namenode) {
    String address = namenode.toString();
    return address.equalsIgnoreCase(authority)
        || address.equalsIgnoreCase(authority + ":" + DEFAULT_PORT);
  }

  Map<String, String> clientSettings() {
    Map<String, String> settings = new TreeMap<>();
    for (Setting<?> setting : CLIENT_SETTINGS) {
      if (config.isSet(setting)) {
        settings.put(setting.key(), config.text(setting));
      }
    }
    return settings;
  }

  /** What the token says of its holder. Only the namenode can tell whether it is true. */
  Principal principal() throws EbbException {
    return Claims.of(credential.token()).principal();
  }
}
