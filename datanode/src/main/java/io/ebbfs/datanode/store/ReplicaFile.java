package io.ebbfs.datanode.store;

import io.ebbfs.common.Checksums;
import io.ebbfs.datanode.files.FileLayer;
import io.ebbfs.datanode.files.WritableFile;
import io.ebbfs.datanode.store.Replica.Place;
import io.ebbfs.datanode.store.ReplicaFileFormat.Mark;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes one file in the {@link ReplicaFileFormat}, for one thread at a time. */
final class ReplicaFile {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicaFile.class);

  /** After this much the disk is put to work, so that the last sync finds little left to do. */
  private static final long WRITE_BACK_BYTES = 8 << 20;

  final Place place;
  private final Path path;
  private final FileLayer files;
  private final WritableFile file;
  private final Executor background;
  private final AtomicBoolean writingBack = new AtomicBoolean();
  private long bytesSinceWriteBack;

  /** The slot that does not hold the last synced mark. */
  private int freeSlot;

  private boolean markedSinceSync;

  /** A failed sync may have dropped pages, so no later one can vouch for the file. */
  private @Nullable IOException syncFailure;

  ReplicaFile(FileLayer files, Path path, long block, Place place, Executor background)
      throws IOException {
    this.files = files;
    this.path = path;
    this.place = place;
    this.background = background;
    this.file = files.create(path);
    try {
      file.write(0, ReplicaFileFormat.header(block, place.dataAt()));
    } catch (IOException e) {
      file.close();
      files.deleteIfExists(path);
      throw e;
    }
  }

  void writeData(long offset, ByteBuffer data) throws IOException {
    file.write(place.dataAt() + offset, data);
    bytesSinceWriteBack += data.remaining();
    if (bytesSinceWriteBack >= WRITE_BACK_BYTES && writingBack.compareAndSet(false, true)) {
      bytesSinceWriteBack = 0;
      background.execute(this::writeBack);
    }
  }

  /** For a buffer and an offset that start at a page. A short last page goes through the cache. */
  void writeUncached(long offset, ByteBuffer data) throws IOException {
    int pages = (int) Checksums.chunkStart(data.limit());
    int done = file.writeUncached(place.dataAt() + offset, data.slice(0, pages)) ? pages : 0;
    writeData(offset + done, data.slice(done, data.limit() - done));
  }

  /** Writes checksums from that of the chunk that holds {@code offset} on. */
  void writeChecksums(long offset, ByteBuffer checksums) throws IOException {
    file.write(place.checksumsAt() + Checksums.sizeFor(Checksums.chunkStart(offset)), checksums);
  }

  void mark(Mark mark) throws IOException {
    file.write(ReplicaFileFormat.markPosition(freeSlot), mark.encode());
    markedSinceSync = true;
  }

  void sync() throws IOException {
    force();
    if (markedSinceSync) {
      markedSinceSync = false;
      freeSlot = 1 - freeSlot;
    }
  }

  /** Marks the end, syncs and closes. */
  void finish(long length, int lastChecksum) throws IOException {
    try (file) {
      mark(new Mark(length, lastChecksum, true));
      force();
    }
  }

  void discard() {
    try (file) {
      files.deleteIfExists(path);
    } catch (IOException e) {
      LOG.warn("Cannot delete {}: {}", path, e.getMessage());
    }
  }

  private void writeBack() {
    try {
      force();
      writingBack.set(false);
    } catch (IOException e) {
      // Either the file is finished, or its next sync reports this.
      LOG.debug("Write-back of {} stopped", path, e);
    }
  }

  private synchronized void force() throws IOException {
    if (syncFailure != null) {
      throw syncFailure;
    }
    try {
      file.sync();
    } catch (IOException e) {
      syncFailure = e;
      throw e;
    }
  }
}
