package io.ebbfs.cli.daemon;

import static io.ebbfs.common.config.Settings.ZOOKEEPER_HTTP_ADDRESS;
import static io.ebbfs.common.config.Settings.ZOOKEEPER_QUORUM;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.common.Daemon;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.ha.zookeeper.EmbeddedZooKeeper;
import java.io.IOException;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the ZooKeeper of a pair that has no ensemble. */
@Command(
    name = "zookeeper",
    description =
        "Runs one ZooKeeper server in the foreground until SIGTERM, for a pair that has no"
            + " ensemble. While it is down there is no failover.",
    footerHeading = "%nExamples:%n",
    footer = "  ebb zookeeper -formatIfBlank -D ebb.zookeeper.dir=/tmp/zk")
public final class ZooKeeperCommand implements Action {
  @Option(
      names = "-formatIfBlank",
      description = "Also does what 'ebb zkfc -formatZK' does, if that has not been done.")
  private boolean formatIfBlank;

  @Override
  public ExitCode run(Context context) throws IOException, InterruptedException {
    Foreground.prepare(context).run("ZooKeeper server", ZOOKEEPER_HTTP_ADDRESS, this::start);
    return ExitCode.DONE;
  }

  private Daemon start(Config config) throws EbbException {
    Daemon server = EmbeddedZooKeeper.start(config);
    try {
      if (formatIfBlank) {
        PairSetUp.formatZnodeIfBlank(
            config.with(Map.of(ZOOKEEPER_QUORUM.key(), server.address().toString())));
      }
      return server;
    } catch (EbbException e) {
      server.close();
      throw e;
    }
  }
}
