package io.ebbfs.cli.shell;

import static io.ebbfs.common.security.Credential.TOKEN_FILE_VARIABLE;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.UNAUTHENTICATED;

import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.HaAdmin;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.security.Secrets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one run of a command works with. */
public final class Context {
  public static final String DEFAULT_CLUSTER_DIR = ".ebb";
  public static final String CONF_DIR_VARIABLE = "EBB_CONF_DIR";

  private final Invocation invocation;
  private final Console console;
  private final CommonOptions options;
  private @Nullable Config config;

  public Context(Invocation invocation, Console console, CommonOptions options) {
    this.invocation = invocation;
    this.console = console;
    this.options = options;
  }

  public Invocation invocation() {
    return invocation;
  }

  public Console console() {
    return console;
  }

  /** Whether {@code --json} was given. */
  public boolean json() {
    return options.json;
  }

  /** The {@code -D} settings, in the order given. */
  public Map<String, String> overrides() {
    return Collections.unmodifiableMap(options.overrides);
  }

  /** A local path from the command line, made absolute. */
  public Path localPath(String given) {
    return invocation.workingDir().resolve(given);
  }

  /** The conf directory that {@code --conf} or {@code EBB_CONF_DIR} names. */
  public Optional<Path> namedConfDir() {
    return Optional.ofNullable(options.confDir)
        .or(
            () ->
                Optional.ofNullable(invocation.environment().get(CONF_DIR_VARIABLE))
                    .filter(dir -> !dir.isEmpty()))
        .map(this::localPath);
  }

  /** The cluster's settings under the overrides. The first call warns of unknown keys. */
  public Config config() throws EbbException {
    if (config == null) {
      Path dir = namedConfDir().orElseGet(this::defaultConfDir);
      refuseNearMiss(dir);
      if (Files.notExists(dir.resolve(Config.FILE_NAME))) {
        throw new EbbException(
            NOT_FOUND,
            "There is no %s in %s; name a conf directory with --conf or %s, or run 'ebb cluster"
                + " start'.",
            Config.FILE_NAME,
            dir,
            CONF_DIR_VARIABLE);
      }
      config = Config.load(dir, options.overrides);
      config.warnings().forEach(console::warn);
    }
    return config;
  }

  public Credential credential() throws EbbException {
    Credential credential =
        Credential.ofUser(config(), invocation.environment(), invocation.workingDir());
    Path token = Secrets.of(config()).token();
    boolean chosen =
        namedConfDir().isPresent()
            || Files.isDirectory(localConfDir())
            || !invocation.environment().getOrDefault(TOKEN_FILE_VARIABLE, "").isEmpty();
    if (chosen || !Files.notExists(token)) {
      return credential;
    }
    // Ebb's own conf directory was the last resort, so it may well be a cluster that is missing.
    return () -> {
      throw new EbbException(
          UNAUTHENTICATED,
          "There is no local cluster in %s, and no token in %s; run 'ebb cluster start', name a"
              + " conf directory with --conf or %s, or have an admin run 'ebb token create' and"
              + " name the token's file with %s.",
          localPath(DEFAULT_CLUSTER_DIR),
          token,
          CONF_DIR_VARIABLE,
          TOKEN_FILE_VARIABLE);
    };
  }

  public EbbClient client() throws EbbException {
    return EbbClient.connect(config(), credential());
  }

  public EbbAdmin admin() throws EbbException {
    return EbbAdmin.connect(config(), credential());
  }

  public HaAdmin haAdmin() throws EbbException {
    return HaAdmin.connect(config(), credential());
  }

  /** People name the settings file, or a local cluster's directory, in place of the one between. */
  private static void refuseNearMiss(Path given) throws EbbException {
    Path meant = Files.isRegularFile(given) ? given.getParent() : given.resolve("conf");
    if (meant != null
        && !Files.exists(given.resolve(Config.FILE_NAME))
        && Files.exists(meant.resolve(Config.FILE_NAME))) {
      throw new EbbException(NOT_FOUND, "%s is not a conf directory; name %s.", given, meant);
    }
  }

  private Path localConfDir() {
    return localPath(DEFAULT_CLUSTER_DIR).resolve("conf");
  }

  private Path defaultConfDir() {
    Path local = localConfDir();
    return Files.isDirectory(local) ? local : invocation.home().resolve("conf");
  }
}
