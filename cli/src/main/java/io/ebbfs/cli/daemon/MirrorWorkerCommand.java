package io.ebbfs.cli.daemon;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.common.config.Settings;
import io.ebbfs.mirror.MirrorWorker;
import java.io.IOException;
import picocli.CommandLine.Command;

/** Runs a mirror worker. */
@Command(
    name = "mirror-worker",
    description = {
      "Runs a mirror worker in the foreground until SIGTERM, logging to standard error.",
      "It stores nothing, and several share the load."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb mirror-worker --conf /etc/ebb",
      "  ebb mirror-worker -D ebb.mirror-worker.http-address=127.0.0.1:0"
    })
public final class MirrorWorkerCommand implements Action {
  @Override
  public ExitCode run(Context context) throws IOException, InterruptedException {
    Foreground.prepare(context)
        .run("mirror worker", Settings.MIRROR_HTTP_ADDRESS, MirrorWorker::start);
    return ExitCode.DONE;
  }
}
