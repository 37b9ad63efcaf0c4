package io.ebbfs.common.config;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import com.google.common.collect.Lists;
import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import java.util.List;

/**
 * Where one namenode is.
 *
 * @param id empty for a namenode that is alone
 */
public record NamenodeAddress(String id, HostAndPort address) {
  /** The two of a pair, or the one that is alone. */
  public static List<NamenodeAddress> all(Config config) {
    return config
        .get(Settings.HA_NAMENODES)
        .orElseGet(() -> List.of(new NamenodeAddress("", config.get(Settings.NAMENODE_ADDRESS))));
  }

  public static boolean isPair(Config config) {
    return config.get(Settings.HA_NAMENODES).isPresent();
  }

  /** The namenode that this process is, or watches. */
  public static NamenodeAddress own(Config config) throws EbbException {
    List<NamenodeAddress> all = all(config);
    String id = isPair(config) ? config.get(Settings.HA_NAMENODE_ID).orElse("") : "";
    return all.stream()
        .filter(namenode -> namenode.id().equals(id))
        .findFirst()
        .orElseThrow(
            () ->
                new EbbException(
                    INVALID_ARGUMENT,
                    "Set %s to say which namenode this is: %s.",
                    Settings.HA_NAMENODE_ID.key(),
                    String.join(" or ", Lists.transform(all, NamenodeAddress::id))));
  }
}
