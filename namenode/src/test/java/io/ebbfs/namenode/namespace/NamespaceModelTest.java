package io.ebbfs.namenode.namespace;

import static io.ebbfs.namenode.namespace.ServedNamespace.refused;
import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.IS_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.NOT_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.NOT_EMPTY;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.ebbfs.proto.CheckedFile;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.FileStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Holds the namespace against a map from each path to its length. */
class NamespaceModelTest {
  private static final long DIRECTORY = -1;

  enum Kind {
    MKDIR,
    WRITE,
    PUBLISH,
    RENAME,
    DELETE
  }

  /** The flag is whichever of parents, overwrite and recursive the call has. */
  record Step(Kind kind, String path, String target, boolean flag, int blocks) {}

  @Provide
  Arbitrary<List<Step>> histories() {
    Arbitrary<String> paths =
        Arbitraries.of("a", "b", "é")
            .list()
            .ofMinSize(1)
            .ofMaxSize(3)
            .map(names -> "/" + String.join("/", names));
    return Combinators.combine(
            Arbitraries.of(Kind.class),
            paths,
            paths,
            Arbitraries.of(true, false),
            Arbitraries.integers().between(0, 4))
        .as(Step::new)
        .list()
        .ofMinSize(30)
        .ofMaxSize(60);
  }

  @Property(tries = 30, seed = "7")
  void agreesWithTheModelAndLeaksNoRow(@ForAll("histories") List<Step> steps) throws IOException {
    Path dir = Files.createTempDirectory("ebb-model");
    try (ServedNamespace ns = new ServedNamespace(dir)) {
      ns.housekeeper.start();
      Model model = new Model();
      for (Step step : steps) {
        ErrorCode refusal = model.apply(step);
        if (refusal == null) {
          run(ns, step);
        } else {
          refused(refusal, () -> run(ns, step));
        }
        assertThat(contents(ns)).as("after %s", step).isEqualTo(model.lengths);
      }
      ns.restart();
      assertThat(contents(ns)).isEqualTo(model.lengths);
      ns.housekeeper.start();
      ns.list("/").forEach(top -> ns.delete(top.getPath(), true));
      ns.assertOnlyTheRootRemains();
    } finally {
      MoreFiles.deleteRecursively(dir, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  private static void run(ServedNamespace ns, Step step) {
    switch (step.kind) {
      case MKDIR -> ns.mkdir(step.path, step.flag);
      case RENAME -> ns.rename(step.path, step.target, step.flag);
      case DELETE -> ns.delete(step.path, step.flag);
      case WRITE, PUBLISH ->
          ns.fill(
              ns.create(
                  step.path,
                  file ->
                      file.setOverwrite(step.flag).setPublishOnClose(step.kind == Kind.PUBLISH)),
              LongStream.generate(() -> 1).limit(step.blocks).toArray());
    }
  }

  private static Map<String, Long> contents(ServedNamespace ns) {
    Map<String, Long> lengths = new TreeMap<>();
    for (CheckedFile file : ns.checkTree("/")) {
      FileStatus status = file.getStatus();
      assertThat(file.getBlocksCount()).isEqualTo(status.getLength());
      lengths.put(status.getPath(), status.getDirectory() ? DIRECTORY : status.getLength());
    }
    return lengths;
  }

  /** Each operation returns its refusal, or null. */
  private static final class Model {
    final Map<String, Long> lengths = new TreeMap<>(Map.of("/", DIRECTORY));

    ErrorCode apply(Step step) {
      if (isBelowAFile(step.path)) {
        return NOT_A_DIRECTORY;
      }
      return switch (step.kind) {
        case MKDIR -> mkdir(step.path, step.flag);
        case RENAME -> rename(step.path, step.target, step.flag);
        case DELETE -> delete(step.path, step.flag);
        case WRITE, PUBLISH -> write(step.path, step.flag, step.blocks);
      };
    }

    private ErrorCode mkdir(String path, boolean parents) {
      if (lengths.containsKey(path)) {
        return parents && isDirectory(path) ? null : ALREADY_EXISTS;
      }
      return parents || isDirectory(parent(path)) ? put(path, DIRECTORY) : NOT_FOUND;
    }

    private ErrorCode write(String path, boolean overwrite, long length) {
      if (isDirectory(path)) {
        return IS_A_DIRECTORY;
      }
      return lengths.containsKey(path) && !overwrite ? ALREADY_EXISTS : put(path, length);
    }

    private ErrorCode delete(String path, boolean recursive) {
      if (!recursive && tree(path).size() > 1) {
        return NOT_EMPTY;
      }
      return lengths.keySet().removeAll(tree(path)) ? null : NOT_FOUND;
    }

    private ErrorCode rename(String source, String target, boolean overwrite) {
      if (!lengths.containsKey(source)) {
        return NOT_FOUND;
      } else if (isBelowAFile(target)) {
        return NOT_A_DIRECTORY;
      } else if (target.startsWith(source + "/")) {
        return INVALID_ARGUMENT;
      } else if (!isDirectory(parent(target))) {
        return NOT_FOUND;
      } else if (isDirectory(target) && !isDirectory(source)) {
        return IS_A_DIRECTORY;
      } else if (lengths.containsKey(target) && !overwrite) {
        return ALREADY_EXISTS;
      } else if (lengths.containsKey(target) && isDirectory(source) && !isDirectory(target)) {
        return NOT_A_DIRECTORY;
      } else if (!source.equals(target) && tree(target).size() > 1) {
        return NOT_EMPTY;
      }
      tree(source)
          .forEach(
              path -> lengths.put(target + path.substring(source.length()), lengths.remove(path)));
      return null;
    }

    private ErrorCode put(String path, long length) {
      lengths.put(path, length);
      return lengths.containsKey(parent(path)) ? null : put(parent(path), DIRECTORY);
    }

    private List<String> tree(String top) {
      return lengths.keySet().stream().filter(path -> (path + "/").startsWith(top + "/")).toList();
    }

    private boolean isDirectory(String path) {
      return lengths.getOrDefault(path, 0L) == DIRECTORY;
    }

    private boolean isBelowAFile(String path) {
      return lengths.keySet().stream()
          .anyMatch(file -> !isDirectory(file) && path.startsWith(file + "/"));
    }

    private static String parent(String path) {
      return path.substring(0, Math.max(1, path.lastIndexOf('/')));
    }
  }
}
