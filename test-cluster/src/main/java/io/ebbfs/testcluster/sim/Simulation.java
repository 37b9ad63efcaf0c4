package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MILLISECOND;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Setting;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.text.Units;
import io.ebbfs.namenode.decommission.DrainArithmetic.Shortfall;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Pool;
import io.ebbfs.namenode.replication.DrainProgress;
import io.ebbfs.namenode.replication.DrainProgress.Obstacle;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.Blocked.Reason;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import io.ebbfs.testcluster.sim.History.CopyOrder;
import io.ebbfs.testcluster.sim.History.DeleteOrder;
import io.ebbfs.testcluster.sim.SimWriter.State;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A simulated cluster, as a story tells of it. The promises are checked all along: a method that
 * lets time pass throws a {@link Violation} if one is broken.
 */
final class Simulation implements AutoCloseable {
  static final long MIB = 1 << 20;

  private static final long LOOK_EVERY = 5 * MILLISECOND;
  private static final Duration LONG_ENOUGH = Duration.ofMinutes(30);

  /** Nodes are named dn1, dn2 and so on, and are dealt out to the racks /r1, /r2 and so on. */
  static final class Builder {
    private final long seed;
    private final Map<String, String> settings = new HashMap<>();
    private int nodes = 6;
    private int racks = 1;
    private boolean pair;
    private List<String> pools = List.of(Pool.DEFAULT_NAME);
    private Hardware hardware = new Hardware(1, 1_000_000 * MIB, 100 * MIB, 1000 * MIB);
    private Setup setup = Setup.USUAL;
    private @Nullable Consumer<String> trace;

    private Builder(long seed) {
      this.seed = seed;
      // The audit would wake work that the monitor had forgotten, and so hide that.
      set(Settings.DECOMMISSION_INTERVAL, "24h");
    }

    @CanIgnoreReturnValue
    Builder nodes(int count) {
      nodes = count;
      return this;
    }

    @CanIgnoreReturnValue
    Builder racks(int count) {
      racks = count;
      return this;
    }

    /** Two namenodes, nn1 and nn2, of which the first begins as the active. */
    @CanIgnoreReturnValue
    Builder pair(boolean paired) {
      pair = paired;
      return this;
    }

    /** The nodes are dealt out to these in turn, a round of the racks at a time. */
    @CanIgnoreReturnValue
    Builder pools(String... names) {
      pools = List.of(names);
      return this;
    }

    @CanIgnoreReturnValue
    Builder disks(int count, long bytesEach) {
      hardware = new Hardware(count, bytesEach, hardware.diskRate(), hardware.networkRate());
      return this;
    }

    @CanIgnoreReturnValue
    Builder hardware(Hardware other) {
      hardware = other;
      return this;
    }

    @CanIgnoreReturnValue
    Builder setup(Setup other) {
      setup = other;
      return this;
    }

    @CanIgnoreReturnValue
    Builder set(Setting<?> setting, String value) {
      settings.put(setting.key(), value);
      return this;
    }

    @CanIgnoreReturnValue
    Builder trace(@Nullable Consumer<String> lines) {
      trace = lines;
      return this;
    }

    /** Returns once every node has reported. */
    Simulation start() {
      try {
        Config config = Config.of(Path.of("/"), settings);
        Simulation sim =
            new Simulation(new World(new Events(seed, trace), setup, config, pair), hardware);
        sim.namenodes.all().forEach(SimNamenode::start);
        if (pair) {
          sim.namenodes.zkfc.start();
        }
        for (int i = 0; i < nodes; i++) {
          sim.addNode("/r" + (i % racks + 1), pools.get(i / racks % pools.size()));
        }
        sim.await("every node reports", LONG_ENOUGH, () -> sim.reportedNodes() == nodes);
        return sim;
      } catch (EbbException e) {
        throw new IllegalArgumentException(e);
      }
    }
  }

  final World world;
  final Namenodes namenodes;

  /** The only one, or the first of a pair. */
  final SimNamenode namenode;

  final Operator operator;
  final Client client;

  private final Hardware hardware;
  private final Map<String, SimNode> nodesByName = new HashMap<>();
  private final Map<String, SimWriter> writersByPath = new LinkedHashMap<>();

  private Simulation(World world, Hardware hardware) {
    this.world = world;
    this.namenodes = world.namenodes;
    this.namenode = namenodes.all().get(0);
    this.operator = new Operator(world);
    this.client = new Client(world, "client");
    this.hardware = hardware;
  }

  static Builder seed(long seed) {
    return new Builder(seed);
  }

  // Machines

  /** The newest machine of that name. */
  SimNode node(String name) {
    return requireNonNull(nodesByName.get(name), name);
  }

  @CanIgnoreReturnValue
  SimNode addNode(String rack) {
    return startBlank("dn" + (nodesByName.size() + 1), rack);
  }

  @CanIgnoreReturnValue
  SimNode addNode(String rack, String pool) {
    SimNode node = addNode(rack);
    node.pool = pool;
    return node;
  }

  /** Wipes a machine and starts it again, which makes it a new node under the old name. */
  @CanIgnoreReturnValue
  SimNode reinstall(SimNode old) {
    old.destroy();
    SimNode node = startBlank(old.name, old.rack);
    node.pool = old.pool;
    return node;
  }

  private SimNode startBlank(String name, String rack) {
    SimNode node = world.addNode(name, rack, hardware);
    nodesByName.put(name, node);
    node.start();
    return node;
  }

  // Files

  SimWriter create(String path, int replication, long blockSize) {
    SimWriter writer = new SimWriter(world, path, replication, blockSize);
    writersByPath.put(path, writer);
    return writer;
  }

  Collection<SimWriter> writers() {
    return writersByPath.values();
  }

