package io.ebbfs.testcluster.sim;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Setting;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.replication.Ceilings;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cluster's one namenode, or its pair. */
final class Namenodes implements AutoCloseable {
  final SimLog log;
  final SimZkfc zkfc;

  private final World world;
  private final List<SimNamenode> all;
  private Config config;
  private @Nullable NamenodeRun leader;
  private long epoch;
  private int takeovers;

  Namenodes(World world, Config config, boolean pair) {
    this.world = world;
    this.config = config;
    SimLog shared = new SimLog(world.events);
    this.log = shared;
    this.all =
        (pair ? Stream.of("nn1", "nn2") : Stream.of("namenode"))
            .map(name -> new SimNamenode(world, name, shared.newAccess()))
            .toList();
    this.zkfc = new SimZkfc(world.events, this);
  }

  List<SimNamenode> all() {
    return all;
  }

  boolean arePair() {
    return all.size() == 2;
  }

  /** One that is alone is its own other. */
  SimNamenode otherThan(SimNamenode one) {
    return all.get(all.size() - 1 - all.indexOf(one));
  }

  /** The run that has taken over in the highest epoch. It may have stepped down or ended since. */
  NamenodeRun leader() {
    return leader == null ? all.get(0).run() : leader;
  }

  /** The leader's. */
  long epoch() {
    return epoch;
  }

  int failovers() {
    return arePair() ? takeovers - 1 : 0;
  }

  /** A run's monitor is about to give orders. Returns false if it has been overtaken already. */
  boolean lead(NamenodeRun run, long newEpoch) {
    if (arePair() && newEpoch < epoch) {
      return false;
    }
    leader = run;
    epoch = newEpoch;
    takeovers++;
    return true;
  }

  Config config() {
    return config;
  }

  /** Changes a live setting. */
  void reconfigure(Setting<?> setting, String value) {
    try {
      config = config.with(Map.of(setting.key(), value));
    } catch (EbbException e) {
      throw new IllegalArgumentException(e);
    }
    world.events.log("operator", "sets", setting.key(), value);
    Ceilings ceilings = Ceilings.from(config);
    all.forEach(namenode -> namenode.run().tell(core -> core.setCeilings(ceilings)));
  }

  /** As by 'dfsadmin -safemode enter' and 'leave'. */
  void holdSafeMode(boolean held) {
    world.events.log("operator", held ? "enters" : "leaves", "safe mode");
    leader()
        .submit(
            tx -> {
              tx.put(Schema.COUNTERS, Counter.SAFE_MODE, held ? 1L : 0L);
              return held;
            });
  }

  @Override
  public void close() {
    all.forEach(SimNamenode::close);
  }
}
