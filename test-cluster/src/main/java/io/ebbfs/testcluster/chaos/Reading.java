package io.ebbfs.testcluster.chaos;

import io.ebbfs.client.EbbClient;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Reads whatever has been acknowledged. A read may fail during a fault, but never mislead. */
record Reading(EbbClient client, Promises promises, Findings findings, Random random)
    implements Actor {
  @Override
  public void step() throws IOException {
    List<Map.Entry<EbbPath, Long>> files = List.copyOf(promises.all().entrySet());
    if (!files.isEmpty()) {
      Map.Entry<EbbPath, Long> file = Actor.pick(random, files);
      try {
        promises.check(client, file.getKey(), file.getValue(), findings);
      } catch (EbbException e) {
        findings.did("reads that failed", e.getMessage());
      }
    }
  }
}
