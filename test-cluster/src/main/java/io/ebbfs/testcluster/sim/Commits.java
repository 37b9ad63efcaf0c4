package io.ebbfs.testcluster.sim;

import io.ebbfs.namenode.editlog.Edit;
import io.ebbfs.namenode.editlog.Schema.Counter;
import java.util.ArrayList;
import java.util.List;

/**
 * Every edit that has been committed, in order: for a pair, the shared log. The checks learn of an
 * edit when the leader's monitor does, so they blame it for none that it lacks.
 */
final class Commits {
  private final World world;
  private final List<Edit> edits = new ArrayList<>();
  private int shown;
  private int renewals;
  private boolean frozen;

  Commits(World world) {
    this.world = world;
  }

  /** A namenode has written an edit, or read it from the log. */
  void add(Edit edit) {
    if (!frozen && (edits.isEmpty() || edit.txid() > edits.get(edits.size() - 1).txid())) {
      edits.add(edit);
      renewals += onlyRenewsLease(edit) ? 1 : 0;
    }
  }

  private static boolean onlyRenewsLease(Edit edit) {
    return edit.changes().stream()
        .map(Edit.RowChange::key)
        .allMatch(key -> key == Counter.LEASE_RENEWED_MILLIS || key == Counter.LOG_POSITION);
  }

  void showUpTo(long txid) {
    while (shown < edits.size() && edits.get(shown).txid() <= txid) {
      world.journal.apply(edits.get(shown++), world.promises);
    }
  }

  /** Not counting those that only renew a lease. */
  int count() {
    return edits.size() - renewals;
  }

  List<Edit> all() {
    return edits;
  }

  /** The checks go on judging by the edits so far. */
  void freeze() {
    frozen = true;
  }
}
