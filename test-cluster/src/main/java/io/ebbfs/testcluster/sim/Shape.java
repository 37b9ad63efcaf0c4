package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.SECOND;
import static io.ebbfs.testcluster.sim.Simulation.MIB;

import com.google.common.collect.ImmutableList;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import io.ebbfs.testcluster.sim.SimWriter.State;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A cluster at replication 3, and a drain whose speed is held against its {@link DrainBound}.
 *
 * @param blocks how many have a copy on a leaving node; no others are written, as none would move
 */
record Shape(int nodes, int racks, Hardware hardware, int blocks, long blockSize, Kind kind) {
  private static final int MOST_FILES = 4000;
  private static final long LARGE = 128 * MIB;
  private static final long SMALL = 64 << 10;
  private static final Hardware ONE_DISK = machine(1, 1000);
  private static final Hardware EIGHT_DISKS = machine(8, 3000);
  private static final Hardware SLOW_NETWORK = machine(8, 120);

  enum Kind {
    NODE,
    /** As NODE, where the disks do 50, 100, 150 and 200 MiB a second in turn. */
    UNEVEN,
    RACK,
    /** Every node leaves, and as many blank ones have come. */
    POOL
  }

  static final ImmutableList<Shape> ALL =
      ImmutableList.of(
          new Shape(5, 1, ONE_DISK, 2000, LARGE, Kind.NODE),
          new Shape(5, 1, ONE_DISK, 40_000, SMALL, Kind.NODE),
          new Shape(5, 1, EIGHT_DISKS, 4000, LARGE, Kind.NODE),
          new Shape(5, 1, SLOW_NETWORK, 4000, LARGE, Kind.NODE),
          new Shape(5, 1, SLOW_NETWORK, 20_000, SMALL, Kind.NODE),
          new Shape(100, 5, ONE_DISK, 8000, LARGE, Kind.NODE),
          new Shape(100, 5, ONE_DISK, 100_000, SMALL, Kind.NODE),
          new Shape(24, 4, ONE_DISK, 4000, LARGE, Kind.RACK),
          new Shape(24, 4, ONE_DISK, 60_000, SMALL, Kind.RACK),
          new Shape(24, 4, EIGHT_DISKS, 12_000, LARGE, Kind.RACK),
          new Shape(24, 4, SLOW_NETWORK, 12_000, LARGE, Kind.RACK),
          new Shape(3, 1, ONE_DISK, 1000, LARGE, Kind.POOL),
          new Shape(3, 1, ONE_DISK, 12_000, SMALL, Kind.POOL),
          new Shape(3, 1, EIGHT_DISKS, 2000, LARGE, Kind.POOL),
          new Shape(3, 1, SLOW_NETWORK, 2000, LARGE, Kind.POOL),
          new Shape(12, 3, ONE_DISK, 4000, LARGE, Kind.UNEVEN),
          new Shape(12, 3, ONE_DISK, 60_000, SMALL, Kind.UNEVEN));

  /**
   * Both are simulated times. The drain's runs from the request to the commit of the last proof.
   */
  record Timing(int copies, Duration took, Duration bound) {
    double ratio() {
      return (double) took.toNanos() / bound.toNanos();
    }
  }

  private static Hardware machine(int disks, int networkMib) {
    return new Hardware(disks, 4_000_000 * MIB, 100 * MIB, networkMib * MIB);
  }

  Timing time(long seed) {
    try (Simulation sim = start(seed)) {
      List<SimNode> all = sim.world.nodes();
      List<SimNode> leaving = leaving(sim);
      write(sim, leaving);
      for (int i = 0; i < nodes; i++) {
        if (kind == Kind.POOL) {
          sim.addNode(all.get(i).rack, "new");
        } else if (kind == Kind.UNEVEN) {
          all.get(i).storage.disks.get(0).rate.set(50 * MIB * (1 + i % 4));
        }
      }
      sim.settle();
      Duration bound = DrainBound.of(sim.world, Set.copyOf(leaving), blockSize);
      Duration took = drain(sim, leaving);
      return new Timing(sim.copies().size(), took, bound);
    }
  }

  Simulation start(long seed) {
    return Simulation.seed(seed).nodes(nodes).racks(racks).hardware(hardware).start();
  }

  List<SimNode> leaving(Simulation sim) {
    List<SimNode> all = sim.world.nodes();
    return switch (kind) {
      case NODE, UNEVEN -> all.subList(0, 1);
      case RACK -> all.stream().filter(node -> node.rack.equals("/r1")).toList();
      case POOL -> all;
    };
  }

  static Duration drain(Simulation sim, List<SimNode> leaving) {
    String[] names = leaving.stream().map(node -> node.name).toArray(String[]::new);
    long began = sim.world.events.now();
    sim.drain(names);
    sim.awaitDecommissioned(Duration.ofDays(1), names);
    return Duration.ofNanos(sim.world.events.now() - began);
  }

  void write(Simulation sim, List<SimNode> leaving) {
    List<SimNode> all = sim.world.nodes();
    int files = Math.min(blocks, MOST_FILES);
    while (sim.writers().size() < files) {
      List<SimNode> holders =
          Stream.generate(() -> sim.world.events.oneOf(all)).distinct().limit(3).toList();
      if (!Collections.disjoint(holders, leaving)
          && sim.world.journal.racksOf(holders) >= Math.min(2, racks)) {
        sim.create("/f" + sim.writers().size(), 3, blockSize)
            .on(holders.stream().map(node -> node.name).toArray(String[]::new))
            .write(blocks / files * blockSize, Durability.CLOSE);
      }
    }
    sim.awaitNo(
        Duration.ofDays(1),
        SECOND,
        () ->
            sim.writers().stream()
                .filter(writer -> writer.state() != State.CLOSED)
                .findFirst()
                .map(writer -> writer.path + " is not written"));
  }

  /** The first columns of its row in a table. */
  @Override
  public String toString() {
    String drain =
        switch (kind) {
          case NODE -> "1 node of " + nodes;
          case UNEVEN -> "1 node of %d, uneven disks".formatted(nodes);
          case RACK -> "A rack of %d, of %d nodes".formatted(nodes / racks, nodes);
          case POOL -> "A pool of %d onto %d".formatted(nodes, nodes);
        };
    return "%s | %d | %d MiB/s | %s"
        .formatted(drain, hardware.disks(), hardware.networkRate() / MIB, Units.size(blockSize));
  }
}
