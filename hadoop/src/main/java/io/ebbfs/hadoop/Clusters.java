package io.ebbfs.hadoop;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.security.Secrets;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Finds the cluster that a URI names. A URI only chooses among the clusters that the caller has a
 * token for, so no path can have a token sent elsewhere.
 */
final class Clusters {
  private static final String CONF_DIRS = "fs.ebb.conf.dir";
  private static final String TOKEN_FILE = "fs.ebb.token.file";
  private static final String SETTING_PREFIX = "fs.ebb.setting.";
  private static final String CONF_DIR_VARIABLE = "EBB_CONF_DIR";

  private Clusters() {}

  /** A job's tokens come first: its tasks act for who submitted it, wherever they run. */
  static Cluster find(URI uri, Configuration conf) throws IOException {
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    List<Cluster> known = new ArrayList<>(DelegationTokens.clustersOf(user));
    Optional<Cluster> delegated = named(uri, known);
    if (delegated.isPresent()) {
      return delegated.get();
    }
    if (user.getRealUser() != null) {
      throw new AccessControlException(
          ("%s cannot act for %s on %s, as Ebb believes only tokens; add a delegation token of"
                  + " that user's to the proxy user's credentials.")
              .formatted(user.getRealUser().getUserName(), user.getUserName(), rootOf(uri)));
    }
    known.addAll(configured(conf));
    return named(uri, known).orElseThrow(() -> unknown(uri, known));
  }

  private static Optional<Cluster> named(URI uri, List<Cluster> clusters) {
    return clusters.stream().filter(cluster -> cluster.isNamedBy(uri.getAuthority())).findFirst();
  }

  private static List<Cluster> configured(Configuration conf) throws EbbException {
    List<String> dirs = new ArrayList<>(conf.getTrimmedStringCollection(CONF_DIRS));
    Map<String, String> settings = conf.getPropsWithPrefix(SETTING_PREFIX);
    String tokenFile = conf.getTrimmed(TOKEN_FILE, "");
    String dirVariable = System.getenv().getOrDefault(CONF_DIR_VARIABLE, "");
    if (dirs.isEmpty() && !dirVariable.isEmpty()) {
      dirs.add(dirVariable);
    }
    // The two variables belong together, so that token is not for a cluster that Hadoop names.
    if (tokenFile.isEmpty() && (dirVariable.isEmpty() || isSameDir(dirVariable, dirs.get(0)))) {
      tokenFile = System.getenv().getOrDefault(Credential.TOKEN_FILE_VARIABLE, "");
    }

    List<Cluster> clusters = new ArrayList<>();
    if (!dirs.isEmpty()) {
      clusters.add(cluster(Config.load(Paths.get(dirs.get(0)), settings), tokenFile, true));
      for (String dir : dirs.subList(1, dirs.size())) {
        clusters.add(cluster(Config.load(Paths.get(dir), Map.of()), "", false));
      }
    } else {
      Config config = Config.of(Paths.get(""), settings);
      if (config.isSet(Settings.NAMENODE_ADDRESS) || config.isSet(Settings.HA_NAMENODES)) {
        clusters.add(cluster(config, tokenFile, true));
      }
    }
    return clusters;
  }

  private static boolean isSameDir(String one, String other) {
    return Paths.get(one)
        .toAbsolutePath()
        .normalize()
        .equals(Paths.get(other).toAbsolutePath().normalize());
  }

  private static Cluster cluster(Config config, String tokenFile, boolean isDefault) {
    var file =
        tokenFile.isEmpty() ? Secrets.of(config).token() : Paths.get(tokenFile).toAbsolutePath();
    return new Cluster(config, Credential.in(file), isDefault, file);
  }

  private static IOException unknown(URI uri, List<Cluster> known) {
    if (known.isEmpty()) {
      return new IOException(
          "No cluster is configured for %s; name its conf directory in %s or the Hadoop setting %s."
              .formatted(rootOf(uri), CONF_DIR_VARIABLE, CONF_DIRS));
    }
    return new IOException(
        "%s is not a cluster that there is a token for; write %s, or add its conf directory to %s."
            .formatted(
                rootOf(uri),
                known.stream().map(Cluster::name).distinct().collect(joining(" or ")),
                CONF_DIRS));
  }

  private static String rootOf(URI uri) {
    return Cluster.SCHEME + "://" + requireNonNullElse(uri.getAuthority(), "/");
  }
}
