package io.ebbfs.cli.dfs;

import io.ebbfs.cli.shell.Table;
import io.ebbfs.proto.FileStatus;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "-ls",
    description = {
      "Lists files and directories.",
      "The columns are mode, replication, owner, group, size, time of change and path."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb dfs -ls /",
      "  ebb dfs -ls -R -h /data",
      "  ebb dfs -ls -d '/logs/2027-*' --json"
    })
final class LsCommand extends FileAction {
  private static final int MAX_HELD_ENTRIES = 10_000;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm", Locale.ROOT);

  @Option(names = "-R", description = "Lists whole trees.")
  private boolean recursive;

  @Option(names = "-d", description = "Lists a directory itself, not its entries.")
  private boolean itself;

  @Mixin private SizeOption sizes = new SizeOption();

  @Parameters(
      paramLabel = "PATH",
      defaultValue = "/",
      description = "Paths or patterns (default: /).")
  private List<String> paths = new ArrayList<>();

  @Override
  void run(FileShell shell) throws IOException {
    Report.print(
        shell, "entries", report -> shell.forEach(paths, place -> list(shell, place, report)));
  }

  private void list(FileShell shell, EbbPlace place, Report report) throws IOException {
    try (Table table = new Table(shell.console(), " ", -10, 3, -1, -1, 10)) {
      FileShell.Task show =
          entry -> {
            FileStatus status = entry.listedStatus();
            report.add(entry, () -> table.add(row(status)), new StatusJson(status));
          };
      if (itself || !place.status().getDirectory()) {
        show.run(place);
      } else if (recursive) {
        shell.forChildren(place, child -> shell.forTree(child, show));
      } else if (shell.context().json()) {
        shell.forChildren(place, show);
      } else {
        showWithCount(shell, place, show);
      }
    }
  }

  /** The count comes first, so a directory that is too large to hold is listed twice. */
  private static void showWithCount(FileShell shell, EbbPlace directory, FileShell.Task show)
      throws IOException {
    List<EbbPlace> held = new ArrayList<>();
    AtomicLong count = new AtomicLong();
    shell.forChildren(
        directory,
        child -> {
          if (count.incrementAndGet() <= MAX_HELD_ENTRIES) {
            held.add(child);
          }
        });
    if (count.get() > 0) {
      shell.console().printf("Found %d items", count.get());
    }
    if (count.get() > MAX_HELD_ENTRIES) {
      shell.forChildren(directory, show);
      return;
    }
    for (EbbPlace child : held) {
      show.run(child);
    }
  }

  private String[] row(FileStatus status) {
    return new String[] {
      (status.getDirectory() ? "d" : "-") + Modes.letters(status.getMode()),
      status.getDirectory() ? "-" : Integer.toString(status.getReplication()),
      status.getOwner(),
      status.getGroup(),
      sizes.format(status.getLength()),
      TIME.format(Instant.ofEpochMilli(status.getModifiedMillis()).atZone(ZoneId.systemDefault())),
      status.getPath()
    };
  }
}
