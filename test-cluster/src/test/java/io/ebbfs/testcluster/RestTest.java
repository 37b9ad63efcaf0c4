package io.ebbfs.testcluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.AdminState;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** An operator's work over REST alone. */
@Timeout(60)
class RestTest extends ClusterTest {
  private static final String DN2 = " {'targets':['dn2']}";
  private Rest rest;

  private void serve(int datanodes) throws IOException {
    start(datanodes);
    rest = Rest.at(cluster.serveHttp(), cluster.config());
  }

  @Test
  void aDrainFromPlanToRemoval() throws IOException {
    serve(4);
    files.small(20);
    cluster.awaitSettled();
    JsonNode plan = rest.call("POST /drains/plan" + DN2);
    assertThat(plan.get("canFinish").asBoolean()).isTrue();
    assertThat(plan.get("blocksToMove").asInt()).isPositive();
    assertThat(rest.call("POST /nodes/safe-to-remove" + DN2).get("answer").asText())
        .isEqualTo("NO");

    rest.call("POST /drains {'targets':['dn2'],'limit':1,'verify':true}");
    rest.call("POST /drains/pause" + DN2);
    JsonNode paused = rest.call("GET /drains/wait?target=dn2&timeout=10ms").at("/drains/0");
    assertThat(paused.get("paused").asBoolean()).isTrue();
    assertThat(paused.get("limit").asInt()).isOne();
    assertThat(paused.get("verify").asBoolean()).isTrue();
    assertThat(rest.attempt("POST /nodes/remove" + DN2).error()).startsWith("409 REFUSED");

    List<CompletableFuture<Rest.Answer>> waits = fillTheWaitingRoom();
    assertThat(rest.page("/health").body()).isEqualTo("ok\n");
    rest.call("PUT /drains/limit {'limit':'off','targets':['dn2']}");
    rest.call("POST /drains/resume" + DN2);
    assertThat(waits)
        .map(CompletableFuture::join)
        .filteredOn(answer -> answer.status() == 200)
        .hasSize(32)
        .allSatisfy(
            answer ->
                assertThat(answer.body().at("/drains/0/state").asText())
                    .isEqualTo("DECOMMISSIONED"));

    assertThat(rest.call("POST /nodes/safe-to-remove" + DN2).get("answer").asText())
        .isEqualTo("YES");
    assertThat(rest.call("POST /nodes/remove" + DN2).get("lostBlocks").asInt()).isZero();
    assertThat(rest.call("GET /nodes").findValuesAsText("name"))
        .containsExactlyInAnyOrder("dn1", "dn3", "dn4");
    files.assertIntact();

    JsonNode newest = rest.call("GET /events?limit=1").at("/events/0");
    assertThat(newest.get("kind").asText()).isEqualTo("NODE_REMOVED");
    assertThat(rest.call("GET /events?limit=2&before=" + newest.get("id")).findValuesAsText("kind"))
        .containsExactly("DRAIN_RESUMED", "DRAIN_COMPLETED");
  }

  /** Returns when the one that is too many has been refused. */
  private List<CompletableFuture<Rest.Answer>> fillTheWaitingRoom() {
    List<CompletableFuture<Rest.Answer>> waits =
        Stream.generate(() -> rest.begin("GET /drains/wait?target=dn2")).limit(33).toList();
    Object first = CompletableFuture.anyOf(waits.toArray(CompletableFuture<?>[]::new)).join();
    assertThat(((Rest.Answer) first).error()).startsWith("503 LIMIT_EXCEEDED");
    return waits;
  }

  @Test
  void maintenancePoolsAndTheBalancer() throws IOException {
    serve(2);
    cluster.addDatanode("/r1", Map.of("ebb.datanode.pool", "new"));
    rest.call("POST /pools/new/activate {'weight':300}");
    assertThat(rest.call("GET /pools").at("/pools/1").toString())
        .contains("\"new\"", "ACTIVE", "\"weight\":300");
    rest.call("POST /nodes/maintenance {'targets':['dn2'],'for':'30m'}");
    assertThat(drainOf("dn2").getMaintenanceEndsMillis() - drainOf("dn2").getStartedMillis())
        .isBetween(1_799_000L, 1_801_000L);
    rest.call("POST /drains {'targets':['dn1'],'mode':'readonly'}");
    assertThat(stateOf("dn1")).isEqualTo(AdminState.READ_ONLY);
    assertThat(rest.call("PUT /balancer {'threshold':5}").get("threshold").asInt()).isEqualTo(5);
  }

  @Test
  void filesComeInPagesWithTheirNamesIntact() throws IOException {
    serve(3);
    String awkward = "/d/a b+c;é&=<i>%";
    files.write(awkward, 10, CreateOptions.DEFAULT).write("/d/z", 10, CreateOptions.DEFAULT);
    assertThat(rest.call("GET /files?path=/d").get("entries").findValuesAsText("path"))
        .containsExactly(awkward, "/d/z");
    assertThat(rest.call("GET /files?path=/d&after=b").get("entries").findValuesAsText("path"))
        .containsExactly("/d/z");

    try (EbbOutputStream out = cluster.client().append(EbbPath.of(awkward))) {
      out.write(1);
      out.hflush();
      JsonNode page =
          rest.call(
              "GET /files/blocks?path=" + URLEncoder.encode(awkward, UTF_8).replace("%3B", ";"));
      assertThat(page.get("blocks").findValuesAsText("offset")).containsExactly("0", "10");
      assertThat(page.get("blocks").findValuesAsText("open")).containsExactly("false", "true");
      assertThat(page.at("/blocks/1").findValuesAsText("node"))
          .containsExactly("dn1", "dn2", "dn3");
      assertThat(page.get("nextOffset").isNull()).isTrue();
    }
  }
}
