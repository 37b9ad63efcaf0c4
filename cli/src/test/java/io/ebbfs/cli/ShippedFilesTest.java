package io.ebbfs.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Setting;
import io.ebbfs.common.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShippedFilesTest {
  @Test
  void theExampleSettingsAreValidEvenWhenUncommented(@TempDir Path dir) throws IOException {
    String example = Files.readString(Path.of("../conf/ebb.properties"));
    Files.writeString(dir.resolve(Config.FILE_NAME), example.replaceAll("(?m)^#(?=\\w)", ""));

    assertThat(Config.load(Path.of("../conf"), Map.of()).warnings()).isEmpty();
    assertThat(Config.load(dir, Map.of()).warnings()).isEmpty();
  }

  @Test
  void everySettingIsDocumentedWithItsDefault() throws IOException {
    String page = Files.readString(Path.of("../docs/configuration.md"));

    for (Setting<?> setting : Settings.byKey().values()) {
      String fallback = setting.defaultText().isEmpty() ? "" : "`" + setting.defaultText() + "`";
      assertThat(page).contains("| `" + setting.key() + "` | " + fallback);
    }
  }

  @Test
  void whatTheDocsLinkToIsInTheTarball() throws IOException {
    List<String> shipped = matches("<include>([^<*]+)", Path.of("src/assembly/distribution.xml"));

    for (Path page : MoreFiles.listFiles(Path.of("../docs"))) {
      if (Files.isRegularFile(page)) {
        assertThat(matches("]\\(\\.\\./([^)#]+)", page))
            .allMatch(link -> shipped.stream().anyMatch(link::startsWith));
      }
    }
  }

  private static List<String> matches(String regex, Path file) throws IOException {
    return Pattern.compile(regex)
        .matcher(Files.readString(file))
        .results()
        .map(match -> match.group(1))
        .toList();
  }
}
