package io.ebbfs.cli.mirror;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Poller;
import io.ebbfs.cli.shell.Quantities;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.MirrorList;
import io.ebbfs.proto.MirrorStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "wait",
    description = {
      "Waits until all changes have been shipped, and any resync has ended.",
      "Exits 1 on the timeout."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb mirror wait /tables", "  ebb mirror wait /tables --target dr --timeout 10m"})
final class MirrorWaitCommand implements Action {

  /** A worker may take so long to find a namenode that has just started. */
  private static final Duration QUIET_FOR = Duration.ofSeconds(3);

  @Mixin private Chosen chosen = new Chosen();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Gives up after this long, such as 30s or 10m (default: never).")
  private @Nullable String timeout;

  @Override
  public ExitCode run(Context context) throws IOException, InterruptedException {
    Duration patience = Quantities.timeout(timeout);
    Console console = context.console();
    MirrorList list = follow(context, patience);
    if (list.getMirrorsCount() == 0) {
      console.warn(chosen.bucket() + " is not mirrored, so none of it is at another site.");
    }
    if (context.json()) {
      console.printJson(new MirrorsJson(list));
    }

    if (!behind(list).isEmpty()) {
      for (MirrorStatus mirror : behind(list)) {
        console.note(MirrorText.headline(mirror));
        MirrorText.details(mirror).forEach(line -> console.note("  " + line));
      }
      MirrorText.lackOfWorkers(list).ifPresent(console::warn);
      console.error(
          "Not all was shipped within %s; the work goes on.".formatted(Units.time(patience)));
      return ExitCode.FAILED;
    }
    if (!context.json()) {
      list.getMirrorsList().forEach(mirror -> console.print(MirrorText.headline(mirror)));
    }
    return ExitCode.DONE;
  }

  private MirrorList follow(Context context, Duration patience)
      throws EbbException, InterruptedException {
    Console console = context.console();
    Set<String> said = new HashSet<>();
    try (Poller<MirrorList> poller = new Poller<>(context, chosen::status)) {
      MirrorList list = poller.first();
      while (!behind(list).isEmpty() && poller.waited().compareTo(patience) < 0) {
        if (poller.waited().compareTo(QUIET_FOR) > 0) {
          Stream.concat(
                  MirrorText.lackOfWorkers(list).stream(),
                  behind(list).stream().flatMap(mirror -> MirrorText.troubles(mirror).stream()))
              .filter(said::add)
              .forEach(console::note);
        }
        console.showLive(
            behind(list).stream()
                .map(mirror -> mirror.getRule().getName() + ": " + MirrorText.backlog(mirror))
                .toList());
        list = poller.next().orElse(list);
      }
      return list;
    } finally {
      console.erase();
    }
  }

  private static List<MirrorStatus> behind(MirrorList list) {
    return list.getMirrorsList().stream().filter(mirror -> !mirror.getCaughtUp()).toList();
  }
}
