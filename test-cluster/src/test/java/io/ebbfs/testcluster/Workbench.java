package io.ebbfs.testcluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the tests of real processes share. */
final class Workbench {
  static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();

  private static final List<String> AWKWARD_NAMES =
      List.of("a b", " edges ", "é", "e\u0301", "100%20", "a:b", "日本語", "🌊", "-x", "[*?]", "a\nb");

  private Workbench() {}

  /** Its clusters do without the optimising compiler, which no test runs long enough to repay. */
  static EbbLauncher launcher(Path workingDir) {
    return EbbLauncher.of(CHECKOUT, workingDir)
        .with(
            "EBB_CLUSTER_OPTS",
            "-XX:+UseSerialGC -XX:-UsePerfData -XX:+ExitOnOutOfMemoryError -Xms64m"
                + " -XX:TieredStopAtLevel=1");
  }

  /** Awkward names, empty files and directories, many small files and one of a few MiB. */
  static Path awkwardTree(Path root) throws IOException {
    Random random = new Random(1);
    Files.createDirectories(root.resolve("empty dir"));
    Files.createFile(root.resolve("empty file"));
    write(root.resolve("large"), (5 << 20) + 17, random);
    for (String outer : AWKWARD_NAMES) {
      Path dir = Files.createDirectory(root.resolve(outer));
      for (String inner : AWKWARD_NAMES) {
        write(dir.resolve(inner), 1 + random.nextInt(20_000), random);
      }
    }
    return root;
  }

  private static void write(Path file, int length, Random random) throws IOException {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    Files.write(file, bytes);
  }

  /** Each entry of a tree, with the hash of its bytes. */
  static Map<Path, String> fingerprint(Path root) throws IOException {
    Map<Path, String> entries = new TreeMap<>();
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path path : paths.toList()) {
        entries.put(
            root.relativize(path),
            Files.isRegularFile(path)
                ? Hashing.sha256().hashBytes(Files.readAllBytes(path)).toString()
                : "not a file");
      }
    }
    return entries;
  }

  static String modeOf(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }

  /** The processes whose command line names a path under {@code dir}. */
  static List<ProcessHandle> processesUnder(Path dir) {
    return ProcessHandle.allProcesses()
        .filter(process -> commandLine(process).contains(dir + "/"))
        .toList();
  }

  /** {@link ProcessHandle#info} would have no arguments for a long one. */
  private static String commandLine(ProcessHandle process) {
    try {
      return new String(Files.readAllBytes(Path.of("/proc/" + process.pid() + "/cmdline")), UTF_8);
    } catch (IOException gone) {
      return "";
    }
  }
}
