package io.ebbfs.datanode.store;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Leaves one replica of a block where a start finds two: after a crash while one was replacing the
 * other, or when a disk comes back that was away.
 */
final class Duplicates {
  private static final int PAGE_ROWS = 4096;
  private static final Comparator<Replica> BEST_FIRST =
      Comparator.comparing(Replica::isCorrupt)
          .thenComparing(Comparator.comparingLong(Replica::length).reversed())
          .thenComparing(Replica::state);

  record Verdict(Replica kept, Replica dropped) {}

  private Duplicates() {}

  /**
   * Re-reads both. Replicas of a block differ only in length, so the longer sound one has it all.
   */
  static Verdict choose(Replica first, Replica second, Function<Replica, Path> files)
      throws IOException {
    return BEST_FIRST.compare(reread(first, files), reread(second, files)) <= 0
        ? new Verdict(first, second)
        : new Verdict(second, first);
  }

  private static Replica reread(Replica replica, Function<Replica, Path> files) throws IOException {
    if (!ReplicaReader.isSound(files.apply(replica), replica)) {
      return replica.asCorrupt();
    }
    return replica.isCorrupt() ? replica.in(Replica.State.SALVAGED) : replica;
  }

  /** Merges the disks' indexes in block order, a page of each at a time. */
  static void resolveAcross(List<Disk> disks) throws IOException {
    PriorityQueue<Queue<Replica>> pages =
        new PriorityQueue<>(Comparator.comparingLong(page -> page.element().block()));
    for (Disk disk : disks) {
      addPage(pages, disk, 0);
    }
    Replica previous = null;
    while (!pages.isEmpty()) {
      Queue<Replica> page = pages.remove();
      Replica next = page.remove();
      if (page.isEmpty()) {
        addPage(pages, disks.get(next.disk()), next.block());
      } else {
        pages.add(page);
      }
      previous =
          previous != null && previous.block() == next.block()
              ? keepOne(disks, previous, next)
              : next;
    }
  }

  private static void addPage(Queue<Queue<Replica>> pages, Disk disk, long after)
      throws IOException {
    List<Replica> page = disk.index.page(after, PAGE_ROWS);
    if (!page.isEmpty()) {
      pages.add(new ArrayDeque<>(page));
    }
  }

  private static Replica keepOne(List<Disk> disks, Replica first, Replica second)
      throws IOException {
    Replica firstNow = rereadOrFailDisk(disks.get(first.disk()), first);
    Replica secondNow = rereadOrFailDisk(disks.get(second.disk()), second);
    if (firstNow == null || secondNow == null) {
      return firstNow == null ? second : first;
    }
    Verdict verdict =
        BEST_FIRST.compare(firstNow, secondNow) <= 0
            ? new Verdict(first, second)
            : new Verdict(second, first);
    Replica dropped = verdict.dropped();
    Disk disk = disks.get(dropped.disk());
    disk.index.update(List.of(dropped), List.of(), false);
    if (!dropped.place().packed()) {
      disk.directory.files.deleteIfExists(disk.directory.fileOf(dropped));
    }
    return verdict.kept();
  }

  /**
   * A replica that cannot be read may be the better one, so both stay and its disk is set aside.
   */
  private static @Nullable Replica rereadOrFailDisk(Disk disk, Replica replica) {
    try {
      disk.directory.health.requireInService();
      return reread(replica, disk.directory::fileOf);
    } catch (IOException e) {
      disk.directory.health.fail(e);
      return null;
    }
  }
}
