package io.ebbfs.namenode.namespace;

import com.google.common.annotations.VisibleForTesting;
import com.google.common.collect.Comparators;
import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.Multiset;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.proto.CreateResponse;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.LeaseRow;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/**
 * When each writer was last heard from. Soft state: after a restart or a takeover every lease
 * starts afresh.
 */
public final class Leases {
  /** Stands for the writers not heard from since the start. No client has this id. */
  private static final Holder UNHEARD = new Holder("", "");

  private static final int RENEWALS_PER_LIMIT = 4;

  static final int MOST_NEWCOMERS_PER_USER = 10_000;

  private final Map<Holder, Long> renewedNanos = new ConcurrentHashMap<>();

  /** By user, the clients that got an entry by renewing, without being granted a lease here. */
  private final Multiset<String> newcomers = ConcurrentHashMultiset.create();

  private final LongSupplier nanoTime;
  private final Duration hardLimit;
  private final Duration softLimit;
  private volatile long startedNanos;

  public Leases(Config config, LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    this.hardLimit = config.get(Settings.LEASE_HARD_LIMIT);
    this.softLimit = Comparators.min(config.get(Settings.LEASE_SOFT_LIMIT), hardLimit);
    startAfresh();
  }

  /** Writers have renewed with the other namenode, if at all. */
  public void startAfresh() {
    startedNanos = nanoTime.getAsLong();
    renewedNanos.clear();
    newcomers.clear();
    renewedNanos.put(UNHEARD, startedNanos);
  }

  /**
   * An unknown client may hold a lease from before the start, or be made up. Past a limit, those of
   * one user share an entry: that bounds memory, and can only make that user's leases last longer.
   */
  public void renew(User user, String client) throws EbbException {
    Holder holder = Holder.of(user, client);
    boolean ownEntry = renewedNanos.containsKey(holder) || admitNewcomer(user);
    renewedNanos.put(ownEntry ? holder : holder.anyClient(), nanoTime());
  }

  private boolean admitNewcomer(User user) {
    return newcomers.count(user.name()) < MOST_NEWCOMERS_PER_USER && newcomers.add(user.name());
  }

  @VisibleForTesting
  int entries() {
    return renewedNanos.size();
  }

  /** Gives a file that has just been opened to its writer. */
  CreateResponse grant(Transaction tx, InodeRow file, LeaseRow lease, boolean versioned) {
    renewedNanos.put(Holder.of(lease), nanoTime());
    tx.put(Schema.LEASES, file.getId(), lease);
    return CreateResponse.newBuilder()
        .setInode(file.getId())
        .setGeneration(file.getGeneration())
        .setLength(file.getLength())
        .setBlockSize(file.getBlockSize())
        .setVersioned(versioned)
        .setRenewEveryMillis(softLimit.dividedBy(RENEWALS_PER_LIMIT).toMillis())
        .build();
  }

  Duration softLimit() {
    return softLimit;
  }

  /** Whether the writer has been silent past the soft limit. */
  boolean mayBeTakenOver(LeaseRow lease) {
    return since(lastHeardNanos(lease)).compareTo(softLimit) > 0;
  }

  boolean hasExpired(LeaseRow lease) {
    return isPastLimit(lastHeardNanos(lease));
  }

  private long lastHeardNanos(LeaseRow lease) {
    Holder holder = Holder.of(lease);
    Long own = renewedNanos.get(holder);
    return own != null ? own : renewedNanos.getOrDefault(holder.anyClient(), startedNanos);
  }

  /** Forgets the writers that have expired. Returns whether there were any. */
  boolean forgetExpired() {
    return renewedNanos.values().removeIf(this::isPastLimit);
  }

  long nanoTime() {
    return nanoTime.getAsLong();
  }

  private boolean isPastLimit(long sinceNanos) {
    return since(sinceNanos).compareTo(hardLimit) > 0;
  }

  private Duration since(long nanos) {
    return Duration.ofNanos(nanoTime() - nanos);
  }
}
