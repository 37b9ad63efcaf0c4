package io.ebbfs.testcluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.codahale.metrics.Counter;
import com.sun.net.httpserver.HttpServer;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Settings;
import io.ebbfs.proto.ChangePoolRequest;
import io.ebbfs.proto.Event;
import io.ebbfs.proto.Policy;
import io.ebbfs.proto.SafeModeRequest;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** The record of admin actions, and the webhooks of a whole namenode. */
class EventsTest extends ClusterTest {
  @Test
  void adminActionsAreRecordedWithWhoDidThemAndOutlastARestart() throws IOException {
    start(1);
    EbbAdmin admin = cluster.admin();
    long before = admin.eventsAfter(0).getEventsCount();
    admin.safeMode(SafeModeRequest.Action.ENTER);
    admin.safeMode(SafeModeRequest.Action.GET);
    admin.changePool(ChangePoolRequest.newBuilder().setName("default").setWeight(5).build());
    Policy.Share share = Policy.Share.newBuilder().setPool("default").setWeight(1).build();
    admin.setPolicy(EbbPath.ROOT, Policy.newBuilder().addShares(share).build());
    admin.unsetPolicy(EbbPath.ROOT);
    admin.reconfigure(false);
    admin.reconfigure(true);
    admin.backUp(OutputStream.nullOutputStream());
    admin.demandReport(cluster.reportOf("dn1").getAddress());
    cluster.stopNamenode();
    cluster.startNamenode();

    assertThat(admin.eventsAfter(before).getEventsList())
        .allMatch(event -> event.getWho().equals(System.getProperty("user.name") + "@127.0.0.1"))
        .extracting(Event::getKind, Event::getTarget)
        .containsExactly(
            tuple(Event.Kind.SAFE_MODE_SET, ""),
            tuple(Event.Kind.POOL_CHANGED, "default"),
            tuple(Event.Kind.POLICY_SET, "/"),
            tuple(Event.Kind.POLICY_UNSET, "/"),
            tuple(Event.Kind.RECONFIGURED, ""),
            tuple(Event.Kind.BACKED_UP, ""),
            tuple(Event.Kind.REPORT_DEMANDED, "dn1"));
  }

  @Test
  void aWebhookThatIsAddedLiveHearsOfEachDrainOnceAndKeepsItsSecret() throws IOException {
    List<String> posts = new CopyOnWriteArrayList<>();
    HttpServer receiver =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    receiver.createContext(
        "/secret",
        exchange -> {
          posts.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
          exchange.sendResponseHeaders(204, -1);
          exchange.close();
        });
    receiver.start();
    try {
      start(3, 1, Map.of(Settings.REPLICATION.key(), "1"));
      files.small(10);
      String host = "http://127.0.0.1:" + receiver.getAddress().getPort();
      cluster.configure(Map.of(Settings.WEBHOOKS.key(), host + "/secret"));
      assertThat(cluster.admin().reconfigure(false).toString())
          .contains(host)
          .doesNotContain("secret");

      cluster.exclude("dn1");
      Counter delivered = cluster.namenode().metrics().counter("webhooks.delivered");
      await().atMost(Duration.ofMinutes(1)).until(() -> delivered.getCount() == 1);
      cluster.stopNamenode();
      cluster.startNamenode();
      cluster.exclude("dn1", "dn2");
      await().atMost(Duration.ofMinutes(1)).until(() -> posts.size() >= 2);

      assertThat(posts.get(0)).contains("\"target\":\"dn1\"");
      assertThat(posts.get(1)).contains("\"target\":\"dn2\"");
      assertThat(cluster.admin().eventsAfter(0).toString()).contains(host).doesNotContain("secret");
    } finally {
      receiver.stop(0);
    }
  }
}
