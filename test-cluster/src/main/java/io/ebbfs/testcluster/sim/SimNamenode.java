package io.ebbfs.testcluster.sim;

import static java.util.Objects.requireNonNull;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.Edit;
import io.ebbfs.namenode.editlog.Edit.RowChange;
import io.ebbfs.namenode.editlog.LogFollower;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.namespace.Namespace;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A namenode's machine: its rows, which outlive its process, and the process that runs now. */
final class SimNamenode implements AutoCloseable {
  private static final String CLUSTER_ID = "simulated";
  private static final int MOST_UNSYNCED_EDITS = 40;

  final String name;

  /** Only one of a pair uses it. */
  final SimLog.Access log;

  /** The datanodes that a partition keeps from this namenode alone. */
  final Set<SimNode> cutFrom = new HashSet<>();

  private final World world;
  private RowStore store = RowStore.inMemory(CLUSTER_ID, Namespace::format);
  private @Nullable NamenodeRun run;

  SimNamenode(World world, String name, SimLog.Access log) {
    this.world = world;
    this.name = name;
    this.log = log;
  }

  /** The latest run, which may have ended. */
  NamenodeRun run() {
    return requireNonNull(run);
  }

  void start() {
    if (run == null || !run.process.isRunning()) {
      world.events.log(this, "starts");
      run = new NamenodeRun(world, this, store);
    }
  }

  /** As by kill -9: the datanodes learn at once that their connections broke. */
  void kill() {
    run().closeConnections();
    halt();
  }

  /** One of a pair loses the rows that it had not synced, and must read them from the log again. */
  void cutPower() {
    halt();
    if (world.namenodes.arePair()) {
      long synced = store.logPosition() - world.events.random().nextInt(MOST_UNSYNCED_EDITS);
      rewindTo(Math.max(0, synced));
    }
  }

  private void halt() {
    world.events.log(this, "stops");
    run().process.stop();
    if (!world.namenodes.arePair()) {
      world.commits.showUpTo(Long.MAX_VALUE);
    }
  }

  private void rewindTo(long position) {
    store.close();
    store = RowStore.inMemory(CLUSTER_ID, Namespace::format);
    try {
      new LogFollower(store, world.namenodes.log.upTo(position), edit -> {}, world.events::now)
          .advanceTo(position);
    } catch (EbbException e) {
      throw new IllegalStateException(e);
    }
  }

  void restart() {
    kill();
    start();
  }

  /** Ends every fault. */
  void mend() {
    start();
    run().process.resume();
    cutFrom.clear();
    log.reconnect();
    log.lag = 0;
    log.nextAppend = SimLog.Fate.ACKNOWLEDGED;
  }

  /** Starts from the first so many edits. The checks go on judging by the rows that were lost. */
  void restoreBackup(int editCount) {
    kill();
    world.events.log(this, "is restored from edit", editCount);
    world.commits.freeze();
    List<Edit> edits = world.commits.all().subList(0, editCount);
    store.close();
    store =
        RowStore.inMemory(
            CLUSTER_ID,
            tx -> {
              Namespace.format(tx);
              edits.forEach(edit -> edit.changes().forEach(change -> redo(tx, change)));
            });
    start();
  }

  private static <K, V> void redo(Transaction tx, RowChange<K, V> change) {
    V value = change.value();
    if (value == null) {
      tx.delete(change.table(), change.key());
    } else {
      tx.put(change.table(), change.key(), value);
    }
  }

  @Override
  public String toString() {
    return name;
  }

  @Override
  public void close() {
    store.close();
  }
}
