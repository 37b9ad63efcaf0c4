package io.ebbfs.testcluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.io.OutputStream;

/** Prometheus's own checker. Without it on the PATH, the test is skipped from there on. */
final class Promtool {
  private Promtool() {}

  static void check(Scrape scrape) throws IOException, InterruptedException {
    assertThat(feed(scrape.text(), "check", "metrics")).isEmpty();
  }

  /** Returns what it printed. It must succeed. */
  static String run(String... arguments) throws IOException, InterruptedException {
    return feed("", arguments);
  }

  private static String feed(String input, String... arguments)
      throws IOException, InterruptedException {
    Process tool;
    try {
      tool =
          new ProcessBuilder(Lists.asList("promtool", arguments)).redirectErrorStream(true).start();
    } catch (IOException e) {
      String why = "Skipped, as promtool is not on the PATH; Debian's package prometheus has it.";
      System.err.println(why);
      return abort(why);
    }
    try (OutputStream in = tool.getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    }
    String output = new String(tool.getInputStream().readAllBytes(), UTF_8);
    assertThat(tool.waitFor()).as(output).isZero();
    return output;
  }
}
