package io.ebbfs.testcluster;

import static io.ebbfs.testcluster.Workbench.CHECKOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.testcluster.Scrape.Family;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What docs/monitoring.md promises. */
final class MonitoringPage {
  /** They take TLS, a webhook, a failed call, or a drain that is blocked or has a pace. */
  private static final Set<String> OCCASIONAL =
      Set.of(
          "ebb_tls_certificate_seconds_left",
          "ebb_webhooks_delivered_total",
          "ebb_webhooks_failed_tries_total",
          "ebb_webhooks_abandoned_total",
          "ebb_rpc_errors_total",
          "ebb_drain_blocked_blocks",
          "ebb_drain_eta_seconds");

  private final String text = Files.readString(CHECKOUT.resolve("docs/monitoring.md"));

  MonitoringPage() throws IOException {}

  String scrapeConfig() {
    return find("(?s)```yaml\n(.*?)```", text).findFirst().orElseThrow().group(1);
  }

  List<Family> metrics() {
    return metricsIn(text);
  }

  /** The page has exactly the metrics under these headings, but for occasional ones. */
  void assertLists(Scrape scrape, List<String> headings) {
    List<Family> listed =
        headings.stream().flatMap(heading -> metricsIn(section(heading)).stream()).toList();
    assertThat(scrape.families())
        .hasSameSizeAs(scrape.names())
        .isSubsetOf(listed)
        .containsAll(listed.stream().filter(each -> !OCCASIONAL.contains(each.name())).toList());
  }

  /** The attributes of a bean, or the fields of a list of nodes. */
  List<String> partsOf(String name) {
    return quoted(
        find("(?m)^\\| `" + name + "` \\| (.*)", section("Beans"))
            .findFirst()
            .orElseThrow()
            .group(1));
  }

  private String section(String heading) {
    return find("(?s)### " + heading + "\n(.*?)\n#", text).findFirst().orElseThrow().group(1);
  }

  private static List<Family> metricsIn(String part) {
    return find("(?m)^\\| `(ebb_\\w+)` \\| (\\w+) \\|(.*)\\| (.+) \\|$", part)
        .map(
            row ->
                new Family(
                    row.group(1), row.group(2), Set.copyOf(quoted(row.group(3))), row.group(4)))
        .toList();
  }

  private static List<String> quoted(String cell) {
    return find("`(.+?)`", cell).map(word -> word.group(1)).toList();
  }

  static Stream<MatchResult> find(String pattern, String within) {
    return Pattern.compile(pattern).matcher(within).results();
  }
}
