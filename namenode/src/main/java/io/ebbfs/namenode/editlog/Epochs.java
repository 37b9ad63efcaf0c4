package io.ebbfs.namenode.editlog;

import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Schema.Fact;

/** The namespace's place in the history of its cluster, and what to do when it is behind. */
public final class Epochs {
  /** More edits or blocks than a namenode can make in a millisecond. */
  private static final long PER_MILLISECOND = 1000;

  private Epochs() {}

  /** Datanodes that see the new epoch obey no earlier namenode. */
  public static long begin(Transaction tx) {
    tx.put(Schema.COUNTERS, Counter.EPOCH_TXID, tx.txid());
    tx.voidEarlierProofs();
    return tx.next(Counter.EPOCH);
  }

  /** Whether a datanode that has not met this namenode yet knows of edits that these rows lack. */
  public static boolean areBehind(View rows, long seenEpoch, long seenTxid) {
    return seenEpoch >= rows.get(Counter.EPOCH) || seenTxid >= rows.get(Counter.EPOCH_TXID);
  }

  /** Holds the namenode in safe mode, across restarts, until {@link #giveUpLaterEdits}. */
  public static void markOutOfDate(Transaction tx, String evidence) {
    if (tx.get(Schema.FACTS, Fact.OUT_OF_DATE) == null) {
      tx.put(
          Schema.FACTS,
          Fact.OUT_OF_DATE,
          evidence
              + ", so datanodes may hold files that it does not know. Start the namenode on a newer"
              + " namespace if there is one, or run 'ebb dfsadmin -safemode forceExit' to go on"
              + " from this one and delete those files' replicas.");
    }
  }

  /**
   * Makes an old namespace the current one. The edits that were lost used up epochs and ids, and a
   * datanode that is down, or a client, may be the only one to know how many. A block or inode id
   * that was used twice would give readers another file's bytes, so they all leap to the clock,
   * which no lost history can have outrun.
   */
  public static void giveUpLaterEdits(Transaction tx) {
    long beyond = tx.nowMillis() * PER_MILLISECOND;
    tx.raiseTxidTo(beyond);
    raise(tx, Counter.LAST_BLOCK_ID, beyond);
    raise(tx, Counter.LAST_INODE_ID, beyond);
    raise(tx, Counter.EPOCH, tx.nowMillis());
    begin(tx);
    tx.delete(Schema.FACTS, Fact.OUT_OF_DATE);
  }

  private static void raise(Transaction tx, Counter counter, long least) {
    tx.put(Schema.COUNTERS, counter, Math.max(tx.get(counter), least));
  }
}
