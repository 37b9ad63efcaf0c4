package io.ebbfs.namenode.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.codahale.metrics.MetricRegistry;
import com.fasterxml.jackson.databind.JsonNode;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.PastDrain;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WebhooksTest {
  @TempDir Path dir;
  private final MetricRegistry metrics = new MetricRegistry();
  private Receiver receiver;
  private String clusterId;
  private RowStore store;
  private NamespaceWriter writer;
  private volatile Webhooks webhooks;
  private Duration timeout = Duration.ofHours(1);

  @BeforeEach
  void start() throws IOException {
    receiver = new Receiver();
    clusterId = RowStore.format(dir, tx -> {});
    open();
  }

  private void open() throws IOException {
    store = RowStore.open(dir);
    writer =
        new NamespaceWriter(store, InstantSource.system(), edit -> webhooks.applied(edit), metrics);
    webhooks = new Webhooks(store, writer, timeout, metrics);
  }

  private void shut() {
    webhooks.close();
    writer.close();
    store.close();
  }

  @AfterEach
  void stop() {
    shut();
    receiver.close();
    assertThat(metrics.counter("workers.restarts").getCount()).isZero();
  }

  private void restart(String... urls) throws IOException {
    shut();
    open();
    configure(urls);
  }

  private void configure(String... urls) throws IOException {
    Config config = Config.of(dir, Map.of(Settings.WEBHOOKS.key(), String.join(", ", urls)));
    webhooks.configure(config.get(Settings.WEBHOOKS));
  }

  private void finish(String node) {
    end(node, PastDrain.Ending.FINISHED, System.currentTimeMillis());
  }

  private void end(String node, PastDrain.Ending ending, long millis) {
    PastDrain.Builder drain =
        PastDrain.newBuilder()
            .setNode(NodeAddress.newBuilder().setId("id-" + node).setName(node))
            .setEnding(ending)
            .setStartedMillis(millis - 1500)
            .setEndedMillis(millis)
            .setBlocksMoved(7)
            .setBytesMoved(1L << 40);
    writer
        .submit(
            tx -> {
              long id = tx.next(Counter.LAST_PAST_DRAIN_ID);
              tx.put(Schema.PAST_DRAINS, id, drain.setId(id).build());
              return id;
            })
        .join();
  }

  private void awaitCount(String name, long least) {
    eventually(() -> metrics.counter("webhooks." + name).getCount() >= least);
  }

  private static void eventually(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(5)).atMost(Duration.ofMinutes(1)).until(condition);
  }

  @Test
  void aFinishedDrainIsPostedAndNoOther() throws IOException {
    configure(receiver.url("/hook?key=1").replace("//", "//me:s%40fe@"));
    end("dn1", PastDrain.Ending.CANCELLED, 2000);
    end("dn\"2", PastDrain.Ending.FINISHED, 2000);
    awaitCount("delivered", 1);

    assertThat(receiver.targets("/hook?key=1")).containsExactly("dn\"2");
    assertThat(receiver.posts.get(0).authorization()).isEqualTo("Basic bWU6c0BmZQ==");
    JsonNode document = receiver.posts.get(0).document();
    assertThat(document.toString())
        .isEqualTo(
            """
            {"id":%s,"clusterId":"%s","event":"DRAIN_COMPLETED","target":"dn\\"2",\
            "nodeId":"id-dn\\"2","bytesMoved":1099511627776,"blocksMoved":7,\
            "startedAt":"1970-01-01T00:00:00.500Z","finishedAt":"1970-01-01T00:00:02Z",\
            "seconds":1.5}\
            """
                .formatted(document.get("id"), clusterId));
  }

  @Test
  void aRestartSendsWhatWasNotAcknowledgedAndNothingElse() throws IOException {
    receiver.status = post -> post.target().equals("refused") ? 503 : 200;
    configure(receiver.url("/a"));
    finish("before");
    finish("refused");
    finish("after");
    awaitCount("delivered", 2);
    webhooks.close();
    finish("unseen");
    receiver.status = post -> 200;
    restart(receiver.url("/a"));
    awaitCount("delivered", 4);

    assertThat(receiver.targets("/a")).containsOnlyOnce("before", "after", "unseen");
    assertThat(receiver.posts.stream().map(post -> post.document().get("id")).distinct())
        .hasSize(4);
  }

  @Test
  void aNewUrlGetsOnlyLaterDrainsAndADroppedOneIsForgotten() throws IOException {
    finish("early");
    configure(receiver.url("/a"));
    webhooks.close();
    finish("first");
    restart(receiver.url("/a"));
    awaitCount("delivered", 1);
    configure();
    finish("between");
    configure(receiver.url("/a"));
    finish("last");
    awaitCount("delivered", 2);

    assertThat(receiver.targets("/a")).containsExactly("first", "last");
  }

  @Test
  void aHangingUrlHoldsUpNeitherAnotherNorTheEnd() throws IOException {
    receiver.status = post -> post.path().equals("/hangs") ? Receiver.HANG : Receiver.ENDLESS_BODY;
    configure(receiver.url("/hangs"), receiver.url("/talks"));
    finish("dn1");
    finish("dn2");
    awaitCount("delivered", 2);
    eventually(() -> !receiver.targets("/hangs").isEmpty());

    timeout = Duration.ofMillis(100);
    restart(receiver.url("/hangs"));
    eventually(() -> receiver.targets("/hangs").contains("dn2"));
    assertThat(receiver.targets("/talks")).containsExactly("dn1", "dn2");
  }

  @Test
  void aRedirectIsAFailureAndIsRetried() throws IOException {
    receiver.status = post -> receiver.posts.size() < 2 ? 307 : 200;
    configure(receiver.url("/a"));
    finish("dn1");
    awaitCount("delivered", 1);

    assertThat(receiver.posts).extracting(Receiver.Post::path).containsExactly("/a", "/a", "/a");
    assertThat(metrics.counter("webhooks.failed-tries").getCount()).isEqualTo(2);
  }

  @Test
  void aRejectedDocumentBlocksNoOtherAndIsGivenUpWhenOld() throws IOException {
    receiver.status = post -> post.target().equals("good") ? 200 : 400;
    configure(receiver.url("/a"));
    end("old", PastDrain.Ending.FINISHED, 2000);
    finish("young");
    finish("good");
    awaitCount("delivered", 1);
    awaitCount("failed-tries", 3);
    assertThat(metrics.counter("webhooks.abandoned").getCount()).isEqualTo(1);
    assertThat(receiver.targets("/a")).containsOnlyOnce("old", "good");

    writer
        .submit(
            tx -> {
              tx.delete(Schema.PAST_DRAINS, 1L);
              tx.delete(Schema.PAST_DRAINS, 2L);
              return true;
            })
        .join();
    awaitCount("abandoned", 2);
  }
}
