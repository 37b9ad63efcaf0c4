package io.ebbfs.testcluster.bench.report;

import static io.ebbfs.testcluster.bench.report.Side.COPY;
import static io.ebbfs.testcluster.bench.report.Side.EBB;
import static io.ebbfs.testcluster.bench.report.Side.HDFS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Path;
import java.util.Arrays;
import javax.xml.parsers.DocumentBuilderFactory;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultsTest {
  private final Results results = new Results("2 cores & <more>");

  private void measured(Figure figure, Side side, double... values) {
    results.addAll(
        Arrays.stream(values).mapToObj(each -> new Sample(figure, side, each, 1, null)).toList());
  }

  private void assertVerdicts(Tuple... yardstickRatioAndMet) {
    assertThat(results.verdicts())
        .extracting(Verdict::yardstick, Verdict::ratio, Verdict::met)
        .containsExactly(yardstickRatioAndMet);
  }

  @Test
  void anOutlierMovesTheRangeAndNotTheMedian() {
    measured(Figure.LS, EBB, 90, 1, 2);
    measured(Figure.LS, HDFS, 4, 1, 2, 3);
    assertThat(results.spread(Figure.LS, EBB)).contains(new Spread(2, 1, 90, 3));
    assertThat(results.spread(Figure.LS, HDFS)).contains(new Spread(2.5, 1, 4, 4));
  }

  @Test
  void aTimeMustBeLowEnoughForEachYardstick() {
    measured(Figure.SMALL_DRAIN, EBB, 2);
    measured(Figure.SMALL_DRAIN, HDFS, 8);
    measured(Figure.SMALL_DRAIN, COPY, 1);
    assertVerdicts(tuple("HDFS", 0.25, true), tuple("cp+sync", 2.0, false));
  }

  @Test
  void aRateMustBeHighEnough() {
    measured(Figure.CREATE, EBB, 150);
    measured(Figure.CREATE, HDFS, 100);
    measured(Figure.STAT, EBB, 150);
    measured(Figure.STAT, HDFS, 100);
    assertVerdicts(tuple("HDFS", 1.5, false), tuple("HDFS", 1.5, true));
  }

  @Test
  void growthIsJudgedPerBlockAndWhatWasNotMeasuredIsNotJudged() {
    measured(Figure.SMALL_DRAIN, EBB, 2);
    measured(Figure.TENFOLD_DRAIN, EBB, 25);
    measured(Figure.LS, HDFS, 1);
    assertVerdicts(tuple("10 of a tenth", 1.25, true));
  }

  @Test
  void aMissIsInTheTableTheChartAndTheJson(@TempDir Path dir) throws Exception {
    measured(Figure.MILLION_HEAP, EBB, 125);
    results.writeTo(dir);

    assertThat(dir.resolve("results.txt")).content().containsPattern("1.25 +100 B .* MISSED");
    assertThat(
            DocumentBuilderFactory.newDefaultInstance()
                .newDocumentBuilder()
                .parse(dir.resolve("results.svg").toFile())
                .getDocumentElement()
                .getTextContent())
        .contains("0.800, missed", "2 cores & <more>");
    JsonNode json = new ObjectMapper().readTree(dir.resolve("results.json").toFile());
    assertThat(json.at("/verdicts/0/met").asText()).isEqualTo("false");
    assertThat(json.at("/samples/0/value").asDouble()).isEqualTo(125);
  }
}
