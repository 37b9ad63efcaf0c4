package io.ebbfs.testcluster;

import static io.ebbfs.testcluster.MonitoringPage.find;
import static io.ebbfs.testcluster.Workbench.CHECKOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.testcluster.Scrape.Family;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AlertRulesTest {
  private static final Path RULES = CHECKOUT.resolve("conf/ebb.alerts.yml");
  private static final Path CASES = Path.of("src/test/resources/ebb.alerts.test.yml");

  @Test
  void eachAlertHasACaseASummaryAndANextStep() throws IOException {
    List<String> alerts = all("alert: (\\w+)", RULES);

    assertThat(alerts).isNotEmpty().hasSameElementsAs(all("alertname=\"(\\w+)\"", CASES));
    for (String part : List.of("severity", "summary", "next_step")) {
      assertThat(all(part + ": (.+)", RULES)).hasSameSizeAs(alerts);
    }
  }

  /** Other tests hold the page's tables to what the daemons serve. */
  @Test
  void theRulesNameOnlyMetricsThatAreServed() throws IOException {
    assertThat(all("\\b(ebb_\\w+?)(?:_bucket)?\\b", RULES))
        .isNotEmpty()
        .isSubsetOf(new MonitoringPage().metrics().stream().map(Family::name).toList());
  }

  @Test
  void eachAlertFiresWhenItShouldAndNoOtherTime() throws Exception {
    assertThat(Promtool.run("check", "rules", "--lint-fatal", RULES.toString()))
        .contains("SUCCESS");
    assertThat(Promtool.run("test", "rules", CASES.toString())).contains("SUCCESS");
  }

  @Test
  void theDocumentedScrapeConfigIsValid(@TempDir Path dir) throws Exception {
    Path config =
        Files.writeString(dir.resolve("prometheus.yml"), new MonitoringPage().scrapeConfig());
    Files.copy(RULES, dir.resolve(RULES.getFileName()));
    Files.createFile(dir.resolve("ca.pem"));
    Files.createFile(dir.resolve("viewer.token"));

    assertThat(Promtool.run("check", "config", config.toString())).contains("rules found");
  }

  private static List<String> all(String pattern, Path file) throws IOException {
    return find(pattern, Files.readString(file)).map(found -> found.group(1)).toList();
  }
}
