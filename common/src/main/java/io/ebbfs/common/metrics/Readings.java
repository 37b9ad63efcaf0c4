package io.ebbfs.common.metrics;

import com.codahale.metrics.Counting;
import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import com.google.common.collect.Table;
import com.google.common.collect.Tables;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/**
 * Figures of one moment, by name and labels. As the value of a gauge, it lets that one gauge give
 * many figures that agree with each other, and leave out those that do not apply.
 */
public final class Readings {
  private final Table<String, Map<String, String>, Double> numbers = byName();
  private final Table<String, Map<String, String>, Latencies.Counts> latencies = byName();

  private static <V> Table<String, Map<String, String>, V> byName() {
    return Tables.newCustomTable(new TreeMap<>(), LinkedHashMap::new);
  }

  /** Reads each metric once, which may block. */
  public static Readings of(MetricRegistry metrics) {
    Readings all = new Readings();
    metrics
        .getMetrics()
        .forEach(
            (name, metric) -> {
              Object value =
                  metric instanceof Gauge<?> gauge
                      ? gauge.getValue()
                      : ((Counting) metric).getCount();
              if (value instanceof Readings several) {
                all.addAll(several);
              } else {
                all.add(name, ((Number) value).doubleValue());
              }
            });
    return all;
  }

  /** A constant as the value of a label. */
  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  public Readings add(String name, double value) {
    return add(name, Map.of(), value);
  }

  public Readings add(String name, long value) {
    return add(name, Map.of(), value);
  }

  public Readings add(String name, boolean holds) {
    return add(name, Map.of(), holds);
  }

  public Readings add(String name, Map<String, String> labels, boolean holds) {
    return add(name, labels, holds ? 1 : 0);
  }

  public Readings add(String name, Map<String, String> labels, long value) {
    return add(name, labels, (double) value);
  }

  /** Figures of the same name and labels add up. */
  public Readings add(String name, Map<String, String> labels, double value) {
    numbers.row(name).merge(labels, value, Double::sum);
    return this;
  }

  public Readings add(String name, Map<String, String> labels, Latencies.Counts counts) {
    latencies.put(name, labels, counts);
    return this;
  }

  public Readings addAll(Readings more) {
    more.numbers.rowMap().forEach((name, row) -> row.forEach((by, value) -> add(name, by, value)));
    latencies.putAll(more.latencies);
    return this;
  }

  public Map<String, Map<Map<String, String>, Double>> numbers() {
    return Collections.unmodifiableMap(numbers.rowMap());
  }

  public Map<String, Map<Map<String, String>, Latencies.Counts>> latencies() {
    return Collections.unmodifiableMap(latencies.rowMap());
  }
}
