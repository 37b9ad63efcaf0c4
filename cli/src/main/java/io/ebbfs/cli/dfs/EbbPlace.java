package io.ebbfs.cli.dfs;

import static io.ebbfs.proto.ErrorCode.MISSING_BLOCK;
import static io.ebbfs.proto.ErrorCode.NOT_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.PERMISSION_DENIED;

import io.ebbfs.cli.dfs.Place.Entry;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbInputStream;
import io.ebbfs.client.Listing;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.Event.Kind;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.Rights;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A path in Ebb. One that came from a listing remembers its status. */
public final class EbbPlace implements Place {
  private final EbbClient client;
  private final EbbPath path;
  private @Nullable FileStatus status;

  public EbbPlace(EbbClient client, EbbPath path) {
    this.client = client;
    this.path = path;
  }

  EbbPath path() {
    return path;
  }

  FileStatus status() throws EbbException {
    if (status == null) {
      status = client.status(path);
    }
    return status;
  }

  /** As {@link #status}, with the bytes that this user could read in an open block. */
  FileStatus readableStatus() throws EbbException {
    if (!status().getOpen()) {
      return status();
    }
    try (EbbInputStream in = client.reopen(status())) {
      return status().toBuilder().setLength(in.length()).build();
    } catch (EbbException e) {
      if (e.code() == PERMISSION_DENIED) {
        return status();
      }
      throw e;
    }
  }

  /** As {@link #readableStatus}, but a file that cannot be read still shows its sealed bytes. */
  FileStatus listedStatus() throws EbbException {
    FileStatus sealed = status();
    try {
      return readableStatus();
    } catch (EbbException e) {
      if (e.code() == MISSING_BLOCK || e.code() == NOT_FOUND) {
        return sealed;
      }
      throw e;
    }
  }

  Rights rights() throws EbbException {
    return client.rights(path);
  }

  boolean isEmpty() throws EbbException {
    return readableStatus().getLength() == 0;
  }

  @Override
  public String name() {
    return path.name();
  }

  @Override
  public EbbPlace child(String name) throws EbbException {
    return new EbbPlace(client, path.resolve(name));
  }

  @Override
  public Optional<Entry> find() throws EbbException {
    if (status == null) {
      status = client.find(path).orElse(null);
    }
    return Optional.ofNullable(status)
        .map(
            found ->
                new Entry(
                    this,
                    found.getDirectory() ? Kind.DIRECTORY : Kind.FILE,
                    found.getLength(),
                    found.getInode()));
  }

  /** Whether it is a file that has yet to arrive here, and that another site serves. */
  boolean findAtPeer() throws EbbException {
    try (EbbInputStream in = open()) {
      status = in.status();
      return true;
    } catch (EbbException e) {
      if (e.code() == NOT_FOUND || e.code() == NOT_A_DIRECTORY) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public void list(Visitor visitor) throws IOException {
    for (Listing listing = client.list(path); listing.hasNext(); ) {
      FileStatus entry = listing.next();
      EbbPlace child = new EbbPlace(client, EbbPath.of(entry.getPath()));
      child.status = entry;
      visitor.visit(child);
    }
  }

  @Override
  public EbbInputStream open() throws EbbException {
    return client.open(path);
  }

  @Override
  public void makeDirectory() throws EbbException {
    client.mkdirs(path);
  }

  @Override
  public void store(InputStream content, long likelyLength, boolean overwrite) throws IOException {
    client.write(
        path,
        CreateOptions.DEFAULT
            .withPublishOnClose(true)
            .withOverwrite(overwrite)
            .withLikelyLength(likelyLength),
        content);
  }

  @Override
  public String toString() {
    return path.toString();
  }
}
