package io.ebbfs.namenode.replication;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.proto.TransferFailure.Side;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;

/** Which nodes have failed to copy a block, so that others are tried, and how often. */
final class CopyFailures {
  private static final int IMMEDIATE_RETRIES = 3;
  private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
  private static final int MAX_DOUBLINGS = 6;

  private static final class History {
    final Set<Datanode> sources = new HashSet<>();
    final Set<Datanode> targets = new HashSet<>();
    int failures;
    long pausedUntil;
  }

  private record Pause(BlockId block, long until) {}

  private final Map<BlockId, History> byBlock = new HashMap<>();
  private final Queue<Pause> pauses = new PriorityQueue<>(Comparator.comparingLong(Pause::until));
  private final MonitorTime time;

  CopyFailures(MonitorTime time) {
    this.time = time;
  }

  void record(Copy copy, Side blamed) {
    History history = byBlock.computeIfAbsent(copy.block(), unused -> new History());
    int pauseNumber = ++history.failures - IMMEDIATE_RETRIES;
    if (pauseNumber > 0) {
      // Those that failed earlier get another chance, as the fault may have passed.
      if (pauseNumber % IMMEDIATE_RETRIES == 0) {
        history.sources.clear();
        history.targets.clear();
      }
      int doublings = Math.min(pauseNumber - 1, MAX_DOUBLINGS);
      history.pausedUntil = time.now() + (FIRST_PAUSE.toNanos() << doublings);
      pauses.add(new Pause(copy.block(), history.pausedUntil));
    }
    if (blamed != Side.TARGET) {
      history.sources.add(copy.source().node());
    }
    if (blamed != Side.SOURCE) {
      history.targets.add(copy.target().node());
    }
  }

  void forget(BlockId block) {
    byBlock.remove(block);
  }

  boolean failedToSend(BlockId block, Datanode node) {
    History history = byBlock.get(block);
    return history != null && history.sources.contains(node);
  }

  Set<Datanode> failedTargets(BlockId block) {
    History history = byBlock.get(block);
    return history == null ? Set.of() : history.targets;
  }

  boolean isPaused(BlockId block) {
    History history = byBlock.get(block);
    return history != null && history.pausedUntil > time.now();
  }

  List<BlockId> takeResumed() {
    List<BlockId> resumed = new ArrayList<>();
    while (!pauses.isEmpty() && pauses.element().until() <= time.now()) {
      resumed.add(pauses.remove().block());
    }
    return resumed;
  }
}
