package io.ebbfs.testcluster;

import static io.ebbfs.testcluster.MiniPair.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.ControlDrainRequest;
import io.ebbfs.proto.SafeModeRequest.Action;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The figures move when the thing happens. */
class MetricsTest extends ClusterTest {
  private static final String DN1 = "node=\"dn1\"";
  private static final String SAFE_MODE = "reason=\"safe_mode\"";

  @Test
  void aDrainShowsFromItsStartToItsWebhook() throws Exception {
    HttpServer hook =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    hook.createContext("/", post -> post.sendResponseHeaders(204, -1));
    hook.start();
    try {
      String url = "http://127.0.0.1:" + hook.getAddress().getPort() + "/";
      start(1, 1, Map.of(Settings.REPLICATION.key(), "1", Settings.WEBHOOKS.key(), url));
      followADrain();
    } finally {
      hook.stop(0);
    }
  }

  private void followADrain() throws Exception {
    for (int i = 0; i < 40; i++) {
      files.write("/" + i, 4000, CreateOptions.DEFAULT);
    }
    cluster.addDatanode("/r1", Map.of());
    cluster.admin().safeMode(Action.ENTER);
    cluster.admin().setLimit(8000, List.of());
    cluster.exclude("dn1");

    until("it is counted", () -> namenode().sum("ebb_drain_left_blocks", DN1) == 40);
    Scrape blocked = namenode();
    assertThat(blocked.sum("ebb_safe_mode", "reason=\"operator\"")).isOne();
    assertThat(blocked.sum("ebb_drains_blocked", SAFE_MODE)).isOne();
    assertThat(blocked.sum("ebb_drain_blocked_blocks", DN1, SAFE_MODE)).isEqualTo(40);
    assertThat(blocked.sum("ebb_drain_left_bytes", DN1)).isEqualTo(160_000);
    assertThat(blocked.sum("ebb_queue_blocks", "priority=\"all_leaving\"")).isEqualTo(40);
    assertThat(blocked.sum("ebb_nodes", "\"live\"", "\"decommission_inprogress\"")).isOne();
    assertThat(blocked.sum("ebb_inodes")).isEqualTo(41);

    cluster.admin().safeMode(Action.LEAVE);
    until("a copy is in flight", () -> namenode().sum("ebb_copies_pending") > 0);
    until("bytes have moved", () -> namenode().sum("ebb_drain_moved_bytes", DN1) > 0);
    until("it has a pace", () -> namenode().sum("ebb_drain_eta_seconds", DN1) > 0);
    Scrape moving = namenode();
    assertThat(moving.sum("ebb_drains_blocked") + moving.sum("ebb_safe_mode")).isZero();
    cluster.admin().controlDrain(ControlDrainRequest.Action.PAUSE, List.of("dn1"));
    assertThat(namenode().sum("ebb_drain_paused", DN1)).isOne();

    cluster.admin().setLimit(0, List.of());
    cluster.admin().controlDrain(ControlDrainRequest.Action.RESUME, List.of("dn1"));
    until("it is told of", () -> namenode().sum("ebb_webhooks_delivered_total") == 1);
    until("the monitor has heard too", () -> stateOf("dn1") == AdminState.DECOMMISSIONED);
    Scrape done = namenode();
    assertThat(done.sum("ebb_drains_completed_total")).isOne();
    assertThat(done.sum("ebb_queue_blocks")).isZero();
    assertThat(done.sum("ebb_copied_bytes_total")).isPositive();
    assertThat(done.names()).noneMatch(name -> name.startsWith("ebb_drain_"));
    assertThat(datanode("dn2").sum("ebb_transfer_received_bytes_total"))
        .isGreaterThanOrEqualTo(160_000);
    assertDocumented(blocked, moving, done);
  }

  @Test
  void callsAreTimedByMethodAndRefusalsCountedByReason() throws Exception {
    start(0);
    for (int i = 0; i < 3; i++) {
      assertThatThrownBy(() -> cluster.client().open(EbbPath.of("/none")))
          .isInstanceOf(EbbException.class);
    }
    new Operator(dir, cluster.confDir()).showing("not.a.token").refusal("dfs -df");

    String refused = "reason=\"unauthenticated\"";
    until("all have ended", () -> namenode().sum("ebb_rpc_errors_total", refused) > 0);
    until("all have ended", () -> namenode().sum("ebb_rpc_errors_total", "not_found") == 3);
    Scrape scrape = namenode();
    String method = "method=\"FileService/Locate\"";
    assertThat(scrape.sum("ebb_rpc_duration_seconds_count", method)).isEqualTo(3);
    assertThat(scrape.sum("ebb_rpc_duration_seconds_bucket", method, "le=\"60.0\"")).isEqualTo(3);
    assertThat(scrape.sum("ebb_rpc_duration_seconds_sum", method)).isPositive();
    assertDocumented(scrape);
  }

  @Test
  void aFailedDiskShowsWhateverItIsCalled() throws Exception {
    start(0, 1, Map.of(Settings.REPLICATION.key(), "1"));
    String odd = "a\"} 7 \\x";
    cluster.addDatanode("/r1", Map.of(Settings.DATA_DIRS.key(), "../" + odd + ",../plain"));
    files.write("/a", 1000, CreateOptions.DEFAULT).write("/b", 1000, CreateOptions.DEFAULT);
    assertThat(datanode("dn1").sum("ebb_disk_failed")).isZero();
    assertThat(datanode("dn1").sum("ebb_disk_used_bytes")).isEqualTo(2000);

    Files.move(dir.resolve(odd), dir.resolve("away"));

    until("its block is missing", () -> namenode().sum("ebb_blocks_missing") == 1);
    Scrape scrape = datanode("dn1");
    assertThat(scrape.sum("ebb_disk_failed", "/a\\\"} 7 \\\\x\"}")).isOne();
    assertThat(scrape.sum("ebb_disk_failed", "/plain\"")).isZero();
    assertThat(scrape.sum("ebb_disk_used_bytes")).isEqualTo(1000);
    Jmx jmx = Jmx.of(cluster.namenode());
    assertThat(jmx.number("FSNamesystemState", "VolumeFailuresTotal")).isOne();
    assertThat(jmx.number("FSNamesystem", "MissingReplOneBlocks")).isOne();
    assertThat(jmx.nested("CorruptFiles").required(0).textValue()).matches("blk_\\d+\t/[ab]");
    assertDocumented(scrape);
  }

  private Scrape namenode() {
    return Scrape.of(cluster.namenode());
  }

  private Scrape datanode(String name) {
    return Scrape.of(cluster.datanode(name));
  }

  static void assertDocumented(Scrape... scrapes) throws IOException, InterruptedException {
    for (Scrape scrape : scrapes) {
      assertThat(scrape.families())
          .hasSameSizeAs(scrape.names())
          .isSubsetOf(new MonitoringPage().metrics());
      Promtool.check(scrape);
    }
  }
}
