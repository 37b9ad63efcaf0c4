package io.ebbfs.hadoop;

import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbInputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.InvalidPathHandleException;
import org.apache.hadoop.fs.Options.HandleOpt;
import org.apache.hadoop.fs.PathHandle;

/** Names a file by its inode, and says whether it may have moved or changed when it is opened. */
record EbbPathHandle(
    String cluster, String path, FileVersion version, boolean mayMove, boolean mayChange)
    implements PathHandle {

  static EbbPathHandle of(String cluster, FileStatus status, HandleOpt... options) {
    if (!status.isFile() || !(status instanceof FileVersion.Source source)) {
      throw new IllegalArgumentException(status.getPath() + " is not the status of a file in Ebb.");
    }
    return new EbbPathHandle(
        cluster,
        status.getPath().toUri().getPath(),
        source.version(),
        HandleOpt.getOpt(HandleOpt.Location.class, options)
            .map(HandleOpt.Location::allowChange)
            .orElse(false),
        HandleOpt.getOpt(HandleOpt.Data.class, options)
            .map(HandleOpt.Data::allowChange)
            .orElse(false));
  }

  static EbbPathHandle parse(PathHandle handle) throws InvalidPathHandleException {
    DataInput in = new DataInputStream(new ByteArrayInputStream(handle.toByteArray()));
    try {
      return new EbbPathHandle(
          in.readUTF(),
          in.readUTF(),
          new FileVersion(in.readLong(), in.readLong(), in.readLong()),
          in.readBoolean(),
          in.readBoolean());
    } catch (IOException e) {
      throw new InvalidPathHandleException("That is not a handle of a file in Ebb.", e);
    }
  }

  @Override
  public ByteBuffer bytes() {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    out.writeUTF(cluster);
    out.writeUTF(path);
    out.writeLong(version.inode());
    out.writeLong(version.generation());
    out.writeLong(version.length());
    out.writeBoolean(mayMove);
    out.writeBoolean(mayChange);
    return ByteBuffer.wrap(out.toByteArray());
  }

  /** A stream holds nothing before its first read, so a refused one is simply dropped. */
  EbbInputStream open(String inCluster, EbbClient client) throws IOException {
    if (!inCluster.equals(cluster)) {
      throw new InvalidPathHandleException(
          "That handle is for " + cluster + ", not " + inCluster + ".");
    }
    EbbInputStream in =
        client.reopen(
            io.ebbfs.proto.FileStatus.newBuilder().setInode(version.inode()).setPath(path).build());
    if (!mayMove && !in.status().getPath().equals(path)) {
      throw new InvalidPathHandleException(path + " has moved since its handle was made.");
    }
    if (!mayChange && !FileVersion.of(in.status()).equals(version)) {
      throw new InvalidPathHandleException(path + " has changed since its handle was made.");
    }
    return in;
  }
}
