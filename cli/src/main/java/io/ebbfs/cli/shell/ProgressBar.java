package io.ebbfs.cli.shell;

import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** One line that shows how far a job has come. Any thread may update it, however often. */
public final class ProgressBar implements AutoCloseable {
  private static final long REDRAW_NANOS = Duration.ofMillis(100).toNanos();
  private static final int WIDTH = 20;

  private final Console console;
  private final String label;
  private long drawnNanos = System.nanoTime();
  private boolean closed;

  ProgressBar(Console console, String label) {
    this.console = console;
    this.label = label;
  }

  /** For example {@code [#####---------------] 25%}. */
  public static String bar(long done, long total) {
    double share = total <= 0 ? 0 : Math.max(0, Math.min(1, (double) done / total));
    int filled = (int) (share * WIDTH);
    return String.format(
        Locale.ROOT,
        "[%s%s] %3d%%",
        "#".repeat(filled),
        "-".repeat(WIDTH - filled),
        (int) (share * 100));
  }

  /**
   * Redraws the line, at most ten times a second.
   *
   * @param detail follows the bar, for example "12 of 80 files, 1.5 MiB/s"
   */
  public synchronized void update(long done, long total, String detail) {
    long now = System.nanoTime();
    if (console.isTerminal() && !closed && now - drawnNanos >= REDRAW_NANOS) {
      drawnNanos = now;
      console.showLive(List.of(label + " " + bar(done, total) + " " + detail));
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    console.erase();
  }
}
