package io.ebbfs.testcluster;

import static io.ebbfs.testcluster.Browser.patiently;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.openqa.selenium.Keys.ARROW_DOWN;
import static org.openqa.selenium.Keys.ENTER;
import static org.openqa.selenium.Keys.ESCAPE;
import static org.openqa.selenium.Keys.PAGE_DOWN;
import static org.openqa.selenium.Keys.SPACE;
import static org.openqa.selenium.Keys.TAB;

import com.google.common.collect.Lists;
import com.google.common.io.Closer;
import com.sun.net.httpserver.HttpServer;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbClient;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.security.Credential;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.ControlDrainRequest;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.MirrorRule;
import io.ebbfs.proto.Policy;
import io.ebbfs.proto.RevokeRequest;
import io.ebbfs.proto.Site;
import io.ebbfs.proto.StartDrainRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** An operator's day with the console, in a real browser. Each test goes on from the last. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ConsoleIT {
  private static final String HOSTILE = "<img src=x onerror=alert(1)> \"&amp;#?%41+\u202egpj.\n";
  private static final String HOSTILE_AS_SHOWN =
      "<img src=x onerror=alert(1)> \"&amp;#?%41+\\u202egpj.\\u000a";
  private static final int BLOCK_BYTES = 64 << 10;

  private static final Closer PARTS = Closer.create();
  @TempDir static Path dir;
  private static ProcessCluster cluster;
  private static EbbAdmin admin;
  private static EbbClient client;
  private static Browser browser;
  private static String signInLink;
  private static String console;

  @BeforeAll
  static void start() throws Exception {
    if (!Browser.isInstalled()) {
      System.err.println("ConsoleIT is skipped: it needs chromium and chromedriver on the PATH.");
    }
    assumeTrue(Browser.isInstalled(), "It needs chromium and chromedriver on the PATH");
    String options =
        "--pools old=1,new=3 --racks 2 -D ebb.datanode.capacity=64m -D dfs.blocksize=64k";
    cluster = ProcessCluster.start(Workbench.launcher(dir), dir.resolve("c"), options.split(" "));
    PARTS.register(cluster::close);
    admin = EbbAdmin.connect(cluster.config());
    PARTS.register(admin::close);
    client = EbbClient.connect(cluster.config());
    PARTS.register(client::close);
    browser = new Browser(dir.resolve("profile"));
    PARTS.register(browser::close);

    write("/logs/large", 130, 3);
    client.mkdirs(EbbPath.of("/vault/" + HOSTILE));
    admin.setPolicy(
        EbbPath.of("/vault/" + HOSTILE),
        Policy.newBuilder()
            .addShares(Policy.Share.newBuilder().setPool("old").setWeight(1))
            .setStrict(true)
            .build());
    write("/vault/" + HOSTILE + "/key", 1, 1);
    signInLink = linkFrom(cluster.ebb());
    console = signInLink.substring(0, signInLink.indexOf('#'));
  }

  @AfterAll
  static void stop() throws IOException {
    PARTS.close();
  }

  @AfterEach
  void theBrowserHasNoComplaint() {
    assertThat(browser.complaints()).isEmpty();
  }

  @Test
  @Order(1)
  void aLinkSignsInOnce() throws Exception {
    browser.open(console);
    browser.awaitText("main", "Sign in", "ebb console");
    browser.photograph("signed-out");

    browser.open(signInLink);
    browser.awaitText("main", "Healthy", "4 in service", "Active", "/r1", "/r2", "dn4");
    assertThat(browser.url()).doesNotContain("ticket");
    browser.photograph("overview");

    browser.inNewTab(
        () -> {
          browser.open(signInLink);
          browser.awaitText("main", "That link did not sign you in", "ebb console");
        });
  }

  @Test
  @Order(2)
  void filesComeInPagesAndTheirNamesStayText() throws Exception {
    browser.click("Files");
    browser.click("vault");
    browser.awaitText("tbody", HOSTILE_AS_SHOWN);
    browser.photograph("files");
    browser.enter("<img");
    browser.click("key");
    browser.awaitText("main", HOSTILE_AS_SHOWN, "blk_", "dn1");
    assertThat(browser.count("main img")).isZero();
    browser.back();
    browser.awaitText("tbody", "key");

    browser.open(console + "#/files?path=/logs/large");
    browser.reload();
    browser.awaitCount("tbody tr", 128);
    assertThat(browser.count(".replica")).isEqualTo(3 * 128);
    browser.photograph("blocks");
    browser.click("Next page");
    browser.awaitCount("tbody tr", 2);

    client.mkdir(EbbPath.of("/many"));
    for (List<Integer> some :
        Lists.partition(IntStream.rangeClosed(0, 1000).boxed().toList(), 50)) {
      InParallel.each(some, i -> client.mkdir(EbbPath.of("/many/%04d".formatted(i))));
    }
    browser.tabTo("Path");
    browser.press("/many", ENTER);
    browser.awaitCount("tbody tr", 1000);
    browser.click("Next page");
    browser.awaitCount("tbody tr", 1);
    browser.awaitText("tbody", "1000");

    browser.open(console + "#/files?path=/absent");
    browser.awaitText("main .callout", "/absent");
  }

  @Test
  @Order(3)
  void aForcedDrainSaysWhyItWaitsAndCanBeCancelled() throws Exception {
    browser.open(console + "#/plan?target=dn2&target=dn3");
    browser.awaitText("main", "cannot finish", "only 2 datanodes would remain");
    browser.photograph("forecast-refused");

    browser.script(
        """
        const send = fetch;
        window.posts = {};
        window.fetch = (url, request) => {
          if (request.method === "POST") posts[url.split("/").pop()] = request;
          return send(url, request);
        };
        """);
    browser.open(console + "#/plan?target=pool:old");
    browser.awaitText("main", "Forecast for dn1", "cannot finish", "writes would be refused");
    browser.click("Start drain…");
    browser.awaitText("dialog", "It cannot finish yet", "Writes will be refused", HOSTILE_AS_SHOWN);
    browser.photograph("confirm-forced");
    browser.tabTo("Not now");
    browser.press(TAB, ENTER);
    browser.awaitText(".drain", "Held up", "STRICT_POLICY", HOSTILE_AS_SHOWN + "/key");
    assertThat(browser.script("return JSON.parse(posts.drains.body).targets"))
        .as("the nodes that were shown, whatever their pool has gained since")
        .isEqualTo(List.of(drain().getNodeId()));
    assertThat(browser.script("return posts.plan.signal.aborted"))
        .as("a forecast is given up with its page")
        .isEqualTo(true);
    assertThat(browser.text(".drain")).contains(drain().getBlocked(0).getRemedy().substring(0, 20));
    assertThat(browser.text(".drain")).doesNotContain("Remove", "100%");
    browser.photograph("held-up");

    browser.click("Explain");
    browser.awaitText("dialog", "dn1 is leaving", "blk_");
    browser.photograph("explain");
    browser.press(ESCAPE);
    browser.awaitCount("dialog", 0);
    assertThat(browser.focused()).isEqualTo("Explain");

    browser.click("Cancel…");
    browser.click("Return to service");
    browser.awaitText("main", "No node is being drained");
    assertThat(admin.drains(List.of()).getDrainsList()).isEmpty();
  }

  @Test
  @Order(4)
  void aDrainIsForecastStartedAndSteeredByKeyboard() throws Exception {
    // What the cancelled drain had copied need not move again.
    write("/logs/more", 40, 3);
    browser.click("Nodes");
    browser.awaitText("table", "dn1");
    browser.tabTo("Pick all");
    browser.press(ARROW_DOWN, ARROW_DOWN, SPACE);
    browser.awaitText(".picks", "1 node picked", "dn1");
    browser.photograph("nodes");
    browser.enter("Forecast a drain");

    browser.awaitText("main", "cannot finish", "Nodes that remain", "dn4");
    EbbPath vault = EbbPath.of("/vault/" + HOSTILE);
    Policy.Builder meanwhile = admin.policy(vault).getGoverning().getPolicy().toBuilder();
    meanwhile.getSharesBuilder(0).setWeight(2);
    admin.setPolicy(vault, meanwhile.build());
    browser.enter("Make weighted…");
    browser.enter("Make weighted");
    browser.awaitText("main", "The drain can finish", "Weighted");
    assertThat(admin.policy(vault).getGoverning().getPolicy())
        .isEqualTo(meanwhile.setStrict(false).build());
    browser.tabTo("Limit");
    browser.press("16k");
    browser.enter("Start drain…");
    browser.awaitText("dialog", "Drain dn1?", "with the limit 16k");
    browser.press(ESCAPE);
    browser.photograph("forecast");
    browser.enter("Start drain…");
    browser.awaitText("dialog", "Drain dn1?");
    browser.enter("Start");

    browser.awaitText(".drain", "Draining", "Limit 16.0 KiB/s");
    browser.enter("Pause");
    browser.awaitText(".drain", "Paused");
    assertThat(drain().getPaused()).isTrue();
    assertThat(browser.focused()).isEqualTo("Resume");

    browser.enter("Limit…");
    browser.press("fast", ENTER);
    browser.awaitText("dialog", "cannot be 'fast'");
    browser.photograph("limit-refused");
    browser.script(
        """
        const send = fetch;
        const held = new Promise((go) => (window.release = go));
        window.fetch = (url, request) =>
          request.method === "GET" ? send(url, request) : held.then(() => send(url, request));
        """);
    browser.press(ENTER, ESCAPE);
    browser.enter("Limit…");
    // The refusal now comes while another dialog is open.
    browser.script("release()");
    browser.awaitText(".notice", "cannot be 'fast'");
    browser.press("64");
    browser.awaitRefresh("/drains");
    browser.press("k", ENTER);
    browser.awaitText(".drain", "Limit 64.0 KiB/s");
    assertThat(drain().getLimit()).isEqualTo(64 << 10);

    browser.awaitCount("dialog", 0);
    browser.enter("Resume");
    browser.awaitText(".drain", "Draining", " to go");
    patiently().until(() -> browser.count("progress:not([value='0'])") == 1);
    assertThat((Number) browser.script("return document.querySelector('.line').getBBox().height"))
        .matches(height -> height.doubleValue() > 0, "the chart has risen");
    browser.photograph("draining");

    browser.enter("Limit…");
    browser.press("off", ENTER);
    browser.awaitText(".drain", "Decommissioned", "100%");
    assertThat(drain().getState()).isEqualTo(AdminState.DECOMMISSIONED);
  }

  @Test
  @Order(5)
  void removalIsOfferedOnlyOnAFreshProof() throws Exception {
    cluster.freeze("dn2");
    try {
      browser.click("Remove…");
      browser.awaitText("dialog", "Cannot tell whether it is safe to remove dn1");
    } finally {
      cluster.thaw("dn2");
    }
    assertThat(browser.text("body")).doesNotContain("can be removed safely");
    assertThat(browser.text("dialog footer")).isEqualTo("Close");
    browser.photograph("remove-unproven");
    browser.click("Close");

    browser.click("Remove…");
    browser.awaitText("dialog", "dn1 can be removed safely");
    browser.photograph("remove");
    browser.click("Remove");
    browser.awaitText("main", "No node is being drained");
    assertThat(admin.report().getDatanodesList()).hasSize(3);

    browser.click("Events");
    browser.awaitText("tbody tr", "Node removed", "dn1");
    browser.awaitText("tbody", "Drain paused", "Drain cancelled", "Limit set", "<img src=x");
    assertThat(browser.count("main img")).isZero();
    browser.photograph("events");
  }

  @Test
  @Order(6)
  void aPageOfAnotherOriginChangesNothing() throws Exception {
    String api = console.replace("/console/", "/admin/v1/drains");
    // It is even given the token, which no other origin could read.
    String page =
        """
        <!doctype html><link rel=icon href="data:,">
        <form method=post enctype=text/plain action="%1$s">
          <input name='{"targets":["dn2"],"force":true,"mode":"readonly","x":"' value='"}'>
        </form>
        <script type=module>
          const body = '{"targets":["dn2"],"force":true,"mode":"readonly"}';
          const headers = {Authorization: "Bearer %2$s", "Content-Type": "application/json"};
          await Promise.allSettled(["cors", "no-cors"].map((mode) =>
              fetch("%1$s", {method: "POST", mode, headers, body})));
          document.forms[0].submit();
        </script>
        """
            .formatted(api, Files.readString(cluster.confDir().resolve("token")).strip());
    HttpServer other =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    other.createContext(
        "/",
        exchange -> {
          exchange.getResponseHeaders().set("Content-Type", "text/html");
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write(page.getBytes(UTF_8));
          exchange.close();
        });
    other.start();
    try {
      browser.open("http://127.0.0.1:" + other.getAddress().getPort());
      browser.awaitText("body", "PERMISSION_DENIED");
      // Or a late complaint of this page would be taken for the next test's.
      browser.open("about:blank");
    } finally {
      other.stop(0);
    }
    assertThat(admin.drains(List.of()).getDrainsList()).isEmpty();
    assertThat(browser.complaints()).anyMatch(line -> line.contains("blocked by CORS policy"));
  }

  @Test
  @Order(7)
  void aMirrorShowsItsBacklogAndWhyItFails() throws Exception {
    browser.open(console + "#/mirrors");
    browser.awaitText("main", "No bucket is mirrored");
    EbbPath bucket = EbbPath.of("/" + HOSTILE);
    EbbPath copy = EbbPath.of("/copy");
    client.buckets().create(bucket);
    client.buckets().create(copy);
    MirrorRule rule =
        MirrorRule.newBuilder()
            .setName("dr")
            .setTarget(Site.newBuilder().setBucket(copy.toString()))
            .setPurges(true)
            .build();
    admin.mirrors().add(bucket, rule, false, cluster.config(), Credential.ofUser(cluster.config()));
    admin.mirrors().setPaused(bucket, "", true);
    write(bucket + "/f", 2, 3);
    browser.awaitText("main", HOSTILE_AS_SHOWN + " to dr", "Paused", "1 change", "128.0 KiB");

    admin.mirrors().setPaused(bucket, "", false);
    browser.awaitText("main", "Caught up");
    client
        .buckets()
        .versions(
            copy,
            replica -> {
              client.buckets().hold(copy.resolve("f"), replica.getVersion().getId(), true);
              client.buckets().purge(bucket.resolve("f"), replica.getVersion().getId());
            });
    admin.mirrors().startResync(bucket, "", Duration.ZERO);
    browser.awaitText(
        "main", "Failing", HOSTILE_AS_SHOWN + "/f", "under a legal hold", "Completed");
    assertThat(browser.count("main img")).isZero();
    browser.photograph("mirrors");
  }

  @Test
  @Order(8)
  void aViewerIsOfferedNothingAndIsSignedOutByRevocation() throws Exception {
    admin.startDrain(StartDrainRequest.newBuilder().addTargets("dn2").setForce(true).build());
    String token = cluster.ebb().run("token", "create", "--user", "vi", "--role", "viewer").out();
    Path tokenFile = Files.writeString(dir.resolve("viewer"), token);
    String link = linkFrom(cluster.ebb().with("EBB_TOKEN_FILE", tokenFile.toString()));
    browser.inNewTab(
        () -> {
          browser.open(link);
          browser.awaitText(".masthead", "vi · viewer");
          assertThat(browser.text("nav")).doesNotContain("Files");
          browser.open(console + "#/drains");
          browser.awaitText(".drain", "dn2", "NOT_ENOUGH_NODES");
          assertThat(browser.count("main a, main button:not([aria-pressed])")).isZero();
          browser.photograph("viewer");
          browser.click("Nodes");
          browser.awaitText("table", "dn2");
          assertThat(browser.count("table input")).isZero();
          browser.open(console + "#/plan?target=dn3");
          browser.awaitText("main", "For admins only");

          admin.revokeTokens(RevokeRequest.newBuilder().setToken(token.strip()).build());
          browser.awaitText("main", "Your session has ended", "ebb console");
          browser.photograph("session-ended");
        });
  }

  @Test
  @Order(9)
  void aNamenodeThatHangsOrDiesIsMissedAndFoundAgain() throws Exception {
    browser.open(console);
    browser.awaitText("main", "Needs attention", "1 drain held up");
    cluster.freeze("nn1");
    try {
      browser.awaitText(".lost", "Lost the namenode", "stale");
      browser.awaitText("main.stale", "Unknown", "dn4");
      browser.photograph("lost");
    } finally {
      cluster.thaw("nn1");
    }
    browser.awaitCount("main.stale", 0);

    cluster.kill("nn1");
    browser.awaitText(".lost", "Lost the namenode");
    cluster.ebb().run("cluster", "restart", "nn1");
    browser.awaitCount("main.stale", 0);
    assertThat(browser.text(".lost")).isEmpty();
    browser.awaitText(".masthead", "Live");
  }

  @Test
  @Order(10)
  void aCopyOnANewDiskDoesNotShowTheStateOfTheFormerNode() throws Exception {
    String former =
        admin.report().getDatanodesList().stream()
            .map(DatanodeReport::getAddress)
            .filter(node -> node.getName().equals("dn4"))
            .findAny()
            .orElseThrow()
            .getId();
    cluster.kill("dn4");
    cluster.wipe("dn4");
    cluster.ebb().run("cluster", "restart", "dn4");
    browser.click("Nodes");
    browser.awaitText("table", "Dead");

    browser.open(console + "#/files?path=/logs/more");
    browser.awaitText("tbody", "dn4");
    assertThat(browser.text("tbody")).doesNotContain("Dead");
    admin.removeNodes(List.of(former), true);
  }

  @Test
  @Order(11)
  void aThousandNodesAreFoundPickedAndDrained() throws Exception {
    // No copy may be due once there are nodes that could not take it.
    admin.controlDrain(ControlDrainRequest.Action.CANCEL, List.of("dn2"));
    patiently()
        .until(() -> admin.report().getSettled() && admin.report().getNeededReplications() == 0);
    PARTS.register(new StandInNodes(cluster.config(), 1000)::close);
    browser.open(console);
    browser.awaitText("main", "1,003 in service");
    assertThat(browser.count(".cell")).isEqualTo(1003);
    browser.photograph("large-overview");

    browser.click("Nodes");
    browser.awaitText(".picks", "1,003 of 1,003 nodes");
    browser.tabTo("Pick all");
    browser.press(PAGE_DOWN, PAGE_DOWN, SPACE, PAGE_DOWN, ARROW_DOWN);
    browser.pressWithShift(ARROW_DOWN, ARROW_DOWN);
    browser.awaitText(".picks", "43 nodes picked");
    browser.script("getSelection().selectAllChildren(document.querySelector('.picked th'))");
    Object scrolled = browser.script("return scrollY");
    admin.startDrain(
        StartDrainRequest.newBuilder()
            .addTargets("node41")
            .setMode(StartDrainRequest.Mode.READ_ONLY)
            .build());
    browser.awaitText(".picked", "Read-only");
    assertThat(browser.focused()).isEqualTo("Pick node83");
    assertThat(browser.script("return getSelection().toString()")).isEqualTo("node41");
    assertThat(browser.script("return scrollY")).isEqualTo(scrolled).isNotEqualTo(0L);
    browser.photograph("large-nodes");
    browser.enter("Clear");

    browser.tabTo("Filter");
    browser.press("rack:/hall/r1");
    browser.awaitText(".picks", "40 of 1,003 nodes");
    browser.click("Pick node2");
    browser.shiftClick("Pick node6");
    browser.awaitText(".picks", "5 nodes picked");
    browser.click("Pick rack /hall/r1");
    browser.click("Forecast a drain");
    browser.awaitText("main", "and 34 more", "The drain can finish", "/hall/r1", "All 963");
    browser.photograph("large-forecast");
    browser.click("Start drain…");
    browser.click("Start");
    browser.awaitText("main", "Decommissioned 40", "Show all 41");
    browser.photograph("large-drains");
    browser.click("Events");
    browser.awaitText("tbody", "Drain completed", "node40");
    browser.photograph("large-events");
  }

  private static String linkFrom(EbbLauncher ebb) throws Exception {
    return ebb.run("console", "--json").json().get("url").asText();
  }

  private static DrainStatus drain() throws IOException {
    return admin.drains(List.of("dn1")).getDrains(0);
  }

  private static void write(String path, int blocks, int copies) throws IOException {
    client.mkdirs(EbbPath.of(path).parent());
    client.write(
        EbbPath.of(path),
        CreateOptions.DEFAULT.withReplication(copies),
        new ByteArrayInputStream(new byte[blocks * BLOCK_BYTES]));
  }
}
