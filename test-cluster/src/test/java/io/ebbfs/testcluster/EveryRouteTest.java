package io.ebbfs.testcluster;

import static io.ebbfs.proto.Access.Role.ADMIN;
import static io.ebbfs.proto.Access.Role.NOBODY;
import static io.ebbfs.proto.Access.Role.USER;
import static io.ebbfs.proto.Access.Role.VIEWER;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ebbfs.cli.rest.RestApi;
import io.ebbfs.cli.rest.Route;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.common.security.Principal;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.common.security.SigningKeys;
import io.ebbfs.proto.Access.Role;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every route of a real namenode, over TLS: who may call it, and what it answers. */
@Timeout(60)
class EveryRouteTest {
  /**
   * None changes anything.
   *
   * @param least the lowest role that is admitted
   * @param status what that role is answered
   * @param command one whose JSON is the same, if there is one
   */
  record Row(Role least, int status, String request, String command) {
    String operation() {
      return OpenApi.operationOf(request.replaceFirst(" \\{.*", ""));
    }

    @Override
    public String toString() {
      return request;
    }
  }

  private static final String DN1 = " {'targets':['dn1']}";
  private static final String DN2 = " {'targets':['dn2']}";
  private static final List<Row> TABLE =
      List.of(
          new Row(VIEWER, 200, "GET /nodes", "dfsadmin -report"),
          new Row(VIEWER, 200, "GET /namenodes", ""),
          new Row(VIEWER, 200, "POST /nodes/ok-to-stop" + DN1, "node ok-to-stop dn1"),
          new Row(VIEWER, 200, "POST /nodes/safe-to-remove" + DN1, "node safe-to-remove dn1"),
          new Row(ADMIN, 404, "POST /nodes/maintenance {'targets':['dn9'],'for':'1m'}", ""),
          new Row(ADMIN, 409, "POST /nodes/remove" + DN1, ""),
          new Row(VIEWER, 200, "GET /drains?target=dn1&target=dn2", "drain status dn1 dn2"),
          new Row(VIEWER, 200, "GET /drains/history", "drain status --history"),
          new Row(
              VIEWER, 200, "GET /drains/wait?target=dn2&timeout=0", "drain wait dn2 --timeout 0"),
          new Row(ADMIN, 200, "GET /drains/explain?subject=/d/f", "drain explain /d/f"),
          new Row(ADMIN, 200, "POST /drains/plan" + DN1, "drain plan dn1"),
          new Row(ADMIN, 409, "POST /drains" + DN1, ""),
          new Row(ADMIN, 200, "POST /drains/pause" + DN2, "drain pause dn2"),
          new Row(ADMIN, 404, "POST /drains/resume {'targets':['dn9']}", ""),
          new Row(ADMIN, 200, "POST /drains/cancel" + DN1, "drain cancel dn1"),
          new Row(ADMIN, 200, "PUT /drains/limit {'limit':null}", "drain limit off"),
          new Row(VIEWER, 200, "GET /pools", "pool list"),
          new Row(ADMIN, 200, "POST /pools/default/activate", "pool activate default"),
          new Row(
              ADMIN, 200, "PUT /pools/default/weight {'weight':100}", "pool weight default 100"),
          new Row(ADMIN, 200, "GET /policy?path=/d/f", "policy get /d/f"),
          new Row(
              ADMIN,
              200,
              "PUT /policy?path=/d {'pools':{'default':100},'strict':true}",
              "policy set /d --pools default --strict"),
          new Row(ADMIN, 200, "DELETE /policy?path=/", "policy unset /"),
          new Row(VIEWER, 200, "GET /balancer", "balancer -status"),
          new Row(ADMIN, 400, "PUT /balancer {'threshold':200}", ""),
          new Row(ADMIN, 200, "DELETE /balancer", "balancer -stop"),
          new Row(VIEWER, 200, "GET /buckets", "bucket list"),
          new Row(VIEWER, 200, "GET /mirrors", "mirror status"),
          new Row(VIEWER, 200, "GET /events?after=0&limit=1000", "events"),
          new Row(ADMIN, 200, "GET /files?path=/d", ""),
          new Row(ADMIN, 200, "GET /files/blocks?path=/d/f", ""),
          new Row(VIEWER, 200, "GET /session", ""),
          new Row(NOBODY, 400, "POST /session {}", ""),
          new Row(VIEWER, 200, "GET /openapi.json", ""));

  /** These follow the clock, or a disk that others write to. */
  private static final List<String> UNSTEADY =
      List.of(
          "lastContact",
          "remainingBytes",
          "spaceBytes",
          "usedBytes",
          "usedBytesAfter",
          "transfers");

  private static final Map<Role, String> tokens = new EnumMap<>(Role.class);
  private static MiniCluster cluster;
  private static Operator operator;
  private static Rest admin;

