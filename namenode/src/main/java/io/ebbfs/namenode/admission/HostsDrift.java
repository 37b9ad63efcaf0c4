package io.ebbfs.namenode.admission;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.hosts.HostsLists;
import java.util.List;

/** Says when the hosts files no longer hold what was applied. */
public final class HostsDrift {
  /**
   * However large the files, and however often status is asked for, they take this share of time.
   */
  private static final int IDLE_PER_BUSY = 20;

  private final AppliedHosts applied;
  private final Config config;
  private HostsLists comparedWith = HostsLists.EMPTY;
  private long validUntilNanos = System.nanoTime();
  private List<String> warnings = List.of();

  public HostsDrift(AppliedHosts applied, Config config) {
    this.applied = applied;
    this.config = config;
  }

  public synchronized List<String> warnings(View rows) {
    HostsLists inForce = applied.in(rows);
    long began = System.nanoTime();
    if (!inForce.equals(comparedWith) || began - validUntilNanos >= 0) {
      warnings = compare(inForce);
      comparedWith = inForce;
      validUntilNanos = began + (System.nanoTime() - began) * IDLE_PER_BUSY;
    }
    return warnings;
  }

  private List<String> compare(HostsLists inForce) {
    try {
      return HostsLists.read(config.reload()).sameEntries(inForce)
          ? List.of()
          : List.of(
              "The hosts files differ from what is applied; 'ebb dfsadmin -refreshNodes' applies"
                  + " them.");
    } catch (EbbException e) {
      return List.of("The hosts files cannot be compared with what is applied. " + e.getMessage());
    }
  }
}
