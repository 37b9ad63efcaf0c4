package io.ebbfs.namenode.status;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.ha.RoleKeeper;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.namespace.BlockOwners;
import io.ebbfs.namenode.replication.Inspector;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.namenode.replication.NodeVitals;
import io.ebbfs.namenode.replication.SafeMode;
import io.ebbfs.namenode.replication.Tally;
import io.ebbfs.namenode.replication.Vitals;
import io.ebbfs.proto.RoleStatus.Role;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What this namenode knows, whatever its role, for monitoring. What needs the monitor fails with
 * NOT_READY if that does not answer soon, and all else waits for nothing.
 */
public final class Observatory {
  private static final int MISSING_LISTED = 100;

  private final long startedMillis = System.currentTimeMillis();
  private final Path directory;
  private final RowStore store;
  private final MonitorCore core;
  private final @Nullable RoleKeeper keeper;
  private final Glance<Vitals> vitals;
  private final Glance<List<NodeVitals>> nodes;
  private final Glance<List<BlockId>> missing;

  /** Without a keeper, the namenode is alone. */
  public Observatory(
      Path directory,
      RowStore store,
      MonitorCore core,
      MonitorInbox monitor,
      @Nullable RoleKeeper keeper) {
    this.directory = directory;
    this.store = store;
    this.core = core;
    this.keeper = keeper;
    this.vitals = new Glance<>(monitor, Inspector::vitals);
    this.nodes = new Glance<>(monitor, inspector -> inspector.nodes(System.currentTimeMillis()));
    this.missing = new Glance<>(monitor, inspector -> inspector.missing(MISSING_LISTED));
  }

  public Vitals vitals() throws EbbException {
    return vitals.take();
  }

  public List<NodeVitals> nodes() throws EbbException {
    return nodes.take();
  }

  /** The first hundred missing blocks, with the paths of their files. */
  public Map<BlockId, String> missingBlocks() throws EbbException {
    List<BlockId> blocks = missing.take();
    Map<BlockId, String> paths = new LinkedHashMap<>();
    try (Snapshot rows = store.snapshot()) {
      for (BlockId block : blocks) {
        BlockOwners.pathOf(rows, block).ifPresent(path -> paths.put(block, path));
      }
    }
    return paths;
  }

  public long counter(Counter counter) throws EbbException {
    return store.read(rows -> rows.get(counter));
  }

  public boolean isActive() {
    return keeper == null || keeper.status().getRole() == Role.ACTIVE;
  }

  /** 0 if its role has not changed since it started. */
  public long roleChangedMillis() {
    return keeper == null ? 0 : keeper.changedMillis();
  }

  public long startedMillis() {
    return startedMillis;
  }

  public SafeMode safeMode() {
    return core.safeMode();
  }

  public Tally tally() {
    return core.tally();
  }

  public Path directory() {
    return directory;
  }

  public RowStore.Checkpoint checkpoint() {
    return store.checkpoint();
  }
}
