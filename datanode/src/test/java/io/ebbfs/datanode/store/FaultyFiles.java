package io.ebbfs.datanode.store;

import com.codahale.metrics.Counter;
import com.google.common.collect.Iterables;
import io.ebbfs.datanode.TestData;
import io.ebbfs.datanode.files.FileLayer;
import io.ebbfs.datanode.files.LocalFiles;
import io.ebbfs.datanode.files.WritableFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Real files, which know what a crash would leave of them and let a test step in before a change.
 */
final class FaultyFiles implements FileLayer {
  enum Crash {
    /** The process dies, and everything that it wrote stays. */
    KILL,
    /** Only what was synced stays. */
    POWER_LOSS,
    /** As POWER_LOSS, but each file's first page, with its checksums, got out ahead of its data. */
    TORN
  }

  interface Hook {
    void before(String change, Path path) throws IOException;
  }

  private static final class Inode {
    Path path;
    byte[] synced = {};
  }

  private final FileLayer real = new LocalFiles(new Counter());
  private final Map<Path, Inode> names = new HashMap<>();
  private final Map<Path, Inode> syncedNames = new HashMap<>();
  volatile Hook hook = (change, path) -> {};

  /** From now on this change fails for every path that has {@code name} in it. */
  void failEvery(String failingChange, String name, String error) {
    hook =
        (change, path) -> {
          if (change.equals(failingChange) && Iterables.contains(path, Path.of(name))) {
            throw new IOException(error);
          }
        };
  }

  /** Writes to {@code image} what this crash would leave of the data directory {@code root}. */
  synchronized void image(Crash crash, Path root, Path image) throws IOException {
    for (Map.Entry<Path, Inode> name : (crash == Crash.KILL ? names : syncedNames).entrySet()) {
      if (name.getKey().startsWith(root)) {
        Path copy = image.resolve(root.relativize(name.getKey()));
        Files.createDirectories(copy.getParent());
        Files.write(copy, survivingBytes(crash, name.getValue()));
      }
    }
    Files.createDirectories(image.resolve("index"));
    for (Path file : TestData.filesIn(root.resolve("index"))) {
      Files.copy(file, image.resolve(root.relativize(file)));
    }
  }

  private static byte[] survivingBytes(Crash crash, Inode inode) throws IOException {
    if (crash == Crash.POWER_LOSS || !Files.exists(inode.path)) {
      return inode.synced;
    }
    byte[] written = Files.readAllBytes(inode.path);
    if (crash == Crash.KILL) {
      return written;
    }
    byte[] torn = Arrays.copyOf(inode.synced, written.length);
    System.arraycopy(written, 0, torn, 0, Math.min(4096, written.length));
    return torn;
  }

  @Override
  public synchronized WritableFile create(Path file) throws IOException {
    hook.before("create", file);
    return track(file, real.create(file));
  }

  @Override
  public synchronized WritableFile open(Path file) throws IOException {
    return track(file, real.open(file));
  }

  @Override
  public void createDirectories(Path directory) throws IOException {
    real.createDirectories(directory);
  }

  @Override
  public synchronized void move(Path from, Path to) throws IOException {
    hook.before("move", from);
    real.move(from, to);
    Inode inode = names.remove(from);
    if (inode != null) {
      inode.path = to;
      names.put(to, inode);
    }
  }

  @Override
  public synchronized void deleteIfExists(Path file) throws IOException {
    hook.before("delete", file);
    real.deleteIfExists(file);
    names.remove(file);
  }

  @Override
  public synchronized void syncDirectory(Path directory) throws IOException {
    hook.before("sync", directory);
    real.syncDirectory(directory);
    syncedNames.keySet().removeIf(name -> name.getParent().equals(directory));
    names.forEach(
        (name, inode) -> {
          if (name.getParent().equals(directory)) {
            syncedNames.put(name, inode);
          }
        });
  }

  private WritableFile track(Path path, WritableFile file) {
    Inode inode = names.computeIfAbsent(path, name -> new Inode());
    inode.path = path;
    return new WritableFile() {
      @Override
      public void write(long position, ByteBuffer bytes) throws IOException {
        synchronized (FaultyFiles.this) {
          hook.before("write", inode.path);
          file.write(position, bytes);
        }
      }

      @Override
      public boolean writeUncached(long position, ByteBuffer bytes) throws IOException {
        synchronized (FaultyFiles.this) {
          hook.before("write", inode.path);
          return file.writeUncached(position, bytes);
        }
      }

      @Override
      public void truncate(long size) throws IOException {
        file.truncate(size);
      }

      @Override
      public void sync() throws IOException {
        synchronized (FaultyFiles.this) {
          hook.before("sync", inode.path);
          file.sync();
          inode.synced = Files.readAllBytes(inode.path);
        }
      }

      @Override
      public void close() throws IOException {
        file.close();
      }
    };
  }
}
