package io.ebbfs.cli.daemon;

import static io.ebbfs.common.config.Settings.JOURNAL_HTTP_ADDRESS;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.ha.journal.JournalNode;
import java.io.IOException;
import picocli.CommandLine.Command;

/** Runs a journal node. */
@Command(
    name = "journalnode",
    description =
        "Runs one of the three journal nodes of a pair in the foreground until SIGTERM, logging to"
            + " standard error.",
    footerHeading = "%nExamples:%n",
    footer = "  ebb journalnode --conf /etc/ebb")
public final class JournalNodeCommand implements Action {
  @Override
  public ExitCode run(Context context) throws IOException, InterruptedException {
    Foreground.prepare(context).run("journal node", JOURNAL_HTTP_ADDRESS, JournalNode::start);

    return ExitCode.DONE;
  }
}
