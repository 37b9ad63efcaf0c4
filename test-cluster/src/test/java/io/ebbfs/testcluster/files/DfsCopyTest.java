package io.ebbfs.testcluster.files;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.ebbfs.testcluster.MiniCluster;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code -put}, {@code -get} and {@code -cp}. */
class DfsCopyTest {
  private static final List<String> AWKWARD_NAMES =
      List.of(
          "a b",
          " ",
          "caf\u00e9",
          "cafe\u0301",
          "100%",
          "%20",
          "a:b",
          "-rf",
          "@args",
          "日本語",
          "🌊",
          "line\nbreak",
          "*",
          "[a]",
          "{a,b}",
          "[",
          "back\\slash",
          ".hidden",
          "a");

  private static MiniCluster cluster;

  @TempDir private Path local;
  private Dfs dfs;

  @BeforeAll
  static void start(@TempDir Path dir) throws Exception {
    cluster = MiniCluster.start(dir, 3);
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.close();
  }

  @BeforeEach
  void empty() {
    dfs = new Dfs(cluster.confDir(), local);
    dfs.ok("-rm", "-r", "-f", "/*");
  }

  @Test
  void aTreeComesBackAsItWentIn() throws IOException {
    for (String name : AWKWARD_NAMES) {
      write("in/" + name + "/" + name, name);
    }
    write("in/empty file", "");
    write("in/large", "0123456789abcde\n".repeat(200_000));
    Files.createDirectories(local.resolve("in/empty/deeper"));

    JsonNode totals = dfs.json("-put", "-D", "dfs.blocksize=1m", "in", "/tree");
    dfs.ok("-cp", "/tree", "/copy");
    dfs.ok("-get", "/copy", "out");

    assertThat(contents("out")).isEqualTo(contents("in"));
    assertThat(totals.get("files").asInt()).isEqualTo(AWKWARD_NAMES.size() + 2);
    assertThat(totals.get("directories").asInt()).isEqualTo(AWKWARD_NAMES.size() + 3);
  }

  @Test
  void everyNameCanBeGivenAsAnArgument() throws IOException {
    for (String name : AWKWARD_NAMES) {
      write(name, name);
      dfs.ok("-put", "--", name, name);
    }

    for (String name : AWKWARD_NAMES) {
      assertThat(dfs.ok("-cat", "--", name)).isEqualTo(name);
    }
    assertThat(dfs.paths("/"))
        .containsExactlyInAnyOrderElementsOf(
            AWKWARD_NAMES.stream().map(name -> "/" + name).toList());
    assertThat(dfs.ok("-ls", "/").lines()).hasSize(AWKWARD_NAMES.size() + 1);
  }

  @Test
  void aSourceGoesIntoADirectoryAndOtherwiseTakesTheName() throws IOException {
    write("src/f", "x");

    dfs.ok("-put", "src", "/d");
    dfs.ok("-put", "src", "/d");
    dfs.ok("-mkdir", "/e");
    dfs.ok("-put", "src/.", "/e");
    dfs.ok("-put", "s*/?", "/made/on/the/way");
    dfs.ok("-get", "/d/src/f");

    assertThat(dfs.paths("-R", "/d", "/e")).containsExactly("/d/f", "/d/src", "/d/src/f", "/e/f");
    assertThat(dfs.ok("-cat", "/made/on/the/way")).isEqualTo("x");
    assertThat(local.resolve("f")).hasContent("x");
    assertThat(dfs.fails("-put", "src", "f", "/missing")).contains("must be a directory");
    assertThat(dfs.fails("-put", "f", "/missing/")).contains("must be a directory");
  }

