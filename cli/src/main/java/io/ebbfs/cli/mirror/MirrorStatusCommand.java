package io.ebbfs.cli.mirror;

import io.ebbfs.cli.shell.Console;
import io.ebbfs.proto.MirrorList;
import io.ebbfs.proto.MirrorStatus;
import picocli.CommandLine.Command;

@Command(
    name = "status",
    description = "Shows the backlog, lag, rate and failures of each target.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb mirror status",
      "  ebb mirror status /tables --json | jq '.mirrors[].lagSeconds'"
    })
final class MirrorStatusCommand extends MirrorReport {

  @Override
  void print(Console console, MirrorList list) {
    for (MirrorStatus mirror : list.getMirrorsList()) {
      console.print(MirrorText.headline(mirror));
      MirrorText.details(mirror).forEach(line -> console.print("  " + line));
    }
    MirrorText.lackOfWorkers(list).ifPresent(console::warn);
  }
}
