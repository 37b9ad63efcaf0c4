package io.ebbfs.common.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import io.ebbfs.common.EbbException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WebhookUrlTest {
  private static Config with(String urls) throws EbbException {
    return Config.of(Path.of("."), Map.of(Settings.WEBHOOKS.key(), urls));
  }

  @Test
  void aListIsShownWithoutItsSecretsOrRepeats() throws EbbException {
    Config config =
        with("https://u:t0ken@a.example/t0ken?t0ken , http://[::1]:81/x,\thttp://[::1]:81/x,");

    assertThat(config.shown(Settings.WEBHOOKS))
        .isEqualTo("[https://a.example/..., http://[::1]:81/...]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a.example/t0ken",
        "ftp://a.example/t0ken",
        "http:///t0ken",
        "http://a.example:99999/t0ken",
        "http://a.example/t0ken%",
        "\"http://a.example/t0ken\"",
        "http://a.example/a,t0ken"
      })
  void aBadOneNamesTheKeyAndNotItself(String url) {
    assertThatThrownBy(() -> with(url))
        .hasMessageContainingAll("ebb.drain.webhooks", "is not a URL")
        .satisfies(e -> assertThat(Throwables.getStackTraceAsString(e)).doesNotContain("t0ken"));
  }
}