  @Test
  void onlyForceReplacesAFile() throws IOException {
    dfs.put("/f", "in Ebb");
    write("f", "local");
    Files.setPosixFilePermissions(local.resolve("f"), PosixFilePermissions.fromString("rw-------"));

    assertThat(dfs.fails("-put", "f", "/f"))
        .isEqualTo("ebb: /f: File exists; use -f to replace it.\n");
    assertThat(dfs.fails("-get", "/f", "f")).contains("File exists");
    assertThat(local.resolve("f")).hasContent("local");

    dfs.ok("-get", "-f", "/f", "f");
    assertThat(local.resolve("f")).hasContent("in Ebb");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(local.resolve("f"))))
        .isEqualTo("rw-------");

    write("f", "newer");
    dfs.ok("-put", "-f", "f", "/f");
    assertThat(dfs.ok("-cat", "/f")).isEqualTo("newer");
  }

  @Test
  void ofTwoSourcesWithOneNameTheOrderDecides() throws IOException {
    write("a/f", "first".repeat(500_000));
    write("b/f", "second");
    dfs.ok("-mkdir", "/kept", "/forced");

    assertThat(dfs.fails("-put", "a/f", "b/f", "/kept")).contains("/kept/f: File exists");
    dfs.ok("-put", "-f", "a/f", "b/f", "/forced");

    assertThat(dfs.ok("-cat", "/kept/f")).startsWith("first");
    assertThat(dfs.ok("-cat", "/forced/f")).isEqualTo("second");
  }

  @Test
  void aPutThatFailsLeavesTheOldFileOrNone() throws IOException {
    dfs.put("/old", "old");

    for (String path : List.of("/old", "/new")) {
      InputStream closed = InputStream.nullInputStream();
      closed.close();
      InputStream breaksLate =
          new SequenceInputStream(new ByteArrayInputStream(new byte[2 << 20]), closed);
      Dfs.Outcome outcome = dfs.run(breaksLate, "-put", "-f", "-", path);

      assertThat(outcome.exitCode()).isEqualTo(1);
      assertThat(outcome.err()).contains("Cannot copy standard input to " + path);
    }
    assertThat(dfs.paths("/")).containsExactly("/old");
    assertThat(dfs.ok("-cat", "/old")).isEqualTo("old");
  }

  @Test
  void linksAreFollowedAndWhatCannotBeCopiedIsNamed() throws Exception {
    write("in/real/f", "x");
    Files.createSymbolicLink(local.resolve("in/alias"), Path.of("real"));
    Files.createSymbolicLink(local.resolve("in/dangling"), Path.of("nowhere"));
    Files.createSymbolicLink(local.resolve("in/self"), Path.of("self"));
    Files.createSymbolicLink(local.resolve("in/up"), Path.of("."));
    Process shell =
        new ProcessBuilder("sh", "-c", "mkfifo pipe && : > \"$(printf 'latin\\351')\"")
            .directory(local.resolve("in").toFile())
            .start();
    assertThat(shell.waitFor()).isZero();

    String errors = dfs.fails("-put", "in", "/in");

    assertThat(errors.lines()).hasSize(5);
    assertThat(errors)
        .contains(
            "in/dangling is a link",
            "in/self",
            "in/up links back",
            "in/pipe is a pipe",
            "not valid UTF-8");
    assertThat(dfs.paths("-R", "/in"))
        .containsExactly("/in/alias", "/in/alias/f", "/in/real", "/in/real/f");
    assertThat(dfs.fails("-get", "-f", "/in/real/f", "in/pipe")).contains("not a regular file");
  }

  @Test
  void aMissingSourceDoesNotStopTheOthers() throws IOException {
    write("a", "a");
    write("b", "b");

    assertThat(dfs.fails("-put", "a", "gone", "b", "/").lines())
        .singleElement()
        .asString()
        .endsWith("gone: No such file or directory.");
    assertThat(dfs.paths("/")).containsExactly("/a", "/b");
  }

  @Test
  void nothingIsCopiedOntoOrIntoItself() throws IOException {
    dfs.put("/d/d/f", "x");

    assertThat(dfs.fails("-cp", "/d", "/d/d")).contains("into itself");
    assertThat(dfs.fails("-cp", "/", "/d")).contains("into itself");
    assertThat(dfs.fails("-cp", "-f", "/d/d/f", "/d/d")).contains("onto itself");
    assertThat(dfs.fails("-cp", "-f", "/d/d", "/")).contains("which holds it");
    assertThat(dfs.paths("-R", "/")).containsExactly("/d", "/d/d", "/d/d/f");
  }

  @Test
  void aFileAndADirectoryNeverReplaceEachOther() throws IOException {
    write("x/f", "local");
    write("y", "local");
    dfs.put("/x", "in Ebb");
    dfs.put("/y/f", "in Ebb");

    assertThat(dfs.fails("-put", "-f", "x", "y", "/").lines()).hasSize(2);
    assertThat(dfs.fails("-get", "-f", "/x", "/y", ".").lines()).hasSize(2);

    assertThat(dfs.ok("-cat", "/x", "/y/f")).isEqualTo("in Ebbin Ebb");
    assertThat(contents("")).containsOnlyKeys("", "x", "x/f", "y").containsEntry("y", "local");
  }

  private void write(String path, String text) throws IOException {
    Path file = local.resolve(path);
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }

  private Map<String, String> contents(String dir) throws IOException {
    Path root = local.resolve(dir);
    Map<String, String> contents = new TreeMap<>();
    try (Stream<Path> tree = Files.walk(root)) {
      for (Path path : tree.toList()) {
        contents.put(
            root.relativize(path).toString(),
            Files.isDirectory(path) ? "a directory" : Files.readString(path));
      }
    }
    return contents;
  }
}
