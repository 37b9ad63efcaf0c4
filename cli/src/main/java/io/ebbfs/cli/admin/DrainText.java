package io.ebbfs.cli.admin;

import io.ebbfs.cli.shell.ProgressBar;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.DrainStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A drain in words. */
final class DrainText {
  private DrainText() {}

  static boolean isFinished(DrainStatus drain) {
    return drain.getState() == AdminState.DECOMMISSIONED;
  }

  /** All that {@code drain status} says of one drain. */
  static List<String> details(DrainStatus drain) {
    if (isFinished(drain)) {
      return List.of(verdict(drain));
    }
    List<String> lines = new ArrayList<>();
    lines.add(drain.getNode() + ": " + Labels.state(drain.getState()) + ", " + remaining(drain));
    lines.add(
        "  Started %s by %s; last progress %s."
            .formatted(
                Labels.time(drain.getStartedMillis()),
                drain.getStartedBy() == DrainStatus.Origin.HOSTS_FILE
                    ? "the hosts file"
                    : "a command",
                Labels.time(Math.max(drain.getLastProgressMillis(), drain.getStartedMillis()))));
    addCount(lines, "Blocks only on leaving nodes", drain.getDecommissionOnlyReplicas());
    addCount(lines, "Blocks of open files", drain.getUnderReplicatedInOpenFiles());
    addCount(lines, "Failed copies", drain.getFailedCopies());
    drain.getBlockedList().forEach(blocked -> lines.add("  " + obstacle(drain, blocked)));
    return lines;
  }

  private static void addCount(List<String> lines, String label, long count) {
    if (count > 0) {
      lines.add(String.format(Locale.ROOT, "  %s: %,d", label, count));
    }
  }

  static String verdict(DrainStatus drain) {
    Duration took =
        Duration.ofMillis(Math.max(0, drain.getFinishedMillis() - drain.getStartedMillis()));
    return "%s is decommissioned (%s, %s, in %s). It can be removed safely."
        .formatted(
            drain.getNode(),
            Units.count(drain.getBlocksTotal(), "block"),
            Units.size(drain.getBytesTotal()),
            Units.time(took));
  }

  static String bar(DrainStatus drain) {
    return drain.getNode()
        + " "
        + (isFinished(drain)
            ? ProgressBar.bar(1, 1) + " decommissioned"
            : ProgressBar.bar(drain.getBytesTotal() - drain.getBytesLeft(), drain.getBytesTotal())
                + " "
                + remaining(drain));
  }

  /** For example "12 of 80 blocks left (1.5 GiB), 300.0 MiB/s, 5.0 s to go". */
  static String remaining(DrainStatus drain) {
    String text =
        String.format(
            Locale.ROOT,
            "%,d of %s left (%s)",
            drain.getBlocksLeft(),
            Units.count(drain.getBlocksTotal(), "block"),
            Units.size(drain.getBytesLeft()));
    if (drain.getBytesPerSecond() > 0) {
      text += ", " + Units.size(drain.getBytesPerSecond()) + "/s";
    }
    if (drain.getEtaSeconds() > 0) {
      text += ", " + Units.time(Duration.ofSeconds(drain.getEtaSeconds())) + " to go";
    }
    return text;
  }

  static String obstacle(DrainStatus drain, Blocked blocked) {
    String blocks =
        blocked.getBlocks() == 0 ? "" : ", " + Units.count(blocked.getBlocks(), "block");
    String files =
        blocked.getFilesCount() == 0 ? "" : " Files: " + String.join(", ", blocked.getFilesList());
    return "%s is held up (%s%s): %s%s"
        .formatted(drain.getNode(), blocked.getReason(), blocks, blocked.getRemedy(), files);
  }
}
