package io.ebbfs.cli.mirror;

import static java.util.stream.Collectors.joining;

import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Table;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.MirrorList;
import io.ebbfs.proto.MirrorPace;
import io.ebbfs.proto.MirrorRule;
import io.ebbfs.proto.MirrorStatus;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(
    name = "list",
    description = "Shows the rule of each target.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb mirror list", "  ebb mirror list /tables --json"})
final class MirrorListCommand extends MirrorReport {

  @Override
  void print(Console console, MirrorList list) {
    try (Table table = new Table(console, "  ", -1, -1, -1, -1, -1)) {
      table.add("BUCKET", "TARGET", "ADDRESS", "ITS BUCKET", "STATE", "OPTIONS");
      for (MirrorStatus mirror : list.getMirrorsList()) {
        MirrorRule rule = mirror.getRule();
        table.add(
            mirror.getBucket(),
            rule.getName(),
            mirror.getAddress(),
            rule.getTarget().getBucket(),
            rule.getPaused() ? "paused" : "active",
            optionsOf(rule));
      }
    }
  }

  /** As they would be given. */
  private static String optionsOf(MirrorRule rule) {
    MirrorPace pace = rule.getPace();
    return Stream.of(
            rule.getPrefix().isEmpty() ? "" : "--prefix " + rule.getPrefix().substring(1),
            rule.getSync() ? "--sync" : "",
            rule.getPurges() ? "--purges" : "",
            rule.getDeleteMarkers() ? "" : "--no-delete-markers",
            rule.getReplicaMetadata() ? "--replica-metadata" : "",
            pace.getLimit() == 0 ? "" : "--limit " + Units.size(pace.getLimit()).replace(" ", ""),
            "--workers " + pace.getWorkers(),
            "--large-workers " + pace.getLargeWorkers())
        .filter(option -> !option.isEmpty())
        .collect(joining(" "));
  }
}
