package io.ebbfs.common.config;

import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/**
 * One key of {@code ebb.properties}.
 *
 * @param defaultText the value when the key is absent or empty
 * @param secret its text is never shown, only that of its value
 */
public record Setting<T>(String key, String defaultText, Parser<T> parser, boolean secret) {
  Setting(String key, String defaultText, Parser<T> parser) {
    this(key, defaultText, parser, false);
  }

  /** Turns text into a value, or throws an IllegalArgumentException that says what it expected. */
  @FunctionalInterface
  public interface Parser<T> {
    T parse(String text, Path confDir);
  }

  static <T> Setting<T> of(String key, String defaultText, Function<String, T> parser) {
    return new Setting<>(key, defaultText, (text, confDir) -> parser.apply(text));
  }

  static <T> Setting<T> secret(String key, Function<String, T> parser) {
    return new Setting<>(key, "", (text, confDir) -> parser.apply(text), true);
  }

  static <T> Setting<Optional<T>> optional(String key, Parser<T> parser) {
    return new Setting<>(
        key,
        "",
        (text, confDir) ->
            text.isEmpty() ? Optional.empty() : Optional.of(parser.parse(text, confDir)));
  }

  static <T> Setting<Optional<T>> optional(String key, Function<String, T> parser) {
    return optional(key, (text, confDir) -> parser.apply(text));
  }
}
