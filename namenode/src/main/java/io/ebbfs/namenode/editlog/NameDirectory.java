package io.ebbfs.namenode.editlog;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.security.PrivateFiles;
import io.ebbfs.common.text.Causes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.rocksdb.RocksDBException;

/** What lies in {@code dfs.namenode.name.dir}, and how new rows take their place there. */
public final class NameDirectory {
  private static final String ROWS = "rows";
  private static final String UNFINISHED = "rows.formatting";
  private static final String REPLACED = "rows.replaced";
  private static final List<String> IGNORED = List.of(UNFINISHED, REPLACED, "lost+found");

  interface Maker {
    void makeAt(Path rows) throws IOException, RocksDBException;
  }

  private NameDirectory() {}

  static Path rowsIn(Path dir) {
    return dir.resolve(ROWS);
  }

  public static boolean isFormatted(Path dir) {
    return Files.exists(rowsIn(dir));
  }

  public static void requireBlank(Path dir, String verb) throws EbbException {
    boolean blank;
    try (Stream<Path> names = Files.list(Files.createDirectories(dir))) {
      blank = names.allMatch(name -> IGNORED.contains(String.valueOf(name.getFileName())));
    } catch (IOException e) {
      throw cannot(verb, dir, e);
    }
    if (!blank) {
      throw new EbbException(
          ALREADY_EXISTS,
          "Will not %s %s, as it already holds %s; choose an empty dfs.namenode.name.dir.",
          verb,
          dir,
          isFormatted(dir) ? "a cluster's namespace" : "files");
    }
  }

  /** Has rows made under another name, so that they appear whole or not at all. */
  static void install(Path dir, String verb, Maker maker) throws EbbException {
    Path unfinished = dir.resolve(UNFINISHED);
    try {
      PrivateFiles.directory(dir);
      try {
        deleteIfExists(unfinished);
        maker.makeAt(unfinished);
        Files.move(unfinished, rowsIn(dir), ATOMIC_MOVE);
      } finally {
        deleteIfExists(unfinished);
      }
      try (FileChannel directory = FileChannel.open(dir)) {
        directory.force(true);
      }
      deleteIfExists(dir.resolve(REPLACED));
    } catch (EbbException e) {
      throw e;
    } catch (IOException | UncheckedIOException | RocksDBException e) {
      throw cannot(verb, dir, e);
    }
  }

  /** A maker's last step, if its rows are to replace any that are there. */
  static void setRowsAside(Path dir) throws IOException {
    if (isFormatted(dir)) {
      deleteIfExists(dir.resolve(REPLACED));
      Files.move(rowsIn(dir), dir.resolve(REPLACED), ATOMIC_MOVE);
    }
  }

  private static EbbException cannot(String verb, Path dir, Exception cause) {
    return new EbbException(IO_ERROR, "Cannot %s %s: %s.", verb, dir, Causes.of(cause))
        .causedBy(cause);
  }

  private static void deleteIfExists(Path tree) throws IOException {
    if (Files.exists(tree)) {
      MoreFiles.deleteRecursively(tree, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }
}
