package io.ebbfs.datanode.store;

import com.google.common.primitives.Longs;
import io.ebbfs.datanode.files.WritableFile;
import io.ebbfs.datanode.store.Replica.State;
import io.ebbfs.datanode.store.ReplicaFileFormat.Contents;
import io.ebbfs.datanode.store.ReplicaFileFormat.Mark;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes a disk's index agree with its files at start. The files are the truth: whatever has no row
 * is read and given one, so a crash and a lost index are mended in the same way.
 */
final class DiskRecovery {
  private static final Logger LOG = LoggerFactory.getLogger(DiskRecovery.class);
  private static final Pattern REPLICA_FILE = Pattern.compile("blk_([1-9]\\d{0,18})\\.(\\d{1,18})");

  /** How much of a segment the index explains. */
  private static final class Coverage {
    final long fileBytes;
    long explainedBytes;
    long end;

    Coverage(long fileBytes) {
      this.fileBytes = fileBytes;
    }

    void add(long checksumsAt, int length) {
      explainedBytes += SegmentFormat.recordBytes(length);
      end = Math.max(end, SegmentFormat.end(checksumsAt, length));
    }
  }

  private final int disk;
  private final DataDirectory directory;
  private final ReplicaIndex index;
  private final Map<Long, Coverage> segments = new TreeMap<>();
  private final Set<Path> filesWithoutRow = new HashSet<>();

  /**
   * With a complete index, bad bytes that have no row were never synced. Without one they may be
   * damage to a reported replica, which is kept as corrupt.
   */
  private final boolean rebuilding;

  private long adopted;

  DiskRecovery(int disk, DataDirectory directory, ReplicaIndex index) throws IOException {
    this.disk = disk;
    this.directory = directory;
    this.index = index;
    this.rebuilding = !index.isComplete();
  }

  /** Returns the numbers of the segments. */
  Set<Long> run() throws IOException {
    listFiles();
    index.forEach(this::checkRow);
    checkDeadRecords();
    for (Map.Entry<Long, Coverage> segment : segments.entrySet()) {
      if (segment.getValue().explainedBytes != segment.getValue().fileBytes) {
        recoverSegment(segment.getKey(), segment.getValue());
      }
    }
    for (Path file : filesWithoutRow) {
      recoverFile(file);
    }
    index.markComplete();
    if (adopted > 0) {
      LOG.info("Indexed {} replicas that were found in {}", adopted, directory.root);
    }
    return segments.keySet();
  }

  private void listFiles() throws IOException {
    for (Path leftover : DataDirectory.list(directory.scratch)) {
      directory.files.deleteIfExists(leftover);
    }
    directory.files.syncDirectory(directory.segments);
    directory.files.syncDirectory(directory.replicas);
    for (Path file : DataDirectory.list(directory.segments)) {
      Long number = Longs.tryParse(file.getFileName().toString());
      if (number != null && number > 0 && file.equals(directory.segment(number))) {
        segments.put(number, new Coverage(Files.size(file)));
      }
    }
    filesWithoutRow.addAll(DataDirectory.list(directory.replicas));
  }

  private void checkRow(Replica row) throws IOException {
    Path file = directory.fileOf(row);
    Coverage segment = row.place().packed() ? segments.get(row.place().file()) : null;
    if (segment == null && !filesWithoutRow.remove(file)) {
      LOG.warn("The replica of blk_{} is lost, as {} is missing", row.block(), file);
      index.update(List.of(row), List.of(), false);
      return;
    }
    if (segment != null) {
      segment.add(row.place().checksumsAt(), (int) row.length());
    }
    long fileBytes = segment != null ? segment.fileBytes : Files.size(file);
    if (row.length() > 0 && fileBytes < row.end() && !row.isCorrupt()) {
      LOG.warn("The replica of blk_{} is corrupt, as {} is cut short", row.block(), file);
      index.update(List.of(), List.of(row.asCorrupt()), false);
    }
  }

  /** A missing segment is forgotten altogether, so that it is read afresh if it comes back. */
  private void checkDeadRecords() throws IOException {
    Set<Long> missing = new HashSet<>();
    index.forEachDead(
        dead -> {
          Coverage segment = segments.get(dead.segment());
          if (segment == null) {
            missing.add(dead.segment());
          } else {
            segment.add(dead.checksumsAt(), dead.length());
          }
        });
    for (long segment : missing) {
      index.forgetSegment(segment);
    }
  }

  private void recoverSegment(long number, Coverage coverage) throws IOException {
    Path path = directory.segment(number);
    try (WritableFile writable = directory.files.open(path);
        FileChannel file = FileChannel.open(path)) {
      writable.sync();
      SegmentFormat.scan(file, disk, number, record -> recoverRecord(record, coverage));
      if (coverage.end < coverage.fileBytes) {
        LOG.info("Dropping a torn tail of {} bytes from {}", file.size() - coverage.end, path);
        writable.truncate(coverage.end);
        writable.sync();
      }
    }
  }

  private void recoverRecord(Replica record, Coverage coverage) throws IOException {
    Replica row = index.get(record.block());
    if ((row != null && row.place().isSameAs(record.place())) || index.isDead(record.place())) {
      return;
    }
    boolean sound = ReplicaReader.isSound(directory.fileOf(record), record);
    if (sound || rebuilding || record.end() < coverage.end) {
      coverage.add(record.place().checksumsAt(), (int) record.length());
      adopt(sound ? record : record.asCorrupt());
    }
  }

  private void recoverFile(Path path) throws IOException {
    Matcher name = REPLICA_FILE.matcher(path.getFileName().toString());
    Long block = name.matches() ? Longs.tryParse(name.group(1)) : null;
    if (block == null) {
      return;
    }
    if (ReplicaFileFormat.holdsNoData(Files.size(path))) {
      directory.files.deleteIfExists(path);
      return;
    }
    try (WritableFile file = directory.files.open(path)) {
      file.sync();
    }
    long number = Long.parseLong(name.group(2));
    Optional<Contents> contents = ReplicaFileFormat.inspect(path, block, number);
    adopt(
        contents.isPresent()
            ? judge(block, contents.get())
            : new Replica(block, disk, ReplicaFileFormat.place(number, 0), 0, 0, State.CORRUPT));
  }

  private Replica judge(long block, Contents contents) {
    Mark end = contents.valid();
    State state = State.SALVAGED;
    if (contents.closed().isPresent()) {
      Mark closed = contents.closed().get();
      if (closed.length() == end.length()) {
        state = State.STORED;
      } else if (rebuilding && closed.length() > end.length()) {
        state = State.CORRUPT;
        end = closed;
      }
    }
    return new Replica(block, disk, contents.place(), end.length(), end.lastChecksum(), state);
  }

  private void adopt(Replica found) throws IOException {
    adopted++;
    Replica known = index.get(found.block());
    if (known == null) {
      index.update(List.of(), List.of(found), false);
      return;
    }
    Duplicates.Verdict verdict = Duplicates.choose(known, found, directory::fileOf);
    index.update(List.of(verdict.dropped()), List.of(verdict.kept()), false);
    if (!verdict.dropped().place().packed()) {
      directory.files.deleteIfExists(directory.fileOf(verdict.dropped()));
    }
  }
}
