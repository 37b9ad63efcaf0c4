package io.ebbfs.client;

import io.ebbfs.common.EbbException;
import io.ebbfs.proto.FileServiceGrpc;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.LocateRequest;
import io.ebbfs.proto.LocatedBlock;
import java.util.ArrayList;
import java.util.List;

/** Puts together the bounded runs in which the namenode tells a file's blocks. */
final class BlockRuns {
  private BlockRuns() {}

  /** The blocks of {@code first} and after it that start before {@code end}. */
  static List<LocatedBlock> extend(
      NamenodeLink namenode, FileStatus file, List<LocatedBlock> first, long end)
      throws EbbException {
    List<LocatedBlock> blocks = new ArrayList<>();
    for (List<LocatedBlock> run = first; !run.isEmpty(); ) {
      run.stream().filter(block -> block.getOffset() < end).forEach(blocks::add);
      LocatedBlock last = run.get(run.size() - 1);
      long reached = last.getOffset() + last.getLength();
      if (reached >= Math.min(end, file.getLength())) {
        break;
      }
      LocateRequest rest =
          LocateRequest.newBuilder()
              .setInode(file.getInode())
              .setPath(file.getPath())
              .setOffset(reached)
              .build();
      run = namenode.call(FileServiceGrpc.getLocateMethod(), rest).getBlocksList();
    }
    return blocks;
  }
}
