package io.ebbfs.testcluster.chaos;

import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.ReplicaLocation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Flips a byte in one replica of a block that has three good ones. No block is hit twice. Half of
 * the files are read at once, as few would otherwise be read before they are repaired or deleted.
 */
final class Rot implements Actor {
  /** Each goes to one replica of the three. */
  private static final int READS = 8;

  private record Target(String file, CheckedBlock block) {}

  private final EbbAdmin admin;
  private final Reading reading;
  private final Findings findings;
  private final Random random;
  private final Set<Long> hit = ConcurrentHashMap.newKeySet();

  Rot(EbbAdmin admin, Reading reading, Findings findings, Random random) {
    this.admin = admin;
    this.reading = reading;
    this.findings = findings;
    this.random = random;
  }

  boolean hasHit(long block) {
    return hit.contains(block);
  }

  @Override
  public void step() throws IOException {
    try {
      List<Target> whole = new ArrayList<>();
      admin.checkTree(
          EbbPath.ROOT,
          file ->
              file.getBlocksList().stream()
                  .filter(this::isWhole)
                  .forEach(block -> whole.add(new Target(file.getStatus().getPath(), block))));
      if (!whole.isEmpty()) {
        Target target = Actor.pick(random, whole);
        CheckedBlock block = target.block();
        flip(new BlockId(block.getId()), Actor.pick(random, block.getReplicasList()).getNode());
        for (int reads = random.nextBoolean() ? READS : 0; reads > 0; reads--) {
          reading.read(EbbPath.of(target.file()));
        }
      }
    } catch (EbbException | NoSuchFileException overtaken) {
      // The block, its node or the active has gone meanwhile.
    }
  }

  private boolean isWhole(CheckedBlock block) {
    return !block.getOpen()
        && !hit.contains(block.getId())
        && block.getReplicasList().stream()
                .filter(
                    replica -> !replica.getBad() && replica.getAdminState() == AdminState.NORMAL)
                .count()
            >= Campaign.REPLICATION;
  }

  private void flip(BlockId block, NodeAddress node) throws IOException {
    ReplicaLocation at = admin.locateReplica(block, node);
    long position = at.getOffset() + random.nextLong(at.getLength());
    hit.add(block.value());
    try (FileChannel file =
        FileChannel.open(
            Path.of(at.getFile()), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      ByteBuffer one = ByteBuffer.allocate(1);
      if (file.read(one, position) == 1) {
        file.write(ByteBuffer.wrap(new byte[] {(byte) ~one.get(0)}), position);
        findings.did(Nemesis.FAULT + "flip a byte", block + " on " + node.getName());
      }
    }
  }
}
