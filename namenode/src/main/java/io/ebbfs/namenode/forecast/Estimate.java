package io.ebbfs.namenode.forecast;

import static io.ebbfs.common.text.Units.count;
import static io.ebbfs.common.text.Units.size;

import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.replication.Prospect;
import io.ebbfs.proto.PastDrain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How long a drain would take, and a sentence on what that rests on. */
record Estimate(double seconds, String basis) {
  private static final long ASSUMED_BYTES_PER_SECOND = 100 << 20;
  private static final int ASSUMED_COPIES_PER_SECOND = 1000;
  private static final int MEASUREMENTS = 5;

  /** A far smaller drain spent its time starting and proving, and says little of the hardware. */
  private static final int MAX_EXTRAPOLATION = 100;

  /** Nodes that began to leave together, and so shared the hardware. */
  private record Measurement(Total moved, double seconds) {
    static Measurement of(PastDrain drain) {
      return new Measurement(
          new Total(drain.getBlocksMoved(), drain.getBytesMoved()),
          Math.max(1, drain.getEndedMillis() - drain.getStartedMillis()) / 1e3);
    }

    Measurement and(Measurement other) {
      return new Measurement(moved.plus(other.moved), Math.max(seconds, other.seconds));
    }

    boolean speaksFor(Total work) {
      return moved.blocks() * MAX_EXTRAPOLATION >= work.blocks()
          && moved.bytes() >= Math.max(1, work.bytes() / MAX_EXTRAPOLATION);
    }
  }

  /** The slowest of the hardware and the limits, of which 0 is none. History is newest first. */
  static Estimate of(Prospect prospect, long limit, long clusterLimit, List<PastDrain> history) {
    if (prospect.copies().blocks() == 0) {
      return new Estimate(0, "Nothing has to move.");
    }
    List<Estimate> bounds = new ArrayList<>();
    bounds.add(measured(prospect.copies(), history).orElseGet(() -> assumed(prospect.diskLoads())));
    if (limit > 0) {
      bounds.add(limited(prospect.limitedBytes(), limit, "The drain's limit of %s a second."));
    }
    if (clusterLimit > 0) {
      // Drains take turns, so the others get about as much as this one for as long as they last.
      long shared = Math.min(prospect.limitedBytes(), prospect.others().bytes());
      String basis =
          "The cluster's limit of %s a second"
              + (shared > 0 ? ", shared with the drains that are under way." : ".");
      bounds.add(limited(prospect.limitedBytes() + shared, clusterLimit, basis));
    }
    return Collections.max(bounds, Comparator.comparingDouble(Estimate::seconds));
  }

  private static Estimate limited(long bytes, long limit, String basis) {
    return new Estimate((double) bytes / limit, basis.formatted(size(limit)));
  }

  /** A drain is bound by bytes or by blocks and understates the other, so the best rates count. */
  private static Optional<Estimate> measured(Total work, List<PastDrain> history) {
    Map<Long, Measurement> byStart = new LinkedHashMap<>();
    for (PastDrain drain : history) {
      if (drain.getEnding() == PastDrain.Ending.FINISHED && !drain.getHeldBack()) {
        byStart.merge(drain.getStartedMillis(), Measurement.of(drain), Measurement::and);
      }
    }
    List<Measurement> last =
        byStart.values().stream().filter(past -> past.speaksFor(work)).limit(MEASUREMENTS).toList();
    if (last.isEmpty()) {
      return Optional.empty();
    }
    double byteRate = 0;
    double blockRate = 0;
    for (Measurement past : last) {
      byteRate = Math.max(byteRate, past.moved().bytes() / past.seconds());
      blockRate = Math.max(blockRate, past.moved().blocks() / past.seconds());
    }
    double byBytes = work.bytes() / byteRate;
    double byBlocks = work.blocks() / blockRate;
    String rate =
        byBytes >= byBlocks ? size(Math.round(byteRate)) : count(Math.round(blockRate), "block");
    return Optional.of(
        new Estimate(
            Math.max(byBytes, byBlocks),
            "Measured: %s a second, the best of %s that nothing held back."
                .formatted(rate, count(last.size(), "recent drain"))));
  }

  private static Estimate assumed(List<Total> diskLoads) {
    Total busiest = Collections.max(diskLoads, Comparator.comparingDouble(Estimate::diskSeconds));
    return new Estimate(
        diskSeconds(busiest),
        ("Assumed, as no drain like this has been measured: a disk moves %s or %d small blocks a"
                + " second, and the busiest would send or receive %s (%s).")
            .formatted(
                size(ASSUMED_BYTES_PER_SECOND),
                ASSUMED_COPIES_PER_SECOND,
                count(busiest.blocks(), "block"),
                size(busiest.bytes())));
  }

  private static double diskSeconds(Total load) {
    return (double) load.bytes() / ASSUMED_BYTES_PER_SECOND
        + (double) load.blocks() / ASSUMED_COPIES_PER_SECOND;
  }
}
