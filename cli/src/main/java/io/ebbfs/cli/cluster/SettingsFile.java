package io.ebbfs.cli.cluster;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.google.common.collect.Maps;
import io.ebbfs.common.text.Printable;
import io.ebbfs.common.text.TextFile;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;

/** Writes settings as a person would, and keeps the lines that a person has added. */
final class SettingsFile {
  private static final long MAX_BYTES = 1 << 20;

  private SettingsFile() {}

  static Map<String, String> read(Path file) throws IOException {
    Properties settings = new Properties();
    settings.load(new StringReader(TextFile.read(file, MAX_BYTES)));
    return Maps.fromProperties(settings);
  }

  static void create(Path file, String comment, Map<String, String> settings) throws IOException {
    write(file, comment.lines().map(line -> "# " + line).toList(), settings);
  }

  static void update(Path file, Map<String, String> settings) throws IOException {
    write(file, TextFile.read(file, MAX_BYTES).lines().toList(), settings);
  }

  private static void write(Path file, List<String> before, Map<String, String> settings)
      throws IOException {
    List<String> lines = new ArrayList<>(before);
    settings.forEach(
        (key, value) -> {
          // A value that goes on in the next line stays, and loses to the later one.
          lines.removeIf(
              Pattern.compile("(?i)\\s*" + Pattern.quote(key) + "[\\s=:].*(?<!\\\\)")
                  .asMatchPredicate());
          lines.add(key + "=" + Printable.of(value.replace("\\", "\\\\")));
        });
    Path draft = file.resolveSibling(file.getFileName() + ".new");
    Files.write(draft, lines);
    Files.move(draft, file, ATOMIC_MOVE);
  }
}
