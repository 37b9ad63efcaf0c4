package io.ebbfs.testcluster.chaos;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import com.google.errorprone.annotations.FormatMethod;
import java.io.PrintStream;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a campaign did, and each promise that it saw broken. Thread-safe. */
final class Findings {
  /** What is checked. */
  enum Check {
    ACKNOWLEDGED_IS_KEPT,
    READS_ARE_RIGHT,
    LINEARIZABLE,
    DECOMMISSIONED_IS_SAFE,
    EXACTLY_RF,
    MIRROR_IS_WHOLE,
    NOTHING_QUEUED,
    NO_BUG_LOGGED,
    NO_LEAK,
    RECOVERS
  }

  private final Stopwatch running = Stopwatch.createStarted();
  private final PrintStream trace;
  private final Multiset<String> counts = TreeMultiset.create();
  private final List<String> broken = new ArrayList<>();

  Findings(PrintStream trace) {
    this.trace = trace;
  }

  synchronized void count(String what) {
    counts.add(what);
  }

  /** Counts it, and writes it in the trace with a time that the daemons' logs can be matched to. */
  synchronized void did(String kind, String details) {
    count(kind);
    trace.printf(
        Locale.ROOT,
        "%s %6.1f s  %s: %s%n",
        Instant.now().truncatedTo(ChronoUnit.MILLIS),
        running.elapsed().toMillis() / 1e3,
        kind,
        details);
  }

  @FormatMethod
  synchronized void broke(Check check, String format, @Nullable Object... arguments) {
    String line = check + ": " + String.format(Locale.ROOT, format, arguments);
    broken.add(line);
    did("BROKEN", line);
  }

  synchronized List<String> broken() {
    return List.copyOf(broken);
  }

  synchronized Multiset<String> counts() {
    return ImmutableMultiset.copyOf(counts);
  }
}
