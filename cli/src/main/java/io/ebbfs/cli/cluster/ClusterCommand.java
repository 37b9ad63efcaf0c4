package io.ebbfs.cli.cluster;

import static picocli.CommandLine.ScopeType.INHERIT;

import io.ebbfs.cli.shell.Context;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Groups the commands for local clusters, and finds the one that they mean. */
@Command(
    name = "cluster",
    description = "Runs a cluster of real processes on this machine.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      StartCommand.class,
      StatusCommand.class,
      AddDatanodeCommand.class,
      StopCommand.class,
      RestartCommand.class
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb cluster start --datanodes 6 --racks 2",
      "  ebb cluster restart dn2",
      "  ebb cluster stop"
    })
public final class ClusterCommand {
  @Option(
      names = "--dir",
      paramLabel = "DIR",
      scope = INHERIT,
      description =
          "The cluster's directory (default: that of --conf or EBB_CONF_DIR, or else .ebb).")
  private @Nullable String dir;

  /** Without {@code --dir}, a conf directory that is named picks the cluster that it is in. */
  ClusterDir dir(Context context) {
    if (dir != null) {
      return at(context.localPath(dir));
    }
    return context
        .namedConfDir()
        .map(conf -> at(conf.resolve("..")))
        .filter(ClusterDir::exists)
        .orElseGet(() -> at(context.localPath(Context.DEFAULT_CLUSTER_DIR)));
  }

  private static ClusterDir at(Path root) {
    return new ClusterDir(root.normalize());
  }
}
