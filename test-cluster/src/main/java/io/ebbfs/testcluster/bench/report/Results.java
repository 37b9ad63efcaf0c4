package io.ebbfs.testcluster.bench.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableMap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The samples of the trials that have passed their checks. */
public final class Results {
  private final String conditions;
  private final List<Sample> samples = new ArrayList<>();

  /** {@code conditions} is a line about the machine and the options. */
  public Results(String conditions) {
    this.conditions = conditions;
  }

  public void addAll(List<Sample> more) {
    samples.addAll(more);
  }

  String conditions() {
    return conditions;
  }

  List<Sample> of(Figure figure, Side side) {
    return samples.stream().filter(each -> each.figure() == figure && each.side() == side).toList();
  }

  Optional<Spread> spread(Figure figure, Side side) {
    List<Double> values = of(figure, side).stream().map(Sample::value).toList();
    return values.isEmpty() ? Optional.empty() : Optional.of(Spread.of(values));
  }

  /** A target gets none unless both of its sides have been measured. */
  List<Verdict> verdicts() {
    return Target.ALL.stream().flatMap(target -> target.judge(this).stream()).toList();
  }

  public void writeTo(Path dir) throws IOException {
    Files.writeString(dir.resolve("results.txt"), Tables.of(this));
    Files.writeString(dir.resolve("results.svg"), Chart.of(this));
    new ObjectMapper()
        .writerWithDefaultPrettyPrinter()
        .writeValue(
            dir.resolve("results.json").toFile(),
            ImmutableMap.of("conditions", conditions, "verdicts", verdicts(), "samples", samples));
  }
}
