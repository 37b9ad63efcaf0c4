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

/** Flips a byte in one replica of a block that has three good ones. No block is hit twice. */
final class Rot implements Actor {
  private final EbbAdmin admin;
  private final Findings findings;
  private final Random random;
  private final Set<Long> hit = ConcurrentHashMap.newKeySet();

  Rot(EbbAdmin admin, Findings findings, Random random) {
    this.admin = admin;
    this.findings = findings;
    this.random = random;
  }

  boolean hasHit(long block) {
    return hit.contains(block);
  }

  @Override
  public void step() throws IOException {
    try {
      List<CheckedBlock> whole = new ArrayList<>();
      admin.checkTree(
          EbbPath.ROOT,
          file -> file.getBlocksList().stream().filter(this::isWhole).forEach(whole::add));
      if (!whole.isEmpty()) {
        CheckedBlock block = Actor.pick(random, whole);
        flip(new BlockId(block.getId()), Actor.pick(random, block.getReplicasList()).getNode());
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
