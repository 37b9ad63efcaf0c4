package io.ebbfs.testcluster.bench.report;

import static io.ebbfs.testcluster.bench.report.Side.COPY;
import static io.ebbfs.testcluster.bench.report.Side.EBB;
import static io.ebbfs.testcluster.bench.report.Side.HDFS;
import static io.ebbfs.testcluster.bench.report.Target.Bound.AT_LEAST;
import static io.ebbfs.testcluster.bench.report.Target.Bound.AT_MOST;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** What Ebb's median must be, as a multiple of a yardstick. */
record Target(Figure figure, Bound bound, double multiple, Yardstick yardstick) {
  static final List<Target> ALL =
      List.of(
          against(HDFS, Figure.SMALL_WRITE, AT_LEAST, 8),
          against(HDFS, Figure.SMALL_DRAIN, AT_MOST, 1 / 4.0),
          against(COPY, Figure.SMALL_DRAIN, AT_MOST, 1.5),
          within(1.2, Figure.SMALL_REPAIR, "its drain", Figure.SMALL_DRAIN, 1),
          against(HDFS, Figure.SMALL_READ_P99, AT_MOST, 0.5),
          against(HDFS, Figure.LARGE_DRAIN, AT_MOST, 1 / 1.5),
          against(COPY, Figure.LARGE_DRAIN, AT_MOST, 1.15),
          within(1.2, Figure.LARGE_REPAIR, "its drain", Figure.LARGE_DRAIN, 1),
          against(HDFS, Figure.LARGE_READ_P99, AT_MOST, 0.5),
          against(HDFS, Figure.STREAM_WRITE, AT_LEAST, 1),
          against(HDFS, Figure.STREAM_WRITE_CPU, AT_MOST, 0.7),
          against(HDFS, Figure.STREAM_READ, AT_LEAST, 1.5),
          against(HDFS, Figure.PREAD_P50, AT_MOST, 1),
          against(HDFS, Figure.MKDIR, AT_LEAST, 1.2),
          against(HDFS, Figure.CREATE, AT_LEAST, 2),
          against(HDFS, Figure.STAT, AT_LEAST, 1.2),
          against(HDFS, Figure.LIST, AT_LEAST, 1.2),
          against(HDFS, Figure.RENAME, AT_LEAST, 1.2),
          against(HDFS, Figure.DELETE, AT_LEAST, 1.2),
          new Target(
              Figure.MILLION_HEAP, AT_MOST, 1, new Yardstick("100 B", any -> Optional.of(100.0))),
          against(HDFS, Figure.MILLION_ANSWER, AT_MOST, 0.5),
          against(HDFS, Figure.MILLION_READY, AT_MOST, 0.5),
          against(HDFS, Figure.MILLION_STALL, AT_MOST, 0.1),
          against(HDFS, Figure.LS, AT_MOST, 0.5),
          against(HDFS, Figure.FIRST_WRITE, AT_MOST, 0.5),
          within(1.3, Figure.TENFOLD_DRAIN, "10 of a tenth", Figure.SMALL_DRAIN, 10),
          within(1.3, Figure.TENFOLD_LOAD, "at a tenth", Figure.MILLION_LOAD, 1),
          within(1.3, Figure.TENFOLD_HEAP, "at a tenth", Figure.MILLION_HEAP, 1),
          within(1.3, Figure.TENFOLD_READY, "10 of a tenth", Figure.MILLION_READY, 10));

  enum Bound {
    AT_MOST,
    AT_LEAST
  }

  record Yardstick(String name, Function<Results, Optional<Double>> value) {}

  private static Target against(Side side, Figure figure, Bound bound, double multiple) {
    return new Target(figure, bound, multiple, medianOf(side.title(), figure, side, 1));
  }

  private static Target within(double multiple, Figure figure, String name, Figure own, int times) {
    return new Target(figure, AT_MOST, multiple, medianOf(name, own, EBB, times));
  }

  private static Yardstick medianOf(String name, Figure figure, Side side, int times) {
    return new Yardstick(
        name, results -> results.spread(figure, side).map(spread -> times * spread.median()));
  }

  Optional<Verdict> judge(Results results) {
    return results
        .spread(figure, EBB)
        .flatMap(ebb -> yardstick.value().apply(results).map(other -> ebb.median() / other))
        .map(ratio -> new Verdict(figure, yardstick.name(), ratio, bound, multiple, allows(ratio)));
  }

  private boolean allows(double ratio) {
    return bound == AT_MOST ? ratio <= multiple : ratio >= multiple;
  }
}
