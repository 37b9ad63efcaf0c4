package io.ebbfs.namenode.replication;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.collect.SetMultimap;
import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.blocks.Block;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.proto.Command.Action;
import io.ebbfs.proto.Transfer;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Copies in flight. Each holds credit at its source and its target from the moment that it is
 * assigned. They keep work from being done twice, and never count towards safety.
 */
final class PendingReplications {
  private final Map<Long, Copy> oldestFirst = new LinkedHashMap<>();
  private final ListMultimap<BlockId, Copy> byBlock =
      MultimapBuilder.hashKeys().arrayListValues(1).build();
  private final SetMultimap<Datanode, Long> idsByNode =
      MultimapBuilder.hashKeys().linkedHashSetValues().build();
  private final Set<Long> withdrawn = new HashSet<>();
  private final FreeTargets freeTargets;
  private final Sessions sessions;
  private final MonitorTime time;
  private long lastId;

  PendingReplications(NodeTable nodes, Sessions sessions, MonitorTime time) {
    this.freeTargets = new FreeTargets(nodes);
    this.sessions = sessions;
    this.time = time;
  }

  /** A {@code maxFill} of 0 lets the copy fill its target. */
  void start(Block block, Disk source, Disk target, Pacing pacing, double maxFill) {
    Copy copy =
        new Copy(
            ++lastId,
            block.id(),
            block.slot(),
            block.length(),
            source,
            target,
            pacing,
            pacing.spareRate(),
            time.now());
    pacing.throttles().forEach(throttle -> throttle.charge(copy));
    oldestFirst.put(copy.id(), copy);
    byBlock.put(copy.block(), copy);
    idsByNode.put(source.node(), copy.id());
    idsByNode.put(target.node(), copy.id());
    source.sending().charge(copy.bytes(), pacing.isLimited());
    target.receiving().charge(copy.bytes(), pacing.isLimited());
    freeTargets.loadChanged(target.node());
    Transfer transfer =
        Transfer.newBuilder()
            .setId(copy.id())
            .setBlockId(block.id().value())
            .setLength(block.length())
            .setTargetDiskId(target.id())
            .setBytesPerSecond(copy.bytesPerSecond())
            .setMaxFill(maxFill)
            .build();
    Objects.requireNonNull(sessions.of(source.node())).transfer(target.node(), transfer);
  }

  void end(Copy copy) {
    oldestFirst.remove(copy.id());
    byBlock.remove(copy.block(), copy);
    idsByNode.remove(copy.source().node(), copy.id());
    idsByNode.remove(copy.target().node(), copy.id());
    withdrawn.remove(copy.id());
    copy.pacing().throttles().forEach(throttle -> throttle.release(copy));
    copy.source().sending().release(copy.bytes(), copy.pacing().isLimited());
    copy.target().receiving().release(copy.bytes(), copy.pacing().isLimited());
    freeTargets.loadChanged(copy.target().node());
  }

  FreeTargets freeTargets() {
    return freeTargets;
  }

  /** Whether no copy can begin anywhere before one of these ends. */
  boolean holdAllCredit() {
    return !oldestFirst.isEmpty() && freeTargets.isEmpty();
  }

  /** Tells the source to drop a copy. It may be too late, so the copy stays until its outcome. */
  void withdraw(Copy copy) {
    if (withdrawn.add(copy.id())) {
      sessions.tell(copy.source().node(), Action.DNA_WITHDRAW, copy.id());
    }
  }

  boolean isWithdrawn(Copy copy) {
    return withdrawn.contains(copy.id());
  }

  @Nullable Copy find(long id) {
    return oldestFirst.get(id);
  }

  @Nullable Copy find(BlockId block, Datanode target) {
    for (Copy copy : of(block)) {
      if (copy.target().node().equals(target)) {
        return copy;
      }
    }
    return null;
  }

  List<Copy> of(BlockId block) {
    return byBlock.containsKey(block) ? byBlock.get(block) : List.of();
  }

  /** Those that the node sends or receives. */
  List<Copy> involving(Datanode node) {
    return idsByNode.get(node).stream().map(id -> Objects.requireNonNull(find(id))).toList();
  }

  int countInvolving(Datanode node) {
    return idsByNode.get(node).size();
  }

  RoaringBitmap slots() {
    RoaringBitmap slots = new RoaringBitmap();
    oldestFirst.values().forEach(copy -> slots.add(copy.slot()));
    return slots;
  }

  /** Not counting the time that a limit gives them. */
  List<Copy> olderThan(Duration age) {
    return oldestFirst.values().stream()
        .takeWhile(copy -> time.hasPassed(age, copy.startedAt()))
        .filter(copy -> time.hasPassed(age.plus(copy.allotted()), copy.startedAt()))
        .toList();
  }

  int size() {
    return oldestFirst.size();
  }
}
