package io.ebbfs.cli.drain;

import com.google.common.base.Ascii;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.cli.shell.ProgressBar;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.DrainsResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Drains in words. */
final class DrainText {
  private DrainText() {}

  /** A paused drain is too. */
  static boolean isInProgress(DrainStatus drain) {
    return drain.getState() == AdminState.DECOMMISSION_INPROGRESS
        || drain.getState() == AdminState.ENTERING_MAINTENANCE;
  }

  /** All that {@code drain status} says. */
  static List<String> status(DrainsResponse status) {
    List<String> lines = new ArrayList<>();
    status.getDrainsList().forEach(drain -> lines.addAll(details(drain)));
    status.getNotDrainingList().forEach(node -> lines.add(node + " is not being drained."));
    if (lines.isEmpty()) {
      lines.add("No node is being drained.");
    }
    if (status.getClusterLimit() > 0) {
      lines.add(clusterLimit(status));
    }
    return lines;
  }

  static String clusterLimit(DrainsResponse status) {
    return status.getClusterLimit() == 0
        ? "There is no limit on all planned moves together."
        : "All planned moves together are limited to "
            + Labels.rate(status.getClusterLimit())
            + ".";
  }

  static String headline(DrainStatus drain) {
    // Its name now means another node, which must not be switched off on the strength of this.
    String node = (drain.getReplaced() ? "The former " : "") + drain.getNode();
    return switch (drain.getState()) {
      case DECOMMISSIONED ->
          "%s is decommissioned (%s, %s, in %s). It can be removed safely."
              .formatted(
                  node,
                  Units.count(drain.getBlocksTotal(), "block"),
                  Units.size(drain.getBytesTotal()),
                  between(drain.getStartedMillis(), drain.getFinishedMillis()));
      case READ_ONLY -> node + " is read-only: it gets no new replicas, and nothing is moved.";
      case IN_MAINTENANCE ->
          "%s is in maintenance %s. It can be stopped.".formatted(node, window(drain));
      default -> node + ": " + Labels.state(drain.getState()) + ", " + remaining(drain);
    };
  }

  static List<String> details(DrainStatus drain) {
    List<String> lines = new ArrayList<>(List.of(headline(drain)));
    String started =
        "  Started %s by %s"
            .formatted(
                Labels.time(drain.getStartedMillis()),
                drain.getStartedBy() == DrainStatus.Origin.HOSTS_FILE
                    ? "the hosts file"
                    : "a command");
    if (isInProgress(drain)) {
      long lastProgress = Math.max(drain.getLastProgressMillis(), drain.getStartedMillis());
      lines.add(started + "; last progress " + Labels.time(lastProgress) + ".");
      addProgress(lines, drain);
    } else {
      lines.add(started + ".");
    }
    if (drain.getState() == AdminState.DECOMMISSIONED) {
      lines.add("  To remove it: ebb node remove " + Targets.of(drain));
    } else if (drain.getState() == AdminState.IN_MAINTENANCE
        && drain.getStartedBy() != DrainStatus.Origin.HOSTS_FILE) {
      lines.add("  To end it once the node is back: ebb drain cancel " + Targets.of(drain));
    }
    return lines;
  }

  private static void addProgress(List<String> lines, DrainStatus drain) {
    lines.add(
        "  Done: %s (%s of %s)"
            .formatted(
                Units.count(Math.max(0, drain.getBlocksTotal() - drain.getBlocksLeft()), "block"),
                Units.size(Math.max(0, drain.getBytesTotal() - drain.getBytesLeft())),
                Units.size(drain.getBytesTotal())));
    if (drain.getState() == AdminState.ENTERING_MAINTENANCE) {
      lines.add("  Window: " + window(drain));
    }
    if (drain.getLimit() > 0) {
      lines.add("  Limit: " + Labels.rate(drain.getLimit()));
    }
    if (drain.getVerify()) {
      lines.add(
          "  Verifying: " + Units.count(drain.getBlocksToVerify(), "block") + " to read again");
    }
    addCount(lines, "Blocks only on leaving nodes", drain.getDecommissionOnlyReplicas());
    addCount(lines, "Blocks of open files", drain.getUnderReplicatedInOpenFiles());
    addCount(lines, "Failed copies", drain.getFailedCopies());
    addCount(lines, "Copies refused by a leaving node", drain.getRefusals().getTargetLeaving());
    addCount(lines, "Copies refused by a full disk", drain.getRefusals().getTargetFull());
    drain.getBlockedList().forEach(blocked -> lines.add("  " + obstacle(drain, blocked)));
    if (drain.getPaused()) {
      lines.add("  To go on: ebb drain resume " + Targets.of(drain));
    }
  }

  private static void addCount(List<String> lines, String label, long count) {
    if (count > 0) {
      lines.add(String.format(Locale.ROOT, "  %s: %,d", label, count));
    }
  }

  private static String window(DrainStatus drain) {
    long ends = drain.getMaintenanceEndsMillis();
    return ends == 0 ? "until it is cancelled" : "until " + Labels.time(ends);
  }

  static String between(long fromMillis, long toMillis) {
    return Units.time(Duration.ofMillis(Math.max(0, toMillis - fromMillis)));
  }

  static String bar(DrainStatus drain) {
    if (!isInProgress(drain)) {
      return "%s %s %s"
          .formatted(
              drain.getNode(),
              ProgressBar.bar(1, 1),
              Ascii.toLowerCase(Labels.state(drain.getState())));
    }
    long done = drain.getBytesTotal() - drain.getBytesLeft();
    // Without the blocks, so that the time to go fits in 80 columns.
    return "%s %s %s left%s"
        .formatted(
            drain.getNode(),
            ProgressBar.bar(done, drain.getBytesTotal()),
            Units.size(drain.getBytesLeft()),
            pace(drain));
  }

  /** For example "12 of 80 blocks left (1.5 GiB), 300.0 MiB/s, 5.0 s to go". */
  static String remaining(DrainStatus drain) {
    return String.format(
        Locale.ROOT,
        "%,d of %s left (%s)%s",
        drain.getBlocksLeft(),
        Units.count(drain.getBlocksTotal(), "block"),
        Units.size(drain.getBytesLeft()),
        pace(drain));
  }

  private static String pace(DrainStatus drain) {
    if (drain.getPaused()) {
      return ", paused";
    }
    String text = "";
    if (drain.getBytesPerSecond() > 0) {
      text += ", " + Labels.rate(drain.getBytesPerSecond());
    }
    if (drain.getEtaSeconds() > 0) {
      text += ", " + Units.time(Duration.ofSeconds(drain.getEtaSeconds())) + " to go";
    }
    return text;
  }

  static String obstacle(DrainStatus drain, Blocked blocked) {
    return drain.getNode() + " is held up " + cause(blocked);
  }

  /** For example "(NO_SPACE, 4 blocks): Add a disk. Files: /a, /b". */
  static String cause(Blocked blocked) {
    String blocks =
        blocked.getBlocks() == 0 ? "" : ", " + Units.count(blocked.getBlocks(), "block");
    String files =
        blocked.getFilesCount() == 0 ? "" : " Files: " + String.join(", ", blocked.getFilesList());
    return "(%s%s): %s%s".formatted(blocked.getReason(), blocks, blocked.getRemedy(), files);
  }
}
