package io.ebbfs.cli.daemon;

import static io.ebbfs.common.config.Settings.DATANODE_ADDRESS;
import static io.ebbfs.common.config.Settings.DATANODE_HTTP_ADDRESS;
import static io.ebbfs.common.config.Settings.TRANSFER_ADDRESS;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.datanode.DataNode;
import java.io.IOException;
import picocli.CommandLine.Command;

/** Runs a datanode. */
@Command(
    name = "datanode",
    description = "Runs a datanode in the foreground until SIGTERM, logging to standard error.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb datanode --conf /etc/ebb",
      "  ebb datanode -D dfs.datanode.data.dir=/disk1/ebb,/disk2/ebb"
    })
public final class DataNodeCommand implements Action {
  @Override
  public ExitCode run(Context context) throws IOException, InterruptedException {
    Foreground.prepare(context)
        .withRocksDb()
        .checkFree(DATANODE_ADDRESS)
        .checkFree(TRANSFER_ADDRESS)
        .run("datanode", DATANODE_HTTP_ADDRESS, DataNode::start);
    return ExitCode.DONE;
  }
}
