package io.ebbfs.cli.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import java.io.ByteArrayOutputStream;
import org.junit.jupiter.api.Test;

class DaemonLogTest {
  @Test
  void anEventIsOneLineWhateverItHolds() {
    ByteArrayOutputStream log = new ByteArrayOutputStream();

    new DaemonLog(log)
        .append(
            new LoggingEvent(
                "",
                new LoggerContext().getLogger("io.ebbfs.Monitor"),
                Level.WARN,
                "Cannot copy {}",
                new IllegalStateException("two\nlines"),
                new Object[] {"/a\nforged"}));

    assertThat(log.toString(UTF_8))
        .hasLineCount(1)
        .contains("WARN Monitor: Cannot copy /a\\u000aforged", "DaemonLogTest.java");
  }
}
