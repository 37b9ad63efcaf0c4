package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.MISSING_BLOCK;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.STALE_TOKEN;

import io.ebbfs.common.EbbException;
import io.ebbfs.proto.FileServiceGrpc;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.LocateRequest;
import io.ebbfs.proto.LocateResponse;
import io.ebbfs.proto.LocatedBlock;
import java.time.Duration;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Where the blocks of a file that was opened for reading are. The file keeps the length that it had
 * then. Thread-safe.
 */
final class FileBlocks {
  private static final int MAX_RENEWALS = 3;
  private static final Duration RENEWAL_PAUSE = Duration.ofMillis(100);

  private final NamenodeLink namenode;
  private final FileStatus status;
  private final long lastBlockId;

  /** Those of the site that answered. */
  private final Datanodes datanodes;

  /** Lacks only its offset. */
  private final LocateRequest again;

  /** The namenode's last answer: one bounded run of blocks. */
  private volatile LocateResponse located;

  private FileBlocks(
      NamenodeLink namenode, Datanodes datanodes, LocateResponse located, long openBytes) {
    this.datanodes = datanodes;
    this.namenode = namenode;
    this.located = located;
    this.lastBlockId = located.getLastBlockId();
    FileStatus sealed = located.getStatus();
    this.status = sealed.toBuilder().setLength(sealed.getLength() + openBytes).build();

    LocateRequest.Builder file = LocateRequest.newBuilder().setPath(sealed.getPath());
    this.again =
        (located.getVersionId().isEmpty()
                ? file.setInode(sealed.getInode())
                : file.setVersionId(located.getVersionId()).setPeer(located.getPeer()))
            .build();
  }

  static FileBlocks open(NamenodeLink namenode, Sites sites, LocateRequest request)
      throws EbbException {
    LocateResponse located = namenode.call(FileServiceGrpc.getLocateMethod(), request);

    int renewals = 0;
    while (located.hasOpenBlock()) {
      LocatedBlock open = located.getOpenBlock();
      OptionalLong length = OptionalLong.empty();
      EbbException silence = null;
      try {
        length =
            OpenBlockLength.of(
                open,
                located.getStatus().getPath(),
                sites.datanodesOf(located),
                renewals < MAX_RENEWALS);
      } catch (EbbException e) {
        if (e.code() == STALE_TOKEN) {
          Waits.pause(RENEWAL_PAUSE.multipliedBy(renewals++));
          located = namenode.call(FileServiceGrpc.getLocateMethod(), request);
          continue;
        }
        silence = e;
      }
      if (length.isPresent()) {
        return new FileBlocks(namenode, sites.datanodesOf(located), located, length.getAsLong());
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
    return new FileBlocks(namenode, sites.datanodesOf(located), located, 0);
  }

  /** The length includes the open block's bytes. */
  FileStatus status() {
    return status;
  }

  Datanodes datanodes() {
    return datanodes;
  }

  boolean isSealed(LocatedBlock block) {
    return block.getId() != located.getOpenBlock().getId();
  }

  LocatedBlock at(long position) throws EbbException {
    LocatedBlock known = find(located, position);
    return known != null ? known : locateAfresh(position);
  }

  LocatedBlock locateAfresh(long position) throws EbbException {
    LocateRequest request = again.toBuilder().setOffset(position).build();
    LocateResponse fresh;
    try {
      fresh = namenode.call(FileServiceGrpc.getLocateMethod(), request);
    } catch (EbbException e) {
      String why =
          e.code() == NOT_FOUND
              ? "it was deleted or replaced after it was opened, or is now out of this user's reach"
              : Clauses.of(e);
      throw new EbbException(e.code(), "Cannot read %s: %s.", status.getPath(), why).causedBy(e);
    }
    located = fresh;
    LocatedBlock block = find(fresh, position);
    if (block == null) {
      throw new EbbException(
          MISSING_BLOCK,
          "Cannot read %s: it was cut short after it was opened; open it again.",
          status.getPath());
    }
    return block;
  }

  /** Passes over a block that was added in place of bytes that the file has lost since. */
  private @Nullable LocatedBlock find(LocateResponse run, long position) {
    LocatedBlock block = holding(run, position);
    boolean sameWriter = run.getStatus().getGeneration() == status.getGeneration();
    return block != null && (sameWriter || wasThereAtOpening(block)) ? block : null;
  }

  private boolean wasThereAtOpening(LocatedBlock block) {
    return block.getId() <= lastBlockId && block.getJoinedIn() <= status.getGeneration();
  }

  private @Nullable LocatedBlock holding(LocateResponse run, long position) {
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
