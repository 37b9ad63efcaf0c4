package io.ebbfs.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SourceTreeTest {
  @TempDir Path dir;

  @Test
  void linksToFilesCountAsFilesAndOtherLinksAreSkipped() throws IOException {
    Path source = tree("source");
    Files.createSymbolicLink(source.resolve("out"), Files.writeString(dir.resolve("far"), "12345"));
    Files.createSymbolicLink(source.resolve("dangling"), dir.resolve("nothing"));
    Files.createSymbolicLink(source.resolve("loop"), source);

    SourceTree tree = SourceTree.survey(source);
    tree.linkInto(dir.resolve("links"));

    assertThat(tree.bytes()).isEqualTo(8);
    assertThat(tree.skipped())
        .map(skipped -> skipped.path() + ": " + skipped.reason())
        .containsExactly("dangling: a dangling link", "loop: a link to a directory");
    assertThat(tree.differencesFrom(dir.resolve("links"))).isEmpty();
  }

  @Test
  void everyKindOfDifferenceIsFound() throws IOException {
    SourceTree source = SourceTree.survey(tree("source"));
    Path copy = tree("copy");
    assertThat(source.differencesFrom(copy)).isEmpty();

    Files.writeString(copy.resolve("sub/file"), "abd");
    Files.delete(copy.resolve("empty dir"));
    Files.delete(copy.resolve("empty file"));
    Files.createFile(copy.resolve("stray"));

    assertThat(source.differencesFrom(copy))
        .containsExactly(
            "empty dir is missing",
            "empty file is missing",
            "stray is extra",
            "sub/file differs at byte 2");
  }

  private Path tree(String name) throws IOException {
    Path root = dir.resolve(name);
    Files.createDirectories(root.resolve("empty dir"));
    Files.createFile(root.resolve("empty file"));
    Files.writeString(Files.createDirectory(root.resolve("sub")).resolve("file"), "abc");
    return root;
  }
}
