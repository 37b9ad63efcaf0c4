package io.ebbfs.ha.journal;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.BitSet;
import java.util.PrimitiveIterator;
import org.apache.bookkeeper.bookie.Bookie;
import org.apache.bookkeeper.bookie.CheckpointSource;
import org.apache.bookkeeper.bookie.InterleavedLedgerStorage;
import org.apache.bookkeeper.bookie.LedgerCache;
import org.apache.bookkeeper.bookie.LedgerEntryPage;
import org.apache.bookkeeper.proto.BookieProtocol;
import org.jspecify.annotations.Nullable;

/**
 * BookKeeper's simplest storage, with a listing of entries that repair can rely on. The inherited
 * one never releases the index pages that it reads, and misses an entry that is alone on the last.
 *
 * <p>A write that fails is final. The inherited storage would go on with its offsets out of step
 * with its file, acknowledge entries that it cannot read, and then checkpoint their only good copy
 * out of the journal.
 */
public final class LedgerStore extends InterleavedLedgerStorage {
  private interface Write {
    void run() throws IOException;
  }

  private volatile @Nullable IOException failure;

  boolean hasFailed() {
    return failure != null;
  }

  @Override
  public synchronized long addEntry(ByteBuf entry) throws IOException {
    requireSound();
    try {
      return super.addEntry(entry);
    } catch (Bookie.NoLedgerException deletedMeanwhile) {
      throw deletedMeanwhile;
    } catch (IOException e) {
      failure = e;
      throw e;
    }
  }

  @Override
  public void checkpoint(CheckpointSource.Checkpoint checkpoint) throws IOException {
    persist(() -> super.checkpoint(checkpoint));
  }

  @Override
  public synchronized void flush() throws IOException {
    persist(super::flush);
  }

  /** The journal is cut only if this returns, so an add that failed meanwhile counts too. */
  private void persist(Write write) throws IOException {
    requireSound();
    try {
      write.run();
    } catch (IOException e) {
      failure = e;
    }
    requireSound();
  }

  private synchronized void requireSound() throws IOException {
    IOException cause = failure;
    if (cause != null) {
      throw new IOException("A write has failed: " + cause.getMessage(), cause);
    }
  }

  @Override
  public PrimitiveIterator.OfLong getListOfEntriesOfLedger(long ledger) throws IOException {
    BitSet held = new BitSet();
    try (LedgerCache.PageEntriesIterable pages = getIndexEntries(ledger)) {
      for (LedgerCache.PageEntries entries : pages) {
        try (LedgerEntryPage page = entries.getLEP()) {
          page.getEntriesIterator().forEachRemaining((long id) -> held.set(Math.toIntExact(id)));
        }
      }
      held.set(Math.toIntExact(lastEntry(ledger)));
    } catch (Bookie.NoLedgerException | Bookie.NoEntryException e) {
      held.clear();
    } catch (Exception e) {
      throw new IOException(e);
    }
    return held.stream().asLongStream().iterator();
  }

  private long lastEntry(long ledger) throws IOException {
    ByteBuf entry = getEntry(ledger, BookieProtocol.LAST_ADD_CONFIRMED);
    try {
      // An entry begins with its ledger's id, and then its own.
      return entry.getLong(entry.readerIndex() + Long.BYTES);
    } finally {
      entry.release();
    }
  }
}
