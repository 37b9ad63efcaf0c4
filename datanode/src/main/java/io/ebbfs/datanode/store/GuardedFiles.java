package io.ebbfs.datanode.store;

import io.ebbfs.datanode.files.FileLayer;
import io.ebbfs.datanode.files.WritableFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One disk's view of the file layer. It tells the disk's health of every error, and changes nothing
 * on a disk that has failed or in a directory that has taken its place.
 */
final class GuardedFiles implements FileLayer {
  @FunctionalInterface
  private interface Change {
    void run() throws IOException;
  }

  private final FileLayer files;
  private final DiskHealth health;

  GuardedFiles(FileLayer files, DiskHealth health) {
    this.files = files;
    this.health = health;
  }

  @Override
  public WritableFile create(Path file) throws IOException {
    return opened(() -> files.create(file));
  }

  @Override
  public WritableFile open(Path file) throws IOException {
    return opened(() -> files.open(file));
  }

  @Override
  public void createDirectories(Path directory) throws IOException {
    byName(() -> files.createDirectories(directory));
  }

  @Override
  public void move(Path from, Path to) throws IOException {
    byName(() -> files.move(from, to));
  }

  @Override
  public void deleteIfExists(Path file) throws IOException {
    byName(() -> files.deleteIfExists(file));
  }

  @Override
  public void syncDirectory(Path directory) throws IOException {
    byName(() -> files.syncDirectory(directory));
  }

  private WritableFile opened(Workers.Work<WritableFile> opening) throws IOException {
    health.requireUsable();
    try {
      return new GuardedFile(opening.run());
    } catch (IOException e) {
      health.noteError(e);
      throw e;
    }
  }

  private void byName(Change change) throws IOException {
    health.requireUsable();
    watch(change);
  }

  private void watch(Change change) throws IOException {
    health.requireInService();
    health.noteUse();
    try {
      change.run();
    } catch (IOException e) {
      health.noteError(e);
      throw e;
    }
  }

  private final class GuardedFile implements WritableFile {
    private final WritableFile file;

    GuardedFile(WritableFile file) {
      this.file = file;
    }

    @Override
    public void write(long position, ByteBuffer bytes) throws IOException {
      watch(() -> file.write(position, bytes));
    }

    @Override
    public boolean writeUncached(long position, ByteBuffer bytes) throws IOException {
      AtomicBoolean written = new AtomicBoolean();
      watch(() -> written.set(file.writeUncached(position, bytes)));
      return written.get();
    }

    @Override
    public void truncate(long size) throws IOException {
      watch(() -> file.truncate(size));
    }

    @Override
    public void sync() throws IOException {
      watch(file::sync);
      // A sync succeeds on a file whose directory is gone, and promises nothing there.
      health.requireUsable();
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
