package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.SECOND;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.primitives.Doubles;
import java.time.Duration;
import java.util.Set;

/**
 * The least time in which any scheduler could make the copies that a drain needs, going by the
 * modelled disks and network cards alone. It supposes that work can be divided at will and that
 * racks forbid nothing, so it is never too high. All blocks must be of one size.
 */
final class DrainBound {
  private DrainBound() {}

  static Duration of(World world, Set<SimNode> leaving, long blockSize) {
    Multiset<Long> copiesToMake = HashMultiset.create();
    leaving.forEach(node -> node.storage.all().forEach(replica -> copiesToMake.add(replica.block)));
    // In blocks a second, for the whole cluster.
    double reads = 0;
    double writes = 0;
    double either = 0;
    for (SimNode node : world.nodes()) {
      double disks =
          node.storage.disks.stream().mapToDouble(disk -> perSecond(disk.rate, blockSize)).sum();
      double out = perSecond(node.sending, blockSize);
      double in = leaving.contains(node) ? 0 : perSecond(node.receiving, blockSize);
      if (node.storage.all().stream().anyMatch(replica -> copiesToMake.contains(replica.block))) {
        reads += Math.min(disks, out);
      }
      writes += Math.min(disks, in);
      either += Math.min(disks, out + in);
    }
    double seconds =
        Doubles.max(
            // A block's first copy must come from a node that has it now.
            copiesToMake.elementSet().size() / reads,
            copiesToMake.size() / writes,
            // A copy is a read and a write, and a disk does one thing at a time.
            2 * copiesToMake.size() / either);
    return Duration.ofNanos((long) (seconds * SECOND));
  }

  private static double perSecond(Rate rate, long blockSize) {
    return (double) SECOND / rate.nanosFor(blockSize);
  }
}