  /** The file needs both nodes, so dn2's drain is blocked. */
  @BeforeAll
  static void start(@TempDir Path dir) throws IOException {
    cluster =
        MiniCluster.start(
            dir,
            2,
            1,
            Map.of("ebb.tls", "always", "dfs.replication", "2", "ebb.datanode.capacity", "1g"));
    admin = Rest.at(cluster.serveHttp(), cluster.config());
    operator = new Operator(dir, cluster.confDir());
    new StoredFiles(cluster).write("/d/f", 100, CreateOptions.DEFAULT);
    operator.run("policy set /d --pools default --strict");
    operator.run("drain start dn1 --force");
    operator.run("drain cancel dn1");
    operator.run("drain start dn2 --force");
    MiniPair.until(
        "it is blocked", () -> admin.call("GET /drains").at("/drains/0/blocked").size() == 1);
    operator.run("drain pause dn2");
    cluster.awaitSettled();
    SigningKeys keys = Secrets.of(cluster.config()).readKeys();
    tokens.put(NOBODY, "");
    for (Role role : List.of(USER, VIEWER, ADMIN, Role.DATANODE, Role.NAMENODE)) {
      tokens.put(role, keys.sign(Principal.of("someone", List.of(), role, Duration.ofHours(1))));
    }
  }

  @AfterAll
  static void stop() throws IOException {
    cluster.close();
  }

  static List<Row> table() {
    return TABLE;
  }

  static Stream<Row> withCommands() {
    return TABLE.stream().filter(row -> !row.command().isEmpty());
  }

  private static String nameOf(Route route) {
    return route.method() + " " + route.path().replaceAll(":(\\w+)", "{$1}");
  }

  @Test
  void theTableAndTheDescriptionHaveEveryRoute() {
    List<String> routes = RestApi.ROUTES.stream().map(EveryRouteTest::nameOf).toList();
    assertThat(TABLE).map(Row::operation).containsExactlyInAnyOrderElementsOf(routes);
    assertThat(OpenApi.operations().keySet()).containsExactlyInAnyOrderElementsOf(routes);
    assertThat(admin.call("GET /openapi.json")).isEqualTo(OpenApi.DESCRIPTION);
  }

  @Test
  void theDescriptionHasEachRoutesInputsAndRole() {
    for (Route route : RestApi.ROUTES) {
      JsonNode described = OpenApi.operations().get(nameOf(route));
      assertThat(described.path("parameters"))
          .filteredOn(parameter -> parameter.get("in").asText().equals("query"))
          .map(parameter -> parameter.get("name").asText())
          .containsExactlyElementsOf(route.parameters());
      assertThat(
              described.at("/requestBody/content/application~1json/schema/properties").properties())
          .map(Map.Entry::getKey)
          .containsExactlyElementsOf(route.fields());
    }
    Map<Role, String> words =
        Map.of(NOBODY, "no token", VIEWER, "a viewer or an admin", ADMIN, "an admin");
    for (Row row : TABLE) {
      assertThat(OpenApi.operations().get(row.operation()).get("description").asText())
          .isEqualTo("Takes " + words.get(row.least()) + ".");
    }
  }

  @Test
  void theExamplesFitTheirSchemas() {
    assertThat(OpenApi.DESCRIPTION.findParents("example"))
        .isNotEmpty()
        .allSatisfy(
            each -> assertThat(OpenApi.faults(each.get("schema"), each.get("example"))).isEmpty());
    assertThat(OpenApi.DESCRIPTION.findParents("examples"))
        .isNotEmpty()
        .allSatisfy(each -> assertThat(OpenApi.faults(each, each.at("/examples/0"))).isEmpty());
    JsonNode outcome = Rest.parse("{\"$ref\": \"#/components/schemas/Outcome\"}");
    assertThat(OpenApi.faults(outcome, Rest.parse("{\"changes\": [1], \"more\": 2}"))).hasSize(3);
  }

  @ParameterizedTest
  @MethodSource("table")
  void admitsItsRolesAndNobodyElse(Row row) {
    tokens.forEach(
        (role, token) -> {
          boolean admitted = row.least() == NOBODY || role == ADMIN || role == row.least();
          Rest.Answer answer = admin.showing(token).attempt(row.request());
          assertThat(answer.status())
              .as("%s: %s", role, answer.body())
              .isEqualTo(admitted ? row.status() : role == NOBODY ? 401 : 403);
        });
  }

  @ParameterizedTest
  @MethodSource("table")
  void refusesAnotherSitesPage(Row row) {
    for (String[] forged :
        List.of(
            new String[] {"Origin", "https://elsewhere.example"},
            new String[] {"Origin", "https://127.0.0.1:1"},
            new String[] {"Origin", "null"},
            new String[] {"Sec-Fetch-Site", "cross-site"},
            new String[] {"Sec-Fetch-Site", "same-site"})) {
      assertThat(admin.attempt(row.request(), forged).error())
          .startsWith("403")
          .contains("another site");
    }
    assertThat(
            admin
                .attempt(row.request(), "Origin", admin.site(), "Sec-Fetch-Site", "same-origin")
                .status())
        .isEqualTo(row.status());
  }

  @ParameterizedTest
  @MethodSource("withCommands")
  void answersAsItsCommandDoes(Row row) {
    JsonNode printed = Rest.parse(operator.attempt(row.command() + " --json").out());
    assertThat(steady(admin.call(row.request()))).isEqualTo(steady(printed));
  }

