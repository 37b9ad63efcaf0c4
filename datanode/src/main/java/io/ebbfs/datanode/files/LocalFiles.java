package io.ebbfs.datanode.files;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.codahale.metrics.Counter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** The operating system's files, with a count of the syncs. */
public final class LocalFiles implements FileLayer {
  private final Counter syncs;

  public LocalFiles(Counter syncs) {
    this.syncs = syncs;
  }

  @Override
  public WritableFile create(Path file) throws IOException {
    return new LocalFile(FileChannel.open(file, CREATE_NEW, WRITE));
  }

  @Override
  public WritableFile open(Path file) throws IOException {
    return new LocalFile(FileChannel.open(file, WRITE));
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

  private final class LocalFile implements WritableFile {
    private final FileChannel channel;

    LocalFile(FileChannel channel) {
      this.channel = channel;
    }

    @Override
    public void write(long position, ByteBuffer bytes) throws IOException {
      ByteBuffer rest = bytes.slice();
      while (rest.hasRemaining()) {
        channel.write(rest, position + rest.position());
      }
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
    public void close() throws IOException {
      channel.close();
    }
  }
}
