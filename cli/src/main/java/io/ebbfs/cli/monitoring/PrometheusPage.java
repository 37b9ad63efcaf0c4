package io.ebbfs.cli.monitoring;

import com.codahale.metrics.MetricRegistry;
import com.google.common.base.CharMatcher;
import io.ebbfs.common.metrics.Latencies;
import io.ebbfs.common.metrics.Readings;
import io.prometheus.metrics.config.EscapingScheme;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.ClassicHistogramBuckets;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot;
import io.prometheus.metrics.model.snapshots.HistogramSnapshot.HistogramDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricMetadata;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** The body of {@code /metrics}. */
public final class PrometheusPage {
  public static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

  private PrometheusPage() {}

  /** It adds the figures of the JVM, and may block for a few seconds. */
  public static byte[] of(MetricRegistry all) {
    Readings readings = Readings.of(all).addAll(Jvm.readings());
    List<MetricSnapshot> families = new ArrayList<>();
    readings.numbers().forEach((name, series) -> families.add(numbers(name, series)));
    readings.latencies().forEach((name, series) -> families.add(histogram(name, series)));
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try {
      PrometheusTextFormatWriter.create()
          .write(text, new MetricSnapshots(families), EscapingScheme.UNDERSCORE_ESCAPING);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toByteArray();
  }

  private static MetricSnapshot numbers(String name, Map<Map<String, String>, Double> series) {
    if (Catalogue.of(name).isCounter()) {
      return new CounterSnapshot(
          metadata(name),
          points(
              series,
              (by, value) -> CounterDataPointSnapshot.builder().labels(by).value(value).build()));
    }
    return new GaugeSnapshot(
        metadata(name),
        points(
            series,
            (by, value) -> GaugeDataPointSnapshot.builder().labels(by).value(value).build()));
  }

  private static MetricSnapshot histogram(
      String name, Map<Map<String, String>, Latencies.Counts> series) {
    return new HistogramSnapshot(
        metadata(name),
        points(
            series,
            (by, counts) ->
                HistogramDataPointSnapshot.builder()
                    .labels(by)
                    .classicHistogramBuckets(
                        ClassicHistogramBuckets.of(
                            Latencies.BOUNDS_SECONDS.toArray(), counts.buckets().toArray()))
                    .sum(counts.totalSeconds())
                    .build()));
  }

  private static MetricMetadata metadata(String name) {
    return new MetricMetadata(
        "ebb_" + CharMatcher.anyOf(".-").replaceFrom(name, '_'), Catalogue.of(name).help());
  }

  private static <V, P> List<P> points(
      Map<Map<String, String>, V> series, BiFunction<Labels, V, P> point) {
    List<P> points = new ArrayList<>();
    series.forEach(
        (by, value) -> {
          Labels.Builder labels = Labels.builder();
          by.forEach(labels::label);
          points.add(point.apply(labels.build(), value));
        });
    return points;
  }
}
