package io.ebbfs.testcluster.sim;

import java.util.Locale;

/** How much happened in some runs, to show that they were not idle. */
final class Totals {
  long events;
  long faults;
  long copies;
  long deletes;
  long proofs;

  void add(Totals other) {
    events += other.events;
    faults += other.faults;
    copies += other.copies;
    deletes += other.deletes;
    proofs += other.proofs;
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%,d events, %,d faults, %,d copies, %,d deletes, %,d nodes decommissioned",
        events,
        faults,
        copies,
        deletes,
        proofs);
  }
}
