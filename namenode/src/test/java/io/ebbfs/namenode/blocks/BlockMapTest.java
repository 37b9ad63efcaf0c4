package io.ebbfs.namenode.blocks;

import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.Limits;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.proto.DiskStatus;
import io.ebbfs.proto.rows.NodeRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Predicate;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Holds the compact tables against a plain map of blocks. */
class BlockMapTest {
  private static final int NODES = 8;
  private static final long[] LENGTHS = {0, 1, 4096, Limits.MAX_BLOCK_BYTES};
  private static final int[] REPLICATIONS = {1, 3, Limits.MAX_REPLICATION};

  private static final class Trial {
    final NodeTable nodes = new NodeTable(3);
    final BlockMap map = new BlockMap(nodes);
    final Map<BlockId, Block> model = new HashMap<>();
    final List<Disk> disks = new ArrayList<>();
    final SplittableRandom random;

    Trial(long seed) {
      random = new SplittableRandom(seed);
      for (int i = 0; i < NODES; i++) {
        Datanode node = nodes.add(new NodeId("dn" + i), NodeRow.getDefaultInstance());
        disks.add(node.unknownDisk());
        disks.add(nodes.addDisk(node, DiskStatus.getDefaultInstance()));
        disks.add(nodes.addDisk(node, DiskStatus.getDefaultInstance()));
      }
    }

    void step() {
      // The ids fall in three shards, so that those grow and use their rows again.
      BlockId id = new BlockId(1 + random.nextInt(3) + 64L * random.nextInt(40));
      Block block = model.get(id);
      assertThat(map.find(id)).isEqualTo(block);
      if (block == null) {
        model.put(id, map.add(id, length(), terms(), List.of(replica())));
      } else if (random.nextInt(20) == 0) {
        map.remove(model.remove(id));
        assertThat(map.at(block.slot())).isNull();
      } else {
        model.put(id, changed(block));
        map.update(model.get(id));
      }
    }

    Block changed(Block block) {
      Replica replica = replica();
      return switch (random.nextInt(6)) {
        case 0 -> block.reshaped(length(), terms());
        case 1 -> block.without(held -> held.node().equals(replica.node()));
        default -> block.with(replica);
      };
    }

    long length() {
      return LENGTHS[random.nextInt(LENGTHS.length)];
    }

    Terms terms() {
      int policy = random.nextInt(4) == 0 ? Integer.MAX_VALUE - random.nextInt(2) : 0;
      return new Terms(REPLICATIONS[random.nextInt(REPLICATIONS.length)], policy);
    }

    Replica replica() {
      Replica.State[] states = Replica.State.values();
      return new Replica(
          disks.get(random.nextInt(disks.size())), states[random.nextInt(states.length)]);
    }

    int[] slots(Predicate<Block> wanted) {
      return model.values().stream().filter(wanted).mapToInt(Block::slot).sorted().toArray();
    }

    Map<Terms, Total> totals(Predicate<Block> wanted) {
      Map<Terms, Total> totals = new TreeMap<>();
      model.values().stream()
          .filter(wanted)
          .forEach(b -> totals.merge(b.terms(), new Total(1, b.length()), Total::plus));
      return totals;
    }
  }

  @Property(tries = 30, seed = "1")
  void everyLookupAndTotalAgreesWithThePlainMap(@ForAll long seed) {
    Trial trial = new Trial(seed);
    BlockMap map = trial.map;

    for (int i = 0; i < 2000; i++) {
      trial.step();
    }

    assertThat(trial.model.values()).allMatch(block -> block.equals(map.at(block.slot())));
    assertThat(map.slots().toArray()).isEqualTo(trial.slots(block -> true));
    assertThat(map.holdings().byTerms()).isEqualTo(trial.totals(block -> true));
    for (Disk disk : trial.disks) {
      assertThat(map.slotsOn(disk).toArray())
          .isEqualTo(trial.slots(b -> b.replicas().stream().anyMatch(r -> r.disk().equals(disk))));
      assertThat(map.holdingsOf(disk.node()).byTerms())
          .isEqualTo(trial.totals(block -> block.on(disk.node()) != null));
    }
  }
}
