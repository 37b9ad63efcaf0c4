package io.ebbfs.testcluster.sim;

import static java.util.Objects.requireNonNull;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Setting;
import io.ebbfs.namenode.editlog.Edit;
import io.ebbfs.namenode.editlog.Edit.RowChange;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.namespace.Namespace;
import io.ebbfs.namenode.replication.Ceilings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The namenode's machine: its rows, which outlive its process, and the process that runs now. */
final class SimNamenode implements AutoCloseable {
  private static final String CLUSTER_ID = "simulated";

  private final World world;
  private final List<Edit> edits = new ArrayList<>();
  private Config config;
  private RowStore store = RowStore.inMemory(CLUSTER_ID, Namespace::format);
  private @Nullable NamenodeRun run;
  private int editsShown;
  private boolean restored;

  SimNamenode(World world, Config config) {
    this.world = world;
    this.config = config;
  }

  /** The latest run, which may have ended. */
  NamenodeRun run() {
    return requireNonNull(run);
  }

  Config config() {
    return config;
  }

  int editCount() {
    return edits.size();
  }

  void start() {
    if (run == null || !run.process.isRunning()) {
      world.witnesses.forgetAll();
      run = new NamenodeRun(world, store, config, this::committed, this::showNextEdit);
    }
  }

  /** As by kill -9: the datanodes learn at once that their connections broke. */
  void kill() {
    run().closeConnections();
    cutPower();
  }

  void cutPower() {
    world.events.log("namenode", "stops");
    run().process.stop();
    while (editsShown < edits.size()) {
      showNextEdit();
    }
  }

  void restart() {
    kill();
    start();
  }

  /** Starts from the first so many edits. The checks go on judging by the rows that were lost. */
  void restoreBackup(int editCount) {
    kill();
    world.events.log("namenode", "is restored from edit", editCount);
    restored = true;
    store.close();
    store =
        RowStore.inMemory(
            CLUSTER_ID,
            tx -> {
              Namespace.format(tx);
              edits.subList(0, editCount).forEach(edit -> edit.changes().forEach(c -> redo(tx, c)));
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

  /** As by 'dfsadmin -safemode enter' and 'leave'. */
  void holdSafeMode(boolean held) {
    world.events.log("operator", held ? "enters" : "leaves", "safe mode");
    run()
        .submit(
            tx -> {
              tx.put(Schema.COUNTERS, Counter.SAFE_MODE, held ? 1L : 0L);
              return held;
            },
            done -> {});
  }

  /** Changes a live setting. */
  void reconfigure(Setting<?> setting, String value) {
    try {
      config = config.with(Map.of(setting.key(), value));
    } catch (EbbException e) {
      throw new IllegalArgumentException(e);
    }
    world.events.log("namenode", "sets", setting.key(), value);
    Ceilings ceilings = Ceilings.from(config);
    run().tell(core -> core.setCeilings(ceilings));
  }

  private void committed(Edit edit) {
    if (!restored) {
      edits.add(edit);
    }
  }

  /** The checks learn of an edit when the monitor does, so they blame it for none that it lacks. */
  private void showNextEdit() {
    if (!restored) {
      world.journal.apply(edits.get(editsShown++), world.promises);
    }
  }

  @Override
  public void close() {
    store.close();
  }
}
