package io.ebbfs.ha.log;

import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.ha.log.LedgerList.Sealed;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;

/**
 * When ledgers end, and when they go.
 *
 * @param fenceLife how long a former appender's ledgers, and so their fences, outlive a takeover
 */
record Retention(long rollBytes, Duration rollAge, long maxBytes, Duration fenceLife) {
  /** Keeps the list well within what a znode holds. */
  static final int MAX_LEDGERS = 10_000;

  /** Both namenodes must agree on it, so it is no setting. */
  static final Duration FENCE_LIFE = Duration.ofSeconds(30);

  static Retention of(Config config, Duration fenceLife) {
    return new Retention(
        config.get(Settings.LOG_ROLL_SIZE),
        config.get(Settings.LOG_ROLL_AGE),
        config.get(Settings.LOG_MAX_SIZE),
        fenceLife);
  }

  /** The list without what every namenode has and, while it is too large, what one has. */
  LedgerList trim(LedgerList list, Collection<Long> synced) {
    long allHave = Collections.min(synced);
    long oneHas = Collections.max(synced);
    long end = list.first();
    long bytes = list.sealedBytes();
    int count = 0;
    for (Sealed ledger : list.sealed()) {
      end += ledger.entries();
      boolean tooLarge = bytes > maxBytes || list.sealed().size() - count >= MAX_LEDGERS;
      if (end > (tooLarge ? oneHas : allHave)) {
        break;
      }
      bytes -= ledger.bytes();
      count++;
    }
    return list.withoutOldest(count);
  }
}
