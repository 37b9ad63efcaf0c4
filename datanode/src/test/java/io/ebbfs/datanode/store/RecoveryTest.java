package io.ebbfs.datanode.store;

import static io.ebbfs.datanode.TestData.MIB;
import static io.ebbfs.datanode.TestData.cutOff;
import static io.ebbfs.datanode.TestData.filesIn;
import static io.ebbfs.datanode.TestData.flipByte;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

class RecoveryTest {
  private static final List<String> ALL =
      List.of("STORED 1 5000", "STORED 2 5000", "STORED 3 5000", "STORED 4 2097153");

  @TempDir Path dir;
  private Path segment;
  private Path file;

  @BeforeEach
  void storeThreeSmallReplicasAndALargeOne() throws IOException {
    try (TestStore store = new TestStore(dir, "a")) {
      for (long block = 1; block <= 3; block++) {
        store.put(block, 5000);
      }
      store.put(4, 2 * MIB + 1);
    }
    segment = dir.resolve("a/segments/1");
    file = filesIn(dir.resolve("a/replicas")).get(0);
  }

  @Test
  void aLostIndexIsRebuilt() throws IOException {
    deleteIndex();
    assertThat(restart("a")).isEqualTo(ALL);
  }

  @ParameterizedTest
  @ValueSource(strings = {"CURRENT", "MANIFEST", ".sst", ".log"})
  void aDamagedIndexIsRebuilt(String name) throws IOException {
    restart("a");
    List<Path> victims =
        filesIn(dir.resolve("a/index")).stream()
            .filter(each -> each.getFileName().toString().contains(name))
            .toList();
    assertThat(victims).isNotEmpty();
    for (Path victim : victims) {
      flipByte(victim, 10);
    }

    assertThat(restart("a")).isEqualTo(ALL);
  }

  @Test
  void aReplicaThatCannotBeReadIsNotGivenUpForItsShorterTwin() throws IOException {
    restart("a,b");
    try (TestStore store = new TestStore(dir, "b")) {
      store.put(4, 100);
    }
    // A directory opens, and then gives an error for every read.
    Files.move(file, dir.resolve("file"));
    Files.createDirectory(file);
    assertThat(restart("a,b")).containsExactly("STORED 4 100");

    Files.delete(file);
    Files.move(dir.resolve("file"), file);
    restart("a,b");
    assertThat(file).exists();
    assertThat(restart("a,b")).last().asString().endsWith(" 4 2097153");
  }

  @Test
  void missingRowsComeBackButDeletedReplicasDoNot() throws IOException, RocksDBException {
    try (TestStore store = new TestStore(dir, "a")) {
      store.delete(1);
    }
    try (RocksDB index = RocksDB.open(dir.resolve("a/index").toString())) {
      for (long block : new long[] {3, 4}) {
        index.delete(ByteBuffer.allocate(9).put((byte) 'b').putLong(block).array());
      }
    }
    assertThat(restart("a")).isEqualTo(ALL.subList(1, 4));
  }

  @Test
  void aRebuildKeepsDamagedReplicasAsCorruptAndReadsPastADamagedHeader() throws IOException {
    deleteIndex();
    flipByte(segment, 5);
    flipByte(segment, -1);
    flipByte(file, -MIB);
    List<String> expected = List.of("STORED 2 5000", "CORRUPT 3 5000", "CORRUPT 4 2097153");
    assertThat(restart("a")).isEqualTo(expected);
    assertThat(restart("a")).isEqualTo(expected);
  }

  @Test
  void aTornTailIsCutOff() throws IOException {
    byte[] whole = Files.readAllBytes(segment);
    Files.write(segment, Arrays.copyOf(whole, 6000), APPEND);
    assertThat(restart("a")).isEqualTo(ALL);
    assertThat(segment).hasBinaryContent(whole);
  }

  @Test
  void filesThatWereCutShortAreCorrupt() throws IOException {
    cutOff(segment, 1);
    cutOff(file, 1);
    assertThat(restart("a"))
        .containsExactly("STORED 1 5000", "STORED 2 5000", "CORRUPT 3 5000", "CORRUPT 4 2097153");
  }

  @Test
  void filesThatAreAwayAreNotReportedUntilTheyAreBack() throws IOException {
    Files.move(segment, dir.resolve("segment"));
    Files.move(file, dir.resolve("file"));
    assertThat(restart("a")).isEmpty();
    Files.move(dir.resolve("segment"), segment);
    Files.move(dir.resolve("file"), file);
    assertThat(restart("a")).isEqualTo(ALL);
  }

  @Test
  void ofTwoReplicasOfABlockTheSoundAndThenTheLongerOneStays() throws IOException {
    restart("a,b");
    try (TestStore store = new TestStore(dir, "b")) {
      store.put(1, 4000);
      store.put(2, 6000);
      store.put(4, 2 * MIB);
    }
    flipByte(file, -1);
    assertThat(restart("a,b"))
        .containsExactly("STORED 1 5000", "STORED 3 5000", "STORED 2 6000", "STORED 4 2097152");
    assertThat(file).doesNotExist();
  }

  private void deleteIndex() throws IOException {
    MoreFiles.deleteRecursively(dir.resolve("a/index"), RecursiveDeleteOption.ALLOW_INSECURE);
  }

  private List<String> restart(String disks) throws IOException {
    try (TestStore store = new TestStore(dir, disks)) {
      return store.report();
    }
  }
}
