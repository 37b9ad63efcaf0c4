package io.ebbfs.testcluster.chaos;

import io.ebbfs.client.EbbClient;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import java.io.IOException;
import java.util.List;
import java.util.Random;

/** Reads whatever has been acknowledged. A read may fail during a fault, but never mislead. */
record Reading(EbbClient client, Promises promises, Findings findings, Random random)
    implements Actor {
  @Override
  public void step() throws IOException {
    List<EbbPath> files = promises.all().keySet().stream().toList();
    if (!files.isEmpty()) {
      read(Actor.pick(random, files));
    }
  }

  void read(EbbPath file) throws IOException {
    Long promised = promises.all().get(file);
    try {
      if (promised != null) {
        promises.check(client, file, promised, findings);
      }
    } catch (EbbException e) {
      findings.did("reads that failed", e.getMessage());
    }
  }
}
