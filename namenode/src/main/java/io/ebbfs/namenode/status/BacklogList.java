package io.ebbfs.namenode.status;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.Answers;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.namespace.BlockLayer;
import io.ebbfs.namenode.namespace.BlockOwners;
import io.ebbfs.namenode.namespace.SlicedRead;
import io.ebbfs.namenode.replication.BacklogWalk;
import io.ebbfs.proto.BacklogEntry;
import io.ebbfs.proto.BacklogPage;
import java.util.Optional;

/** Lists the monitor's backlog. The monitor only names the blocks; the rest is looked up here. */
public final class BacklogList implements SlicedRead<BacklogPage> {
  private final BacklogWalk walk = new BacklogWalk();
  private final MonitorInbox monitor;
  private final BlockLayer blocks;

  public BacklogList(MonitorInbox monitor, BlockLayer blocks) {
    this.monitor = monitor;
    this.blocks = blocks;
  }

  @Override
  public Optional<BacklogPage> advance(View view) throws EbbException {
    // Until then no block has been judged, and the list would be empty.
    blocks.checkStarted();
    BacklogPage.Builder page = BacklogPage.newBuilder();
    for (BacklogEntry.Builder entry : Answers.await(monitor.ask(core -> core.advance(walk)))) {
      BlockId block = new BlockId(entry.getBlock().getId());
      BlockOwners.pathOf(view, block)
          .ifPresent(path -> entry.setPath(path).setBlock(blocks.check(block)));
      page.addEntries(entry);
    }
    return Optional.of(page.build());
  }

  @Override
  public boolean isDone() {
    return walk.isDone();
  }
}
