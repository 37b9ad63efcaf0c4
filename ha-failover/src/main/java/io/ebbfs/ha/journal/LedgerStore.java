package io.ebbfs.ha.journal;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.BitSet;
import java.util.PrimitiveIterator;
import org.apache.bookkeeper.bookie.Bookie;
import org.apache.bookkeeper.bookie.InterleavedLedgerStorage;
import org.apache.bookkeeper.bookie.LedgerCache;
import org.apache.bookkeeper.bookie.LedgerEntryPage;
import org.apache.bookkeeper.proto.BookieProtocol;

/**
 * BookKeeper's simplest storage, with a listing of entries that repair can rely on. The inherited
 * one never releases the index pages that it reads, and misses an entry that is alone on the last.
 */
public final class LedgerStore extends InterleavedLedgerStorage {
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
