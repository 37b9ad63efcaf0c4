package io.ebbfs.cli.drain;

import com.google.common.collect.Comparators;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.DrainStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Shows drains going on: as bars on a terminal, and elsewhere as lines at growing intervals. */
final class DrainProgress implements AutoCloseable {
  private static final int MOST_BARS = 12;
  private static final Duration SHORTEST_GAP = Duration.ofSeconds(1);
  private static final Duration LONGEST_GAP = Duration.ofMinutes(1);

  /** An obstacle that clears sooner, as a report on its way does, is not worth a line. */
  private static final Duration BRIEF = Duration.ofMillis(500);

  private record Obstacle(String node, Blocked.Reason reason) {}

  private record Seen(Duration since, boolean told) {}

  private final Console console;
  private Map<Obstacle, Seen> obstacles = Map.of();
  private Duration nextLinesAt = Duration.ZERO;

  DrainProgress(Console console) {
    this.console = console;
  }

  void show(List<DrainStatus> drains, Duration waited) {
    tellOfNewObstacles(drains, waited);
    if (console.isTerminal()) {
      console.showLive(bars(drains));
    } else if (waited.compareTo(nextLinesAt) >= 0) {
      drains.stream()
          .filter(drain -> DrainText.isInProgress(drain) && drain.getBlocksLeft() > 0)
          .forEach(drain -> console.note(drain.getNode() + ": " + DrainText.remaining(drain)));
      nextLinesAt =
          waited.plus(Comparators.min(Comparators.max(waited, SHORTEST_GAP), LONGEST_GAP));
    }
  }

  private void tellOfNewObstacles(List<DrainStatus> drains, Duration waited) {
    Map<Obstacle, Seen> present = new HashMap<>();
    for (DrainStatus drain : drains) {
      for (Blocked blocked : drain.getBlockedList()) {
        Obstacle obstacle = new Obstacle(drain.getNode(), blocked.getReason());
        Seen seen = obstacles.getOrDefault(obstacle, new Seen(waited, false));
        if (!seen.told() && waited.minus(seen.since()).compareTo(BRIEF) >= 0) {
          console.note(DrainText.obstacle(drain, blocked));
          seen = new Seen(seen.since(), true);
        }
        present.put(obstacle, seen);
      }
    }
    obstacles = present;
  }

  /** Few enough for a small window, since lines that have scrolled away cannot be redrawn. */
  private static List<String> bars(List<DrainStatus> drains) {
    if (drains.size() <= MOST_BARS) {
      return drains.stream().map(DrainText::bar).toList();
    }
    List<DrainStatus> running = drains.stream().filter(DrainText::isInProgress).toList();
    List<String> lines = new ArrayList<>();
    running.stream().limit(MOST_BARS).map(DrainText::bar).forEach(lines::add);
    lines.add(running.size() + " of " + Units.count(drains.size(), "drain") + " in progress");
    return lines;
  }

  @Override
  public void close() {
    console.erase();
  }
}
