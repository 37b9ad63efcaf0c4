package io.ebbfs.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Setting;
import io.ebbfs.common.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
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
}
