package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Closer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Starts the sites that a test asks for, and stops them after it. */
@Timeout(120)
abstract class SitesTest {
  @TempDir Path dir;
  final Closer parts = Closer.create();

  MiniSite site(String name) throws IOException {
    return site(name, Map.of());
  }

  MiniSite site(String name, Map<String, String> settings) throws IOException {
    MiniSite site = MiniSite.start(dir, name, settings);
    parts.register(site::close);
    return site;
  }

  static void assertAlike(MiniSite first, MiniSite... others) throws IOException {
    first.awaitShipped();
    for (MiniSite other : others) {
      if (other.cluster.admin().mirrors().status("/b", "").getMirrorsCount() > 0) {
        other.awaitShipped();
      }
    }
    List<String> expected = first.state();
    assertThat(expected).isNotEmpty();
    for (MiniSite other : others) {
      assertThat(other.state())
          .as("%s beside %s", other.name, first.name)
          .containsExactlyElementsOf(expected);
    }
  }

  @AfterEach
  void stop() throws IOException {
    parts.close();
  }
}
