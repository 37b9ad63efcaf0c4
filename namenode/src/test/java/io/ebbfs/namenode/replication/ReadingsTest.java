package io.ebbfs.namenode.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.metrics.Readings;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.replication.ScriptedCluster.Node;
import io.ebbfs.namenode.status.ClusterReadings;
import io.ebbfs.namenode.status.NamenodeReadings;
import io.ebbfs.namenode.status.Observatory;
import io.ebbfs.proto.Blocked.Reason;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Monitoring at moments that a real cluster cannot be held in. */
class ReadingsTest {
  @Test
  void aCopyThatIsNeverHeardOfCountsAsTimedOut() throws IOException {
    ScriptedCluster cluster = new ScriptedCluster();
    cluster.core.setCeilings(
        Ceilings.from(Config.of(Path.of(""), Map.of(Settings.PENDING_TIMEOUT.key(), "1s"))));
    Node first = cluster.join("old");
    cluster.store(1, 0, first);
    first.drain(0);
    assertThat(cluster.core.inspector().vitals().blocked())
        .containsEntry(Reason.NOT_ENOUGH_NODES, 1L);

    cluster.join("new");
    assertThat(cluster.core.inspector().vitals().totals().getPendingReplications()).isOne();
    cluster.run();
    cluster.run();

    assertThat(NamenodeReadings.of(cluster.core.tally()).numbers())
        .containsEntry("copies.timed-out", Map.of(Map.of(), 1.0));
  }

  @Test
  void aStuckMonitorHoldsUpNoScrapeAndGetsOneQuestion() throws IOException {
    MonitorCore core = new ScriptedCluster().core;
    MonitorInbox unread = new MonitorInbox();
    try (RowStore store = RowStore.inMemory("cluster", tx -> {})) {
      Observatory namenode = new Observatory(Path.of("."), store, core, unread, null);

      CompletableFuture<Readings> scrape =
          CompletableFuture.supplyAsync(new ClusterReadings(namenode, Map::of)::getValue);
      assertThatThrownBy(namenode::vitals).hasMessageContaining("has not answered");
      assertThat(scrape.join().numbers()).isEmpty();
      assertThat(NamenodeReadings.of(namenode, Duration.ofMinutes(1)).numbers())
          .containsEntry("monitor.turn.age.seconds", Map.of(Map.of(), 60.0))
          .containsEntry("ha.active", Map.of(Map.of(), 1.0));

      unread.runNext(core);
      assertThat(unread.isEmpty()).isTrue();
    }
  }
}
