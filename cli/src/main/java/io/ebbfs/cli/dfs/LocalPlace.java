package io.ebbfs.cli.dfs;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Causes;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** A path on a local disk. Symbolic links are followed. */
public record LocalPlace(Path path) implements Place {
  @Override
  public String name() {
    String name = Objects.toString(path.getFileName(), "");
    return name.equals(".") || name.equals("..") ? "" : name;
  }

  @Override
  public LocalPlace child(String name) throws EbbException {
    try {
      return new LocalPlace(path.resolve(name));
    } catch (InvalidPathException e) {
      throw new EbbException(
              INVALID_ARGUMENT, "'%s' cannot be a name in %s: %s.", name, path, e.getReason())
          .causedBy(e);
    }
  }

  @Override
  public Optional<Entry> find() throws EbbException {
    if (!survivesAsText()) {
      throw new EbbException(
          INVALID_ARGUMENT, "The name of %s is not valid UTF-8; rename it.", path);
    }
    BasicFileAttributes file;
    try {
      file = Files.readAttributes(path, BasicFileAttributes.class);
    } catch (NoSuchFileException e) {
      if (Files.isSymbolicLink(path)) {
        throw new EbbException(NOT_FOUND, "%s is a link to something that does not exist.", path)
            .causedBy(e);
      }
      return Optional.empty();
    } catch (IOException e) {
      throw cannot("read", e);
    }
    Kind kind =
        file.isDirectory() ? Kind.DIRECTORY : file.isRegularFile() ? Kind.FILE : Kind.SPECIAL;
    Object identity = Objects.requireNonNullElse(file.fileKey(), path);
    return Optional.of(new Entry(this, kind, file.size(), identity));
  }

  /** Paths compare by their bytes, and decoding replaces the bytes that it cannot read. */
  private boolean survivesAsText() {
    try {
      return Path.of(path.toString()).equals(path);
    } catch (InvalidPathException e) {
      return false;
    }
  }

  @Override
  public void list(Visitor visitor) throws IOException {
    List<Path> children;
    try (Stream<Path> listing = Files.list(path)) {
      children = listing.sorted().toList();
    } catch (IOException | UncheckedIOException e) {
      throw cannot("list", e);
    }
    for (Path child : children) {
      visitor.visit(new LocalPlace(child));
    }
  }

  @Override
  public InputStream open() throws EbbException {
    try {
      return Files.newInputStream(path);
    } catch (IOException e) {
      throw cannot("read", e);
    }
  }

  @Override
  public void makeDirectory() throws EbbException {
    try {
      if (!Files.isDirectory(path)) {
        Files.createDirectory(path);
      }
    } catch (IOException e) {
      throw cannot("make the directory", e);
    }
  }

  @Override
  public void store(InputStream content, long likelyLength, boolean overwrite) throws IOException {
    Optional<Entry> old = find();
    if (old.isPresent() && old.get().kind() != Kind.FILE) {
      throw new EbbException(REFUSED, "%s is not a regular file, so it is not replaced.", path);
    }
    if (old.isPresent() && !overwrite) {
      throw new EbbException(ALREADY_EXISTS, "%s: File exists.", path);
    }
    boolean replacing = old.isPresent();
    Path file = replacing ? path.toRealPath() : path;
    Path partial = file.resolveSibling(".ebb-" + UUID.randomUUID() + ".part");
    try {
      try (FileChannel out =
          FileChannel.open(partial, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
        if (replacing) {
          Files.setPosixFilePermissions(partial, Files.getPosixFilePermissions(file));
        }
        content.transferTo(Channels.newOutputStream(out));
        if (replacing) {
          // Or a crash could lose both the old bytes and the new.
          out.force(false);
        }
      }
      if (replacing) {
        Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
      } else {
        Files.move(partial, file);
      }
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  private EbbException cannot(String verb, Exception cause) {
    return new EbbException(IO_ERROR, "Cannot %s %s: %s.", verb, path, Causes.of(cause))
        .causedBy(cause);
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
