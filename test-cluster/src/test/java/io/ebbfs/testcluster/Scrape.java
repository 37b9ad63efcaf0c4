package io.ebbfs.testcluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import io.ebbfs.cli.monitoring.PrometheusPage;
import io.ebbfs.common.Daemon;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** A daemon's {@code /metrics}. */
record Scrape(String text) {
  record Family(String name, String type, Set<String> labels, String help) {}

  private static final Pattern HEADER =
      Pattern.compile("# HELP (\\S+) (.*)\n# TYPE \\1 (\\w+)\n(.*)");
  private static final Pattern LABEL = Pattern.compile("(\\w+)=\"(?:[^\"\\\\]|\\\\.)*+\"");

  static Scrape of(Daemon daemon) {
    return new Scrape(new String(PrometheusPage.of(daemon.metrics()), UTF_8));
  }

  /** Of the series that have all these labels, each written as on the page. NaN if none has. */
  double sum(String name, String... labels) {
    return text.lines()
        .filter(line -> line.startsWith(name + " ") || line.startsWith(name + "{"))
        .filter(line -> Arrays.stream(labels).allMatch(line::contains))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
        .reduce(Double::sum)
        .orElse(Double.NaN);
  }

  List<String> names() {
    return Pattern.compile("# TYPE (\\S+)").matcher(text).results().map(it -> it.group(1)).toList();
  }

  /** Those that have a help text. */
  List<Family> families() {
    return HEADER
        .matcher(text)
        .results()
        .map(it -> new Family(it.group(1), it.group(3), labelsOf(it.group(4)), it.group(2)))
        .toList();
  }

  private static Set<String> labelsOf(String series) {
    return LABEL
        .matcher(series)
        .results()
        .map(label -> label.group(1))
        .filter(label -> !label.equals("le"))
        .collect(toSet());
  }
}
