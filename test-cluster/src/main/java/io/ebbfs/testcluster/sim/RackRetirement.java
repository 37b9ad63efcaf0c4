package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Simulation.MIB;

import java.time.Duration;
import java.util.List;

/**
 * What it costs the monitor to retire one rack of a cluster. The rack and its blocks are the same
 * at every size, so any difference is the cost of the cluster's size.
 *
 * @param took simulated time, from the request to the last proof
 * @param monitorNanos real time in the monitor's code meanwhile, its heartbeats and timers included
 */
record RackRetirement(int copies, Duration took, long judgements, long monitorNanos) {
  static final int RACK_NODES = 40;

  static RackRetirement in(int nodes, int blocks, long seed) {
    Hardware hardware = new Hardware(1, 4_000_000 * MIB, 100 * MIB, 1000 * MIB);
    Shape shape =
        new Shape(nodes, nodes / RACK_NODES, hardware, blocks, 128 * MIB, Shape.Kind.RACK);
    try (Simulation sim = shape.start(seed)) {
      List<SimNode> rack = shape.leaving(sim);
      shape.write(sim, rack);
      sim.settle();
      long judged = sim.monitor().tally().blocksJudged.sum();
      sim.world.monitorTime.reset();
      Duration took = Shape.drain(sim, rack);
      return new RackRetirement(
          sim.copies().size(),
          took,
          sim.monitor().tally().blocksJudged.sum() - judged,
          sim.world.monitorTime.nanos());
    }
  }

  double judgementsPerCopy() {
    return (double) judgements / copies;
  }

  double microsPerCopy() {
    return monitorNanos / 1e3 / copies;
  }
}
