package io.ebbfs.testcluster.sim;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;

/** How much happened in some runs, to show that they were not idle. */
final class Totals {
  enum Count {
    EVENTS("events"),
    FAULTS("faults"),
    COPIES("copies"),
    DELETES("deletes"),
    DECOMMISSIONED("nodes decommissioned"),
    VERIFIED("of them with --verify"),
    MAINTAINED("in maintenance"),
    REMOVED("removed"),
    STOPPED("stops on a yes"),
    POLICIES("policies set"),
    FAILOVERS("failovers"),
    REFUSED("commands refused for their epoch");

    private final String words;

    Count(String words) {
      this.words = words;
    }
  }

  private final Map<Count, Long> counts = new EnumMap<>(Count.class);

  void count(Count what, long more) {
    counts.merge(what, more, Long::sum);
  }

  long of(Count what) {
    return counts.getOrDefault(what, 0L);
  }

  void add(Totals other) {
    other.counts.forEach(this::count);
  }

  @Override
  public String toString() {
    return Arrays.stream(Count.values())
        .map(what -> String.format(Locale.ROOT, "%,d %s", of(what), what.words))
        .collect(joining(", "));
  }
}
