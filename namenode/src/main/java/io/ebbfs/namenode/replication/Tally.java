package io.ebbfs.namenode.replication;

import java.util.concurrent.atomic.LongAdder;

/** What the monitor has done since it began. Any thread may read it. */
public final class Tally {
  public final LongAdder copiesDone = new LongAdder();
  public final LongAdder bytesCopied = new LongAdder();
  public final LongAdder copiesFailed = new LongAdder();
  public final LongAdder copiesTimedOut = new LongAdder();

  /** Copies that were called off for what their target had become since they were planned. */
  public final LongAdder refusedAsLeaving = new LongAdder();

  public final LongAdder refusedAsFull = new LongAdder();
  public final LongAdder replicasVerified = new LongAdder();

  /** The measure of the monitor's work, as every change to a block ends in its being judged. */
  public final LongAdder blocksJudged = new LongAdder();

  /** Blocks that a backstop check found wrongly filed. Each is a bug. */
  public final LongAdder auditFindings = new LongAdder();
}
