package io.ebbfs.datanode.files;

import java.io.IOException;
import java.nio.file.Path;

/**
 * Every change to a data directory, its index and lock aside. A power loss may undo a write until
 * its file is synced, and a new, moved or deleted name until its directory is.
 */
public interface FileLayer {
  /** Makes an empty file. Fails if the name is taken. */
  WritableFile create(Path file) throws IOException;

  WritableFile open(Path file) throws IOException;

  /** Makes a directory and its missing parents, durably. */
  void createDirectories(Path directory) throws IOException;

  /** Renames atomically, over whatever is at {@code to}. */
  void move(Path from, Path to) throws IOException;

  void deleteIfExists(Path file) throws IOException;

  void syncDirectory(Path directory) throws IOException;
}
