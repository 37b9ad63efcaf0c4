package io.ebbfs.cli.demo;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.collect.Sets;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Causes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The part of a local tree that Ebb can store. A link to a file counts as that file. A link to a
 * directory is skipped, since it may loop or lead to the whole machine.
 */
final class SourceTree {
  /** {@code path} is relative to the root. */
  record Skipped(Path path, String reason) {}

  private final Path root;

  // Relative to the root, parents first.
  private final Set<Path> directories = new LinkedHashSet<>();
  private final Set<Path> files = new LinkedHashSet<>();

  private final List<Skipped> skipped = new ArrayList<>();
  private long bytes;

  private SourceTree(Path root) {
    this.root = root;
  }

  static SourceTree survey(Path dir) throws EbbException {
    try {
      SourceTree tree = new SourceTree(dir.toRealPath());
      tree.addAll(list(tree.root));
      return tree;
    } catch (IOException e) {
      throw new EbbException(
              INVALID_ARGUMENT, "Cannot read %s: %s; name a directory to store.", dir, Causes.of(e))
          .causedBy(e);
    }
  }

  private static List<Path> list(Path dir) throws IOException {
    try (Stream<Path> entries = Files.list(dir)) {
      return entries.sorted().toList();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  private void addAll(List<Path> entries) {
    for (Path entry : entries) {
      try {
        add(entry, root.relativize(entry));
      } catch (IOException e) {
        skipped.add(new Skipped(root.relativize(entry), Causes.of(e)));
      }
    }
  }

  private void add(Path entry, Path relative) throws IOException {
    if (!Path.of(relative.toString()).equals(relative)) {
      skipped.add(new Skipped(relative, "its name is not UTF-8"));
    } else if (Files.isDirectory(entry, NOFOLLOW_LINKS)) {
      List<Path> children = list(entry);
      directories.add(relative);
      addAll(children);
    } else if (Files.isRegularFile(entry)) {
      Files.newInputStream(entry).close();
      bytes += Files.size(entry);
      files.add(relative);
    } else if (Files.isDirectory(entry)) {
      skipped.add(new Skipped(relative, "a link to a directory"));
    } else {
      skipped.add(
          new Skipped(relative, Files.exists(entry) ? "not a regular file" : "a dangling link"));
    }
  }

  /** Makes {@code target} a tree of links to just what can be stored. */
  void linkInto(Path target) throws IOException {
    Files.createDirectory(target);
    for (Path directory : directories) {
      Files.createDirectory(target.resolve(directory));
    }
    for (Path file : files) {
      Files.createSymbolicLink(target.resolve(file), root.resolve(file));
    }
  }

  /** A phrase for each way in which {@code copy} is not this tree, in shape or in any byte. */
  List<String> differencesFrom(Path copy) throws IOException {
    SourceTree other = survey(copy);
    List<String> differences = new ArrayList<>();
    Set<Path> changed = new HashSet<>(Sets.symmetricDifference(files, other.files));
    changed.addAll(Sets.symmetricDifference(directories, other.directories));
    other.skipped.forEach(odd -> changed.add(odd.path()));
    changed.stream()
        .sorted()
        .forEach(path -> differences.add(path + (holds(path) ? " is missing" : " is extra")));
    for (Path file : Sets.intersection(files, other.files)) {
      long offset = Files.mismatch(root.resolve(file), copy.resolve(file));
      if (offset >= 0) {
        differences.add(file + " differs at byte " + offset);
      }
    }
    return differences;
  }

  private boolean holds(Path path) {
    return files.contains(path) || directories.contains(path);
  }

  Path root() {
    return root;
  }

  int files() {
    return files.size();
  }

  /** Counts the root too. */
  int directories() {
    return directories.size() + 1;
  }

  long bytes() {
    return bytes;
  }

  List<Skipped> skipped() {
    return skipped;
  }
}
