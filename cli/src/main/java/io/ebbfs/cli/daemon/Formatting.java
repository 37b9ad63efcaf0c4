package io.ebbfs.cli.daemon;

import static io.ebbfs.common.config.Settings.NAME_DIR;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.common.security.Provisioning;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.namenode.NameNode;
import io.ebbfs.namenode.editlog.NameDirectory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Makes a namenode's directory together with the credentials of a new cluster: both or neither.
 * Each method returns the credentials' files that it made.
 */
final class Formatting {
  private Formatting() {}

  static List<Path> format(Config config) throws EbbException {
    try (Provisioning made = provision(config, "format")) {
      if (NamenodeAddress.isPair(config)) {
        PairSetUp.format(config, made);
      } else {
        NameNode.format(config);
      }
      return made.keep();
    }
  }

  static List<Path> restore(Config config, Path backup) throws EbbException {
    try (Provisioning made = provision(config, "restore into")) {
      NameNode.restore(config, backup);
      return made.keep();
    }
  }

  /** For a start that may format. A namespace that exists has keys somewhere, so it gets none. */
  static List<Path> provisionIfNew(Config config) throws EbbException {
    return NameNode.isFormatted(config) || Files.exists(Secrets.of(config).keys())
        ? List.of()
        : format(config);
  }

  private static Provisioning provision(Config config, String verb) throws EbbException {
    Path dir = config.get(NAME_DIR);
    if (Files.exists(dir)) {
      NameDirectory.requireBlank(dir, verb);
    }
    return Provisioning.begin(config);
  }
}
