package io.ebbfs.cli.shell;

import static picocli.CommandLine.ScopeType.INHERIT;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that every subcommand inherits. They are read through {@link Context}. */
public final class CommonOptions {
  @Option(
      names = "--conf",
      paramLabel = "DIR",
      scope = INHERIT,
      order = 100,
      description =
          "The conf directory (default: EBB_CONF_DIR, else the local cluster's, else Ebb's own).")
  @Nullable String confDir;

  @Option(
      names = {"--help", "-help"},
      usageHelp = true,
      scope = INHERIT,
      order = 103,
      description = "Shows this help.")
  boolean help;

  final Map<String, String> overrides = new LinkedHashMap<>();
  boolean json;

  // These two are methods because picocli starts a field afresh at each level of subcommand.

  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      scope = INHERIT,
      order = 101,
      description = "Overrides a setting of ebb.properties.")
  void override(Map<String, String> settings) {
    overrides.putAll(settings);
  }

  @Option(names = "--json", scope = INHERIT, order = 102, description = "Reports in JSON.")
  void json(boolean given) {
    json |= given;
  }
}
