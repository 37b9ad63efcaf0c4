package io.ebbfs.datanode.files;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.codahale.metrics.Counter;
import com.sun.nio.file.ExtendedOpenOption;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The operating system's files, with a count of the syncs. */
public final class LocalFiles implements FileLayer {
  private final Counter syncs;

  public LocalFiles(Counter syncs) {
    this.syncs = syncs;
  }

  @Override
  public WritableFile create(Path file) throws IOException {
    return new LocalFile(file, FileChannel.open(file, CREATE_NEW, WRITE));
  }

  @Override
  public WritableFile open(Path file) throws IOException {
    return new LocalFile(file, FileChannel.open(file, WRITE));
  }

  @Override
  public void createDirectories(Path directory) throws IOException {
    Path parent = directory.getParent();
    if (parent != null && !Files.isDirectory(directory)) {
      createDirectories(parent);
      // Unlike createDirectory, this lets another datanode make a common parent at the same time.
      Files.createDirectories(directory);
      syncDirectory(parent);
    }
  }

  @Override
  public void move(Path from, Path to) throws IOException {
    Files.move(from, to, ATOMIC_MOVE);
  }

  @Override
  public void deleteIfExists(Path file) throws IOException {
    Files.deleteIfExists(file);
  }

  @Override
  public void syncDirectory(Path directory) throws IOException {
    try (FileChannel channel = FileChannel.open(directory, READ)) {
      channel.force(true);
      syncs.inc();
    }
  }

  private static @Nullable FileChannel openUncached(Path file) throws IOException {
    try {
      return FileChannel.open(file, WRITE, ExtendedOpenOption.DIRECT);
    } catch (FileSystemException e) {
      // Some file systems have no direct writes. Any other cause comes up again.
      return null;
    }
  }

  private static void writeAll(FileChannel file, long position, ByteBuffer bytes)
      throws IOException {
    ByteBuffer rest = bytes.slice();
    while (rest.hasRemaining()) {
      file.write(rest, position + rest.position());
    }
  }

  private final class LocalFile implements WritableFile {
    private final Path path;
    private final FileChannel channel;
    private @Nullable FileChannel uncached;
    private boolean triedUncached;

    LocalFile(Path path, FileChannel channel) {
      this.path = path;
      this.channel = channel;
    }

    @Override
    public void write(long position, ByteBuffer bytes) throws IOException {
      writeAll(channel, position, bytes);
    }

    @Override
    public synchronized boolean writeUncached(long position, ByteBuffer bytes) throws IOException {
      if (!triedUncached) {
        triedUncached = true;
        uncached = openUncached(path);
      }
      if (uncached != null) {
        writeAll(uncached, position, bytes);
      }
      return uncached != null;
    }

    @Override
    public void truncate(long size) throws IOException {
      channel.truncate(size);
    }

    @Override
    public void sync() throws IOException {
      channel.force(false);
      syncs.inc();
    }

    @Override
    public synchronized void close() throws IOException {
      try (channel) {
        if (uncached != null) {
          uncached.close();
        }
      }
    }
  }
}
