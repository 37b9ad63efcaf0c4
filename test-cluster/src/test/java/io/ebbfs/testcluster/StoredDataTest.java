package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.NameNode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What each released version stored must open, whole. See docs/formats.md. */
class StoredDataTest {
  private static final Path SAMPLES = Path.of("src/test/stored");

  @TempDir Path dir;

  static List<String> samples() throws IOException {
    return MoreFiles.listFiles(SAMPLES).stream()
        .map(MoreFiles::getNameWithoutExtension)
        .distinct()
        .toList();
  }

  @ParameterizedTest
  @MethodSource("samples")
  void aPairOpensItsStoresJournalAndDisk(String name) throws IOException {
    StoredSample.unpack(archive(name), dir);
    try (MiniJournal journal = MiniJournal.resume(dir);
        MiniPair pair = new MiniPair(dir, journal, Map.of(Settings.REPLICATION.key(), "1"))) {
      pair.nn1.start();
      pair.nn1.takeOver();
      pair.nn2.start();
      pair.cluster.addDatanode("/r1", Map.of());
      assertHolds(pair.cluster, name);

      pair.failOver();
      assertHolds(pair.cluster, name);
      try (OutputStream more = pair.cluster.client().append(EbbPath.of("/bucket/table"))) {
        more.write(1);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("samples")
  void itsBackupIsRestored(String name) throws IOException {
    StoredSample.unpack(archive(name), dir);
    try (MiniCluster cluster =
        new MiniCluster(dir, Map.of(Settings.NAME_DIR.key(), "../restored"))) {
      NameNode.restore(cluster.config(), dir.resolve(StoredSample.BACKUP));
      cluster.startNamenode();
      cluster.addDatanode("/r1", Map.of());
      assertHolds(cluster, name);
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "ebb.sample", matches = ".+")
  void writeANewSample() throws IOException {
    String name = System.getProperty("ebb.sample");
    assertThat(archive(name)).as("a sample is never replaced").doesNotExist();
    Files.write(holdings(name), StoredSample.write(dir, archive(name)));
  }

  private static void assertHolds(MiniCluster cluster, String name) throws IOException {
    assertThat(Holdings.of(cluster)).containsExactlyElementsOf(Files.readAllLines(holdings(name)));
  }

  private static Path archive(String name) {
    return SAMPLES.resolve(name + ".zip");
  }

  private static Path holdings(String name) {
    return SAMPLES.resolve(name + ".txt");
  }
}
