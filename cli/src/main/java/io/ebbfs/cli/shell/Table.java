package io.ebbfs.cli.shell;

import com.google.common.base.Strings;
import java.util.ArrayList;
import java.util.List;

/** Prints rows in columns. It aligns a batch at a time, so a table of any length fits in memory. */
public final class Table implements AutoCloseable {
  private static final int BATCH_ROWS = 1000;

  private final Console console;
  private final String gap;
  private final int[] widths;
  private final List<String[]> rows = new ArrayList<>();

  /**
   * Takes each column's least width, as in {@code printf}: a negative one aligns to the left. A
   * cell past the last of these is not padded.
   */
  public Table(Console console, String gap, int... widths) {
    this.console = console;
    this.gap = gap;
    this.widths = widths.clone();
  }

  public void add(String... cells) {
    for (int i = 0; i < widths.length; i++) {
      widths[i] = Integer.signum(widths[i]) * Math.max(Math.abs(widths[i]), cells[i].length());
    }
    rows.add(cells);
    if (rows.size() == BATCH_ROWS) {
      flush();
    }
  }

  private void flush() {
    for (String[] cells : rows) {
      for (int i = 0; i < widths.length; i++) {
        cells[i] =
            widths[i] < 0
                ? Strings.padEnd(cells[i], -widths[i], ' ')
                : Strings.padStart(cells[i], widths[i], ' ');
      }
      console.print(String.join(gap, cells));
    }
    rows.clear();
  }

  @Override
  public void close() {
    flush();
  }
}
