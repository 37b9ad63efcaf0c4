package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.MISSING_BLOCK;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.DataServiceGrpc;
import io.ebbfs.proto.FileServiceGrpc;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.LocateRequest;
import io.ebbfs.proto.LocateResponse;
import io.ebbfs.proto.LocatedBlock;
import io.ebbfs.proto.NodeAddress;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Where the blocks of a file that was opened for reading are. The file keeps the length that it had
 * then. Thread-safe.
 */
final class FileBlocks {
  private final NamenodeLink namenode;
  private final FileStatus status;

  /** The namenode's last answer: one bounded run of blocks. */
  private volatile LocateResponse located;

  private FileBlocks(NamenodeLink namenode, LocateResponse located, long openBytes) {
    this.namenode = namenode;
    this.located = located;
    FileStatus sealed = located.getStatus();
    this.status = sealed.toBuilder().setLength(sealed.getLength() + openBytes).build();
  }

  static FileBlocks open(NamenodeLink namenode, Datanodes datanodes, EbbPath path)
      throws EbbException {
    LocateRequest request = LocateRequest.newBuilder().setPath(path.toString()).build();
    LocateResponse located = namenode.call(FileServiceGrpc.getLocateMethod(), request);
    while (located.hasOpenBlock()) {
      LocatedBlock open = located.getOpenBlock();
      OptionalLong length = OptionalLong.empty();
      EbbException silence = null;
      try {
        length = lengthOf(open, datanodes, path);
      } catch (EbbException e) {
        silence = e;
      }
      if (length.isPresent()) {
        return new FileBlocks(namenode, located, length.getAsLong());
      }
      // The block may have been sealed and moved since the namenode answered.
      located = namenode.call(FileServiceGrpc.getLocateMethod(), request);
      if (located.getOpenBlock().getId() == open.getId()) {
        if (silence != null) {
          throw silence;
        }
        break;
      }
    }
    return new FileBlocks(namenode, located, 0);
  }

  /** Empty if every member of the pipeline says that it has no replica yet. */
  private static OptionalLong lengthOf(LocatedBlock open, Datanodes datanodes, EbbPath path)
      throws EbbException {
    String trouble = open.getNodesCount() == 0 ? "none is live" : null;
    for (NodeAddress node : datanodes.bestFirst(open.getNodesList())) {
      try {
        return OptionalLong.of(
            datanodes
                .call(
                    node,
                    DataServiceGrpc.getGetReplicaLengthMethod(),
                    Datanodes.replica(node, open.getId()),
                    datanodes.timeout())
                .getLength());
      } catch (EbbException e) {
        if (e.code() != NOT_FOUND) {
          Waits.checkNotInterrupted();
          datanodes.shun(node.getId());
          trouble = Clauses.of(e);
        }
      }
    }
    if (trouble != null) {
      throw new EbbException(
          MISSING_BLOCK,
          "Cannot read %s: no datanode can tell the length of its open block %s (%s); try again"
              + " when one is back.",
          path,
          new BlockId(open.getId()),
          trouble);
    }
    return OptionalLong.empty();
  }

  /** The length includes the open block's bytes. */
  FileStatus status() {
    return status;
  }

  LocatedBlock at(long position) throws EbbException {
    LocatedBlock known = find(located, position);
    return known != null ? known : locateAfresh(position);
  }

  LocatedBlock locateAfresh(long position) throws EbbException {
    LocateRequest request =
        LocateRequest.newBuilder().setInode(status.getInode()).setOffset(position).build();
    LocateResponse fresh;
    try {
      fresh = namenode.call(FileServiceGrpc.getLocateMethod(), request);
    } catch (EbbException e) {
      String why =
          e.code() == NOT_FOUND ? "it was deleted or replaced after it was opened" : Clauses.of(e);
      throw new EbbException(e.code(), "Cannot read %s: %s.", status.getPath(), why).causedBy(e);
    }
    located = fresh;
    LocatedBlock block = find(fresh, position);
    if (block == null) {
      throw new EbbException(
          MISSING_BLOCK,
          "Cannot read %s: it is now shorter than when it was opened; open it again.",
          status.getPath());
    }
    return block;
  }

  private @Nullable LocatedBlock find(LocateResponse run, long position) {
    long sealedLength = run.getStatus().getLength();
    if (position >= sealedLength && run.hasOpenBlock()) {
      return run.getOpenBlock().toBuilder()
          .setOffset(sealedLength)
          .setLength(status.getLength() - sealedLength)
          .build();
    }
    for (LocatedBlock block : run.getBlocksList()) {
      if (block.getOffset() <= position && position < block.getOffset() + block.getLength()) {
        return block;
      }
    }
    return null;
  }
}
