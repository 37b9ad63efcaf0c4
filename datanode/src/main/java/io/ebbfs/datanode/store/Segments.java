package io.ebbfs.datanode.store;

import io.ebbfs.datanode.files.WritableFile;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One disk's segment files: appends to the newest, and knows how much of each is still needed. */
final class Segments implements Closeable {
  private static final int MAX_TURNS_BETWEEN_TRIES = 64;

  /** How many live bytes are worth copying to free one dead byte. */
  private static final int COPY_RATIO = 3;

  private static final int GREATEST_COPY_RATIO = 32;

  private static final class Usage {
    long liveBytes;
    long deadBytes;

    private long triedAtLiveBytes = -1;
    private long turnsSinceTry;

    boolean isWorthCopying(int ratio, long room) {
      return liveBytes <= deadBytes * ratio && liveBytes <= room;
    }

    double liveShare() {
      return (double) liveBytes / (double) (liveBytes + deadBytes);
    }

    /** While tries move nothing, each waits twice as long as the last, up to a limit. */
    boolean takeTurn() {
      turnsSinceTry = liveBytes == triedAtLiveBytes ? turnsSinceTry + 1 : 1;
      triedAtLiveBytes = liveBytes;
      return Long.bitCount(turnsSinceTry) == 1 || turnsSinceTry % MAX_TURNS_BETWEEN_TRIES == 0;
    }
  }

  private final int disk;
  private final DataDirectory directory;
  private final DiskSpace space;
  private final Map<Long, Usage> usages = new TreeMap<>();
  private final ByteBuffer staging =
      ByteBuffer.allocateDirect(SegmentFormat.recordBytes(SmallReplica.MAX_BYTES));
  private long newest;

  /** The newest segment, while records may be added to it. */
  private @Nullable WritableFile active;

  private long activeBytes;

  Segments(int disk, DataDirectory directory, DiskSpace space) {
    this.disk = disk;
    this.directory = directory;
    this.space = space;
  }

  /** Counts bytes of replicas into or out of a segment. */
  synchronized void count(long segment, long liveBytes, long deadBytes) {
    newest = Math.max(newest, segment);
    Usage usage = usages.computeIfAbsent(segment, number -> new Usage());
    usage.liveBytes += liveBytes;
    usage.deadBytes += deadBytes;
    space.addDead(deadBytes);
  }

  /** Writes and syncs records, which count as live from here on. Returns their rows, in order. */
  synchronized List<Replica> append(List<SmallReplica> records) throws IOException {
    if (activeBytes >= space.segmentBytes || (active != null && !isActiveIntact())) {
      close();
    }
    WritableFile file = active != null ? active : create();
    long dataBytes = 0;
    for (SmallReplica record : records) {
      dataBytes += record.length();
    }
    try {
      boolean isNew = activeBytes == 0;
      List<Replica> rows = write(file, records);
      file.sync();
      if (isNew) {
        directory.files.syncDirectory(directory.segments);
      }
      count(newest, dataBytes, 0);
      return rows;
    } catch (IOException e) {
      count(newest, 0, dataBytes);
      close();
      throw e;
    }
  }

  /** A file that someone has removed or cut short still takes writes, and loses them. */
  private boolean isActiveIntact() {
    return directory.segment(newest).toFile().length() == activeBytes;
  }

  private WritableFile create() throws IOException {
    active = directory.files.create(directory.segment(++newest));
    activeBytes = 0;
    return active;
  }

  private List<Replica> write(WritableFile file, List<SmallReplica> records) throws IOException {
    List<Replica> rows = new ArrayList<>(records.size());
    staging.clear();
    for (SmallReplica record : records) {
      if (staging.remaining() < SegmentFormat.recordBytes(record.length())) {
        writeStaged(file);
      }
      long position = activeBytes + staging.position();
      rows.add(SegmentFormat.encode(record, disk, newest, position, staging));
    }
    writeStaged(file);
    return rows;
  }

  private void writeStaged(WritableFile file) throws IOException {
    file.write(activeBytes, staging.flip());
    activeBytes += staging.limit();
    staging.clear();
  }

  /** The segments that are worth compacting now. No record is added to them any more. */
  synchronized List<Long> takeWasteful() throws IOException {
    int ratio = space.isNearlyFull() ? GREATEST_COPY_RATIO : COPY_RATIO;
    long room = space.roomToCompact();
    List<Long> wasteful = new ArrayList<>();
    usages.forEach(
        (segment, usage) -> {
          if (usage.isWorthCopying(ratio, room) && usage.takeTurn()) {
            wasteful.add(segment);
          }
        });
    if (wasteful.isEmpty() && space.isUntidy() && !directory.health.isBusy()) {
      // One at a time, as this can wait for whatever else the disk is asked to do.
      usages.entrySet().stream()
          .filter(each -> each.getValue().isWorthCopying(GREATEST_COPY_RATIO, room))
          .filter(each -> !each.getValue().isWorthCopying(ratio, room))
          .min(Comparator.comparingDouble(each -> each.getValue().liveShare()))
          .filter(each -> each.getValue().takeTurn())
          .ifPresent(each -> wasteful.add(each.getKey()));
    }
    if (wasteful.contains(newest)) {
      close();
    }
    return wasteful;
  }

  synchronized boolean isUnused(long segment) {
    Usage usage = usages.get(segment);
    return usage != null && usage.liveBytes == 0;
  }

  /** Stops counting a segment whose file has been deleted. */
  synchronized void forget(long segment) {
    Usage usage = usages.remove(segment);
    if (usage != null) {
      space.addDead(-usage.deadBytes);
    }
  }

  /** Closes the newest segment. The next append starts another. */
  @Override
  public synchronized void close() throws IOException {
    WritableFile file = active;
    active = null;
    if (file != null) {
      file.close();
    }
  }
}
