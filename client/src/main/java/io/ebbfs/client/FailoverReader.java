package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.CHECKSUM_MISMATCH;
import static io.ebbfs.proto.ErrorCode.MISSING_BLOCK;
import static io.ebbfs.proto.ErrorCode.STALE_TOKEN;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Printable;
import io.ebbfs.proto.DataServiceGrpc;
import io.ebbfs.proto.LocatedBlock;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.ReplicaRef;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Fetches a file's bytes from whichever replica will give them. For one thread at a time. */
final class FailoverReader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FailoverReader.class);

  /** The pause before each further request for a block's locations. */
  private static final List<Duration> PAUSES =
      List.of(Duration.ZERO, Duration.ofMillis(200), Duration.ofSeconds(1));

  private static final Duration SUSPECT_DEADLINE = Duration.ofSeconds(1);

  private final FileBlocks blocks;
  private final Datanodes datanodes;
  private @Nullable ReplicaReader replica;

  FailoverReader(FileBlocks blocks, Datanodes datanodes) {
    this.blocks = blocks;
    this.datanodes = datanodes;
  }

  /**
   * At least one byte from {@code position}. The buffer lasts until the next call.
   *
   * @param end how far to ask for, if a new request is needed
   */
  ByteBuffer fetch(long position, long end) throws EbbException {
    Search search = new Search(position);
    while (true) {
      if (replica == null || !replica.continuesAt(position)) {
        close();
        NodeAddress node = search.nextNode();
        LocatedBlock block = search.block();
        replica = new ReplicaReader(datanodes, node, block, blocks.isSealed(block), position, end);
      }
      ReplicaReader source = replica;
      try {
        return source.next();
      } catch (EbbException e) {
        close();
        Waits.checkNotInterrupted();
        search.failed(source.node(), e);
        blame(source, position, e);
      }
    }
  }

  private void blame(ReplicaReader source, long position, EbbException failure) {
    LOG.debug(
        "Trying another replica of {}: {}",
        new BlockId(source.block().getId()),
        Printable.of(failure.getMessage()));
    if (failure.isRetryable()) {
      datanodes.shun(source.node().getId());
    } else if (failure.code() == CHECKSUM_MISMATCH) {
      // Not in the background: a command may exit as soon as its read ends.
      try {
        suspect(source.node(), source.block(), position);
      } catch (EbbException e) {
        LOG.debug("The report of a bad replica was not answered", e);
      }
    }
  }

  private void suspect(NodeAddress node, LocatedBlock block, long position) throws EbbException {
    var method = DataServiceGrpc.getSuspectReplicaMethod();
    ReplicaRef bad = Datanodes.replica(node, block.getId());
    try {
      datanodes.call(node, block.getToken(), method, bad, SUSPECT_DEADLINE);
    } catch (EbbException e) {
      if (e.code() != STALE_TOKEN) {
        throw e;
      }
      // The stream has outlived its token.
      datanodes.call(node, blocks.locateAfresh(position).getToken(), method, bad, SUSPECT_DEADLINE);
    }
  }

  @Override
  public void close() {
    if (replica != null) {
      replica.close();
      replica = null;
    }
  }

  /** The search for a replica that can give the byte at one position. */
  private final class Search {
    private final long position;
    private final Stopwatch searching = Stopwatch.createStarted();
    private final Map<String, EbbException> failures = new LinkedHashMap<>();
    private final Set<String> tried = new HashSet<>();
    private @Nullable LocatedBlock block;
    private int relocations;

    Search(long position) {
      this.position = position;
    }

    LocatedBlock block() throws EbbException {
      if (block == null) {
        block = blocks.at(position);
      }
      return block;
    }

    void failed(NodeAddress node, EbbException failure) {
      tried.add(node.getId());
      failures.put(node.getId(), failure);
    }

    NodeAddress nextNode() throws EbbException {
      while (true) {
        for (NodeAddress node : datanodes.bestFirst(block().getNodesList())) {
          if (!tried.contains(node.getId()) && !waitsForNewToken(node)) {
            return node;
          }
        }
        relocate();
      }
    }

    /**
     * One refusal of a token may be a restarted node's, and the namenode may be away, so the others
     * are asked first. But one that may hang is not worth the wait.
     */
    private boolean waitsForNewToken(NodeAddress node) {
      return relocations == 0
          && failures.values().stream().anyMatch(failure -> failure.code() == STALE_TOKEN)
          && datanodes.shunned().contains(node.getId());
    }

    private void relocate() throws EbbException {
      if (relocations == PAUSES.size()) {
        throw unreadable();
      }
      Waits.pause(PAUSES.get(relocations++));
      long previous = block().getId();
      block = blocks.locateAfresh(position);
      if (block.getId() != previous) {
        tried.clear();
      } else {
        // A node that refused at once may be restarting. One that hung is not waited for twice.
        boolean early = searching.elapsed().compareTo(datanodes.timeout()) < 0;
        failures.forEach(
            (node, failure) -> {
              if (failure.code() == STALE_TOKEN || (early && failure.isRetryable())) {
                tried.remove(node);
              }
            });
      }
    }

    private EbbException unreadable() throws EbbException {
      boolean corrupt =
          !failures.isEmpty()
              && failures.values().stream().allMatch(each -> each.code() == CHECKSUM_MISMATCH);
      String why =
          failures.isEmpty()
              ? "no live datanode has a good one"
              : failures.values().stream().limit(5).map(Clauses::of).collect(joining("; "));
      return new EbbException(
          corrupt ? CHECKSUM_MISMATCH : MISSING_BLOCK,
          "Cannot read %s at byte %d: no copy of %s can be read (%s); 'ebb fsck' shows where its"
              + " copies are.",
          blocks.status().getPath(),
          position,
          new BlockId(block().getId()),
          why);
    }
  }
}