  private static JsonNode steady(JsonNode node) {
    node.forEach(EveryRouteTest::steady);
    UNSTEADY.stream().filter(node::has).forEach(field -> ((ObjectNode) node).put(field, 0));
    return node;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          POST /drains                                            | 400 | 'targets' is missing
          POST /drains {'targets':                                | 400 | not JSON
          POST /drains {'targets':['dn1']} {}                     | 400 | not JSON
          POST /drains {'targets':['dn1'],'targets':['dn2']}      | 400 | repeats a field
          POST /drains ['dn1']                                    | 400 | must be a JSON object
          POST /drains {'target':['dn1']}                         | 400 | no field 'target'
          POST /drains {'targets':'dn1'}                          | 400 | 'targets' must be an array
          POST /drains {'targets':[1]}                            | 400 | 'targets' must be an array
          POST /drains {'targets':['dn1'],'force':'no'}           | 400 | 'force' must be true or false
          POST /drains {'targets':['dn1'],'mode':'fast'}          | 400 | 'mode' must be
          POST /drains {'targets':['dn1'],'mode':'readonly','limit':1} | 400 | moves nothing
          POST /drains?force=true {'targets':['dn1']}             | 400 | no parameter 'force'
          PUT /drains/limit {'limit':'1m','targets':[]}           | 400 | one or more
          PUT /drains/limit {}                                    | 400 | 'limit' is missing
          PUT /drains/limit {'limit':0}                           | 400 | cannot be 0
          PUT /drains/limit {'limit':-1}                          | 400 | limit cannot be
          PUT /drains/limit {'limit':1.5}                         | 400 | 'limit' must be
          PUT /drains/limit {'limit':99999999999999999999}        | 400 | limit cannot be
          POST /nodes/maintenance {'targets':['dn1'],'for':'soon'} | 400 | 'for' cannot be 'soon'
          PUT /pools/default/weight {'weight':4294967297}         | 400 | 'weight' must be
          PUT /pools/none/weight {'weight':1}                     | 404 | none
          PUT /policy?path=/d {'pools':{'default':'1'}}           | 400 | 'pools' must be
          GET /drains?targets=dn1                                 | 400 | no parameter 'targets'
          GET /drains/wait                                        | 400 | 'target' is missing
          GET /drains/wait?target=dn2&timeout=1h                  | 400 | at most 60s
          GET /events?limit=1001                                  | 400 | from 1 to 1000
          GET /events?after=1&before=2                            | 400 | only one
          GET /files?path=/d&path=/                               | 400 | only once
          GET /files?path=/none                                   | 404 | /none
          GET /files/blocks?path=/d                               | 400 | Is a directory
          GET /nothing                                            | 404 | no such page
          DELETE /nodes                                           | 405 | method
          """)
  void badInputIsNamed(String request, int status, String words) {
    assertThat(admin.attempt(request).error()).startsWith(status + " ").contains(words);
  }

  @Test
  void bodiesAreBoundedJson() {
    String plan = "POST /drains/plan ";
    assertThat(admin.attempt(plan + " ".repeat(1 << 20) + DN1).status()).isEqualTo(413);
    assertThat(admin.attempt("POST /session " + " ".repeat(1 << 10) + "{}").status())
        .isEqualTo(413);
    assertThat(admin.attempt(plan + "[".repeat(100_000)).status()).isEqualTo(400);
    for (String type :
        List.of(
            "text/plain", "application/x-www-form-urlencoded", "multipart/form-data; boundary=x")) {
      assertThat(admin.attempt(plan + DN1, "Content-Type", type).status()).isEqualTo(415);
    }
    admin.call(plan + "\uFEFF{\r\n'targets': ['dn1']\r\n}\r\n");
    assertThat(admin.attempt("GET /drains?target=" + admin.token()).error())
        .contains("<a token>")
        .doesNotContain("eyJ");
  }

  @Test
  void theSignInLinkIsHttps() {
    assertThat(operator.run("console"))
        .startsWith("https://")
        .startsWith(admin.site() + "/console/#ticket=");
  }

  @Test
  void onlyTheConsolesOwnFilesAreOpen() {
    assertThat(admin.page("/").headers().firstValue("Location")).hasValue("/console/");
    assertThat(admin.page("/console/").body()).containsIgnoringCase("<!doctype html>");
    assertThat(admin.page("/console/").headers().map().toString())
        .contains("text/html", "default-src 'none'", "nosniff", "no-referrer");
    assertThat(admin.page("/console/core/api.js").headers().firstValue("Content-Type"))
        .hasValue("text/javascript; charset=utf-8");
    assertThat(admin.page("/console/none.js").statusCode()).isEqualTo(404);
    for (String path :
        List.of(
            "ConsoleFiles.class",
            "../rest/openapi.json",
            "%2e%2e/rest/openapi.json",
            "../admin/v1/nodes")) {
      assertThat(admin.page("/console/" + path).statusCode()).as(path).isEqualTo(401);
    }
  }
}