  /** Writes a whole file, on the named nodes if any are, and waits until the cluster is quiet. */
  void put(String path, int replication, int blocks, long blockSize, String... on) {
    SimWriter writer = create(path, replication, blockSize);
    (on.length == 0 ? writer : writer.on(on)).write(blocks * blockSize, Durability.CLOSE);
    await(path + " is closed", LONG_ENOUGH, () -> writer.state() == State.CLOSED);
    settle();
  }

  List<Long> blocksOf(String path) {
    SimWriter writer = requireNonNull(writersByPath.get(path), path);
    return List.copyOf(Maps.filterValues(world.journal.blocks(), writer::wrote).keySet());
  }

  /** The sum of the file's sealed blocks. */
  long lengthOf(String path) {
    return blocksOf(path).stream().mapToLong(this::sealedLength).sum();
  }

  /** The names of the machines whose disks have a good copy of a block. */
  List<String> holders(long block) {
    long length = sealedLength(block);
    return world.nodes().stream()
        .filter(node -> node.storage.hasGood(block, length))
        .map(node -> node.name)
        .toList();
  }

  /** Those of the file's first block. */
  List<String> holders(String path) {
    return holders(blocksOf(path).get(0));
  }

  private long sealedLength(long block) {
    return requireNonNull(world.journal.block(block)).getLength();
  }

  // Drains

  /** Excludes the nodes. If that is refused, it takes their lines out again and says why. */
  Optional<Shortfall> tryToDrain(String... names) {
    operator.excluded().addAll(List.of(names));
    Optional<Shortfall> refusal = refresh(/* force= */ false);
    refusal.ifPresent(why -> List.of(names).forEach(operator.excluded()::remove));
    return refusal;
  }

  void drain(String... names) {
    tryToDrain(names)
        .ifPresent(
            refusal -> {
              throw new AssertionError("The drain was refused: " + refusal.arithmetic());
            });
  }

  void forceDrain(String... names) {
    operator.excluded().addAll(List.of(names));
    refresh(/* force= */ true);
  }

  void cancel(String... names) {
    List.of(names).forEach(operator.excluded()::remove);
    refresh(/* force= */ true);
  }

  @CanIgnoreReturnValue
  private Optional<Shortfall> refresh(boolean force) {
    return await(operator.refresh(force));
  }

  AdminState stateOf(String name) {
    return world.journal.stateOf(node(name));
  }

  boolean isDecommissioned(String name) {
    return stateOf(name) == AdminState.DECOMMISSIONED;
  }

  DrainProgress progressOf(String name) {
    return requireNonNull(monitor().inspector().drains().get(new NodeId(node(name).id)), name);
  }

  /** What the namenode says is in the way of a drain. */
  List<Reason> obstaclesOf(String name) {
    return progressOf(name).obstacles().stream().map(Obstacle::reason).toList();
  }

  // What the namenode says and does

  MonitorCore monitor() {
    return namenodes.leader().core;
  }

  ClusterReport report() {
    return monitor().inspector().report(0);
  }

  private long reportedNodes() {
    return monitor().nodes().all().stream().filter(Datanode::isReported).count();
  }

  List<CopyOrder> copies() {
    return world.history.copies;
  }

  List<DeleteOrder> deletes() {
    return world.history.deletes;
  }

  // Time

  void run(Duration span) {
    world.events.runFor(span.toNanos());
  }

  /** Lets time pass until something is so, and returns how long that took. */
  @CanIgnoreReturnValue
  Duration await(String what, Duration limit, BooleanSupplier condition) {
    return awaitNo(
        limit,
        LOOK_EVERY,
        () ->
            condition.getAsBoolean() ? Optional.empty() : Optional.of("it is not so that " + what));
  }

  /** Returns the answer to a command once the monitor knows of its edit, or throws its refusal. */
  @CanIgnoreReturnValue
  <T> T await(Reply<T> reply) {
    await("the command is answered", LONG_ENOUGH, reply::hasCome);
    run(Duration.ofMillis(1));
    return reply.get();
  }

  @CanIgnoreReturnValue
  Duration awaitDecommissioned(Duration limit, String... names) {
    return await(
        List.of(names) + " are decommissioned",
        limit,
        () -> Arrays.stream(names).allMatch(this::isDecommissioned));
  }

  /** Waits until the namenode has nothing left that it can do. */
  void settle() {
    run(Duration.ofMillis(20));
    await("the namenode has settled", LONG_ENOUGH, () -> monitor().inspector().isSettled());
  }

  /** Requires that all work ends, with every block on exactly the disks that it should be on. */
  void converge(Duration limit) {
    run(Duration.ofMillis(20));
    awaitNo(limit, 250 * MILLISECOND, new Convergence(world)::flaw);
    stayQuiet();
  }

  /** Requires that for a while nothing is copied or deleted without a new edit, as in a loop. */
  void stayQuiet() {
    int edits = world.commits.count();
    int orders = copies().size() + deletes().size();
    run(Duration.ofMillis(1500));
    world.events.require(
        copies().size() + deletes().size() == orders || world.commits.count() > edits,
        Check.CONVERGENCE,
        "blocks are moved again after all had come to rest");
  }

  @CanIgnoreReturnValue
  Duration awaitNo(Duration limit, long lookEvery, Supplier<Optional<String>> flaw) {
    Events events = world.events;
    long began = events.now();
    for (Optional<String> found = flaw.get(); found.isPresent(); found = flaw.get()) {
      events.require(
          events.now() - began < limit.toNanos(),
          Check.CONVERGENCE,
          "after %s, %s",
          Units.time(limit),
          found.get());
      events.runFor(lookEvery);
    }
    return Duration.ofNanos(events.now() - began);
  }

  @Override
  public void close() {
    namenodes.close();
    world.events.finish();
  }
}
