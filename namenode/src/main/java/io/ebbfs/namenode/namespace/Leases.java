package io.ebbfs.namenode.namespace;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;

/** When each writer was last heard from. Soft state: after a restart every lease starts afresh. */
public final class Leases {
  /** Stands for the writers not heard from since the start. No client has this id. */
  private static final String UNHEARD = "";

  private static final Duration LONGEST_RENEWAL_PERIOD = Duration.ofSeconds(30);
  private static final int RENEWALS_PER_LIMIT = 4;

  private final Map<String, Long> renewedNanos = new ConcurrentHashMap<>();
  private final LongSupplier nanoTime;
  private final Duration hardLimit;
  private final long startedNanos;

  public Leases(Config config, LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    this.hardLimit = config.get(Settings.LEASE_HARD_LIMIT);
    this.startedNanos = nanoTime.getAsLong();
    renewedNanos.put(UNHEARD, startedNanos);
  }

  public void renew(String client) throws EbbException {
    renewedNanos.put(Arguments.client(client), nanoTime());
  }

  Duration renewEvery() {
    return Collections.min(
        List.of(LONGEST_RENEWAL_PERIOD, hardLimit.dividedBy(RENEWALS_PER_LIMIT)));
  }

  boolean hasExpired(String client) {
    return isPastLimit(renewedNanos.getOrDefault(client, startedNanos));
  }

  /** Forgets the writers that have expired, which stay so. Returns whether there were any. */
  boolean forgetExpired() {
    return renewedNanos.values().removeIf(this::isPastLimit);
  }

  long nanoTime() {
    return nanoTime.getAsLong();
  }

  private boolean isPastLimit(long sinceNanos) {
    return Duration.ofNanos(nanoTime() - sinceNanos).compareTo(hardLimit) > 0;
  }
}
