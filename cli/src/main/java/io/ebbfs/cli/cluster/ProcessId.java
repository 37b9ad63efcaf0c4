package io.ebbfs.cli.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.TextFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * One process, for good. Pids are used again, so it is also known by its birth: the boot and the
 * clock tick in which it began. {@link ProcessHandle} alone will not do: its start time shifts when
 * the clock is set, and it counts a zombie as alive, which in a container may never be reaped.
 */
public record ProcessId(long pid, String birth) {
  private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");
  private static final String EXITED = "exited";

  // Positions in /proc/PID/stat, after the command's name.
  private static final int STATE = 0;
  private static final int THREADS = 17;
  private static final int START_TICK = 19;

  static ProcessId of(long pid) {
    return new ProcessId(pid, birthOf(pid).orElse(EXITED));
  }

  static Optional<ProcessId> load(Path file) throws EbbException {
    if (Files.notExists(file)) {
      return Optional.empty();
    }
    List<String> lines = TextFile.read(file, 1024).lines().toList();
    Long pid = lines.size() == 2 ? Longs.tryParse(lines.get(0)) : null;
    return pid == null ? Optional.empty() : Optional.of(new ProcessId(pid, lines.get(1)));
  }

  void save(Path file) throws IOException {
    Files.writeString(file, pid + "\n" + birth + "\n");
  }

  public boolean isRunning() {
    return birthOf(pid).filter(birth::equals).isPresent();
  }

  /** Sends SIGTERM. */
  void terminate() {
    handle().ifPresent(ProcessHandle::destroy);
  }

  /** Sends SIGKILL. */
  void kill() {
    handle().ifPresent(ProcessHandle::destroyForcibly);
  }

  private Optional<ProcessHandle> handle() {
    return ProcessHandle.of(pid).filter(handle -> isRunning());
  }

  /** Empty once the process has let go of its ports and files. */
  private static Optional<String> birthOf(long pid) {
    try {
      String stat = Files.readString(Path.of("/proc/" + pid + "/stat"), ISO_8859_1);
      List<String> fields = Splitter.on(' ').splitToList(stat.substring(stat.lastIndexOf(')') + 2));
      if (fields.get(STATE).matches("[ZX]") && Integer.parseInt(fields.get(THREADS)) <= 1) {
        return Optional.empty();
      }
      return Optional.of(Files.readString(BOOT_ID).strip() + " " + fields.get(START_TICK));
    } catch (IOException gone) {
      return Optional.empty();
    }
  }
}
