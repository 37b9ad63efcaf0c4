package io.ebbfs.testcluster;

import com.google.common.collect.Maps;
import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.datanode.files.FileLayer;
import io.ebbfs.datanode.files.WritableFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/** A file layer for datanodes that knows what they have synced, and can take away the rest. */
final class PowerSupply {
  private interface Change {
    void run() throws IOException;
  }

  private static final class Inode {
    Path path;
    byte[] synced = {};

    Inode(Path path) {
      this.path = path;
    }
  }

  private final Map<Path, Inode> names = new HashMap<>();
  private final Map<Path, Inode> syncedNames = new HashMap<>();
  private final CountDownLatch released = new CountDownLatch(1);
  private boolean on = true;

  /** From now on every change hangs, so that no datanode can tell anyone of an error. */
  synchronized void cut() {
    on = false;
  }

  /** Makes the changes that hang fail, so that the datanodes can be stopped. */
  void release() {
    released.countDown();
  }

  /** Leaves only what was synced. Returns how many bytes that took from the files' lengths. */
  synchronized long dropUnsynced() throws IOException {
    long dropped = 0;
    for (Path name : names.keySet()) {
      dropped += Files.size(name);
      Files.delete(name);
    }
    for (Map.Entry<Path, Inode> name : syncedNames.entrySet()) {
      Files.write(name.getKey(), name.getValue().synced);
      dropped -= names.containsKey(name.getKey()) ? name.getValue().synced.length : 0;
    }
    return dropped;
  }

  private void powered(Change change) throws IOException {
    synchronized (this) {
      if (on) {
        change.run();
        return;
      }
    }
    Uninterruptibles.awaitUninterruptibly(released);
    throw new IOException("the power is off");
  }

  FileLayer over(FileLayer real) {
    return new FileLayer() {
      @Override
      public WritableFile create(Path file) throws IOException {
        powered(
            () -> {
              real.create(file).close();
              names.put(file, new Inode(file));
            });
        return open(file);
      }

      @Override
      public WritableFile open(Path file) throws IOException {
        synchronized (PowerSupply.this) {
          return new PoweredFile(real.open(file), names.get(file));
        }
      }

      @Override
      public void createDirectories(Path directory) throws IOException {
        powered(() -> real.createDirectories(directory));
      }

      @Override
      public void move(Path from, Path to) throws IOException {
        powered(
            () -> {
              real.move(from, to);
              names.put(to, names.remove(from));
              names.get(to).path = to;
            });
      }

      @Override
      public void deleteIfExists(Path file) throws IOException {
        powered(
            () -> {
              real.deleteIfExists(file);
              names.remove(file);
            });
      }

      @Override
      public void syncDirectory(Path directory) throws IOException {
        powered(
            () -> {
              syncedNames.keySet().removeIf(name -> name.getParent().equals(directory));
              syncedNames.putAll(
                  Maps.filterKeys(names, name -> name.getParent().equals(directory)));
            });
      }
    };
  }

  private final class PoweredFile implements WritableFile {
    private final WritableFile file;
    private final Inode inode;

    PoweredFile(WritableFile file, Inode inode) {
      this.file = file;
      this.inode = inode;
    }

    @Override
    public void write(long position, ByteBuffer bytes) throws IOException {
      powered(() -> file.write(position, bytes));
    }

    @Override
    public void truncate(long size) throws IOException {
      powered(() -> file.truncate(size));
    }

    @Override
    public void sync() throws IOException {
      powered(() -> inode.synced = Files.readAllBytes(inode.path));
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
