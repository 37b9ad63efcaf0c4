package io.ebbfs.testcluster;

import static io.ebbfs.testcluster.MiniPair.until;
import static io.ebbfs.testcluster.MiniSite.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.config.Settings;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A pair of namenodes is both a source and a target. */
class PairMirrorTest extends SitesTest {
  @Test
  void transfersBothWaysOutlastFailovers() throws Exception {
    MiniJournal journal = MiniJournal.start(dir);
    parts.register(journal::close);
    MiniPair pair = new MiniPair(dir, journal, Map.of(Settings.REPLICATION.key(), "1"));
    parts.register(pair::close);
    pair.begin();
    pair.cluster.addDatanode("/r1", Map.of());
    MiniSite a = new MiniSite("a", dir, pair.cluster);
    parts.register(a::stopWorker);
    MiniSite b = site("b");
    a.mirrorTo(b, "--limit 200k");
    b.mirrorTo(a, "--limit 200k");
    a.put("/b/from-a", bytes(5_000_000));
    b.put("/b/from-b", bytes(5_000_001));

    for (int round = 0; round < 2; round++) {
      until(
          "both are on their way",
          () -> a.status("b").getBytesPerSecond() > 0 && b.status("a").getBytesPerSecond() > 0);
      pair.failOver();
      a.put("/b/after", "failover " + round);
    }
    a.run("mirror set /b --limit off");
    b.run("mirror set /b --limit off");
    assertAlike(a, b);
    assertThat(a.versions("/b")).hasSize(4);
  }
}
