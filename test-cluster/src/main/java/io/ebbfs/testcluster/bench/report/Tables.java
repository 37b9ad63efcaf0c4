package io.ebbfs.testcluster.bench.report;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.FormatMethod;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.ToDoubleFunction;

/** Results as text. */
public final class Tables {
  private static final String FIGURE_ROW = "  %-8s %4s %10s %-24s %8s %8s %8s %8s";
  private static final String VERDICT_ROW = "%-54s %7s  %-14s %-15s %s";

  private Tables() {}

  public static String of(Results results) {
    StringBuilder text = new StringBuilder(results.conditions() + "\n\n");
    line(text, FIGURE_ROW, "", "", "", "", "CPU s:", "", "", "");
    line(text, FIGURE_ROW, "", "runs", "median", "(range)", "servers", "client", "other", "syncs");
    for (Figure figure : Figure.values()) {
      StringBuilder rows = new StringBuilder();
      for (Side side : Side.values()) {
        results
            .spread(figure, side)
            .ifPresent(spread -> row(rows, side, spread, results.of(figure, side)));
      }
      if (!rows.isEmpty()) {
        line(text, "%s (%s)", figure.title(), figure.unit());
        text.append(rows);
      }
    }
    if (!results.verdicts().isEmpty()) {
      line(text.append('\n'), VERDICT_ROW, "", "Ebb is", "times", "target", "");
      results.verdicts().forEach(verdict -> row(text, verdict));
    }
    return text.toString();
  }

  private static void row(StringBuilder text, Side side, Spread spread, List<Sample> samples) {
    List<Usage> usages = samples.stream().map(Sample::usage).filter(Objects::nonNull).toList();
    line(
        text,
        FIGURE_ROW,
        side.title(),
        spread.runs(),
        number(spread.median()),
        "(" + number(spread.least()) + " to " + number(spread.most()) + ")",
        median("%.2f", usages, Usage::serverCpuSeconds),
        median("%.2f", usages, Usage::clientCpuSeconds),
        median("%.2f", usages, Usage::otherCpuSeconds),
        median("%,.0f", usages, Usage::syncs));
  }

  private static void row(StringBuilder text, Verdict verdict) {
    line(
        text,
        VERDICT_ROW,
        verdict.figure().title(),
        number(verdict.ratio()),
        verdict.yardstick(),
        (verdict.bound() == Target.Bound.AT_MOST ? "at most " : "at least ")
            + number(verdict.target()),
        verdict.met() ? "met" : "MISSED");
  }

  private static String median(String format, List<Usage> usages, ToDoubleFunction<Usage> part) {
    List<Double> values = usages.stream().map(part::applyAsDouble).toList();
    return values.isEmpty() ? "" : String.format(Locale.ROOT, format, Spread.of(values).median());
  }

  /** One sample, with the CPU seconds of each process. */
  public static String of(Sample sample) {
    StringBuilder text = new StringBuilder();
    Figure figure = sample.figure();
    line(
        text,
        "  %s: %s %s (of %,d)",
        figure.title(),
        number(sample.value()),
        figure.unit(),
        sample.count());
    Usage usage = sample.usage();
    if (usage != null) {
      line(
          text,
          "      %.2f s, %,d syncs, %,d MiB written; CPU s: %s, other %.2f",
          usage.seconds(),
          usage.syncs(),
          usage.writtenBytes() >> 20,
          usage.cpuSeconds().entrySet().stream()
              .map(each -> String.format(Locale.ROOT, "%s %.2f", each.getKey(), each.getValue()))
              .collect(joining(", ")),
          usage.otherCpuSeconds());
    }
    return text.toString();
  }

  /** With at least three digits that count. */
  static String number(double value) {
    int decimals = value >= 100 ? 0 : value >= 10 ? 1 : value >= 1 ? 2 : 3;
    return String.format(Locale.ROOT, "%,." + decimals + "f", value);
  }

  @FormatMethod
  private static void line(StringBuilder text, String format, Object... arguments) {
    text.append(String.format(Locale.ROOT, format, arguments).stripTrailing()).append('\n');
  }
}
