package io.ebbfs.common.config;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import com.google.common.base.CharMatcher;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Printable;
import io.ebbfs.common.text.Spelling;
import io.ebbfs.common.text.TextFile;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** A conf directory's settings with overrides on top. Every value is checked when it is loaded. */
public final class Config {
  public static final String FILE_NAME = "ebb.properties";
  private static final long MAX_FILE_BYTES = 1 << 20;

  private final Path dir;
  private final Map<String, String> overrides;
  private final Map<String, String> texts = new TreeMap<>();
  private final List<X509Certificate> authorities;

  private Config(
      Path dir,
      Map<String, String> saved,
      Map<String, String> overrides,
      List<X509Certificate> authorities)
      throws EbbException {
    this.authorities = List.copyOf(authorities);
    this.dir = dir.toAbsolutePath().normalize();
    this.overrides = Map.copyOf(overrides);
    for (Map<String, String> layer : List.of(saved, overrides)) {
      layer.forEach((key, text) -> texts.put(normalKey(key), trim(text)));
    }
    for (Setting<?> setting : Settings.byKey().values()) {
      check(setting);
    }
  }

  /** Reads {@code ebb.properties} in {@code dir}. */
  public static Config load(Path dir, Map<String, String> overrides) throws EbbException {
    return new Config(dir, read(dir.resolve(FILE_NAME)), overrides, List.of());
  }

  /** Settings with no file behind them. Relative paths start at {@code dir}. */
  public static Config of(Path dir, Map<String, String> settings) throws EbbException {
    return new Config(dir, Map.of(), settings, List.of());
  }

  /** Every setting at its default, in the working directory. */
  public static Config defaults() {
    try {
      return of(Path.of(""), Map.of());
    } catch (EbbException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The file as it is now, under the same overrides. */
  public Config reload() throws EbbException {
    return load(dir, overrides).trusting(authorities);
  }

  /** These settings with more overrides on top. */
  public Config with(Map<String, String> more) throws EbbException {
    Map<String, String> all = new TreeMap<>();
    for (Map<String, String> layer : List.of(overrides, more)) {
      layer.forEach((key, text) -> all.put(normalKey(key), text));
    }
    return new Config(dir, texts, all, authorities);
  }

  /** For a client that has no conf directory: these take the place of {@code ebb.tls.ca}. */
  public Config trusting(List<X509Certificate> certificates) throws EbbException {
    return new Config(dir, texts, overrides, certificates);
  }

  /** Empty unless {@link #trusting} gave some. */
  public List<X509Certificate> authorities() {
    return authorities;
  }

  public Path dir() {
    return dir;
  }

  public <T> T get(Setting<T> setting) {
    return setting.parser().parse(text(setting), dir);
  }

  public boolean isSet(Setting<?> setting) {
    return !texts.getOrDefault(setting.key(), "").isEmpty();
  }

  /** The value as it was written, or the default. */
  public String text(Setting<?> setting) {
    return isSet(setting) ? texts.getOrDefault(setting.key(), "") : setting.defaultText();
  }

  /** As {@link #text}, but fit for output and logs. */
  public String shown(Setting<?> setting) {
    return setting.secret() && isSet(setting) ? String.valueOf(get(setting)) : text(setting);
  }

  /** A sentence for each unknown key, with its nearest match. */
  public List<String> warnings() {
    return texts.keySet().stream()
        .filter(key -> !Settings.byKey().containsKey(key))
        .map(
            key ->
                "The setting %s is unknown and has no effect; did you mean %s?"
                    .formatted(
                        Printable.of(key),
                        Spelling.nearest(key, Settings.byKey().keySet()).orElseThrow()))
        .toList();
  }

  private void check(Setting<?> setting) throws EbbException {
    try {
      get(setting);
    } catch (IllegalArgumentException e) {
      throw new EbbException(
              INVALID_ARGUMENT,
              "The setting %s cannot be %s: %s.",
              setting.key(),
              setting.secret() ? "used" : "'" + Printable.of(text(setting)) + "'",
              Printable.of(String.valueOf(e.getMessage())))
          .causedBy(e);
    }
  }

  private static Map<String, String> read(Path file) throws EbbException {
    String text = TextFile.read(file, MAX_FILE_BYTES);
    Map<String, String> saved = new TreeMap<>();
    // Lines arrive here in order, so of two spellings of a key the later one wins.
    Properties lines =
        new Properties() {
          @Override
          public synchronized Object put(Object key, Object value) {
            saved.put(normalKey((String) key), (String) value);
            return value;
          }
        };
    try {
      // Properties does not take a no-break space, as pasted from a web page, for a space.
      lines.load(new StringReader(text.replace((char) 0xa0, ' ')));
    } catch (IOException | IllegalArgumentException e) {
      throw new EbbException(
              INVALID_ARGUMENT,
              "Cannot read %s: it has a malformed Unicode escape; write a backslash as two.",
              file)
          .causedBy(e);
    }
    return saved;
  }

  private static String normalKey(String key) {
    return trim(key).toLowerCase(Locale.ROOT);
  }

  private static String trim(String text) {
    return CharMatcher.whitespace().trimFrom(text);
  }
}
