package io.ebbfs.testcluster;

import static io.ebbfs.testcluster.MiniSite.bytes;
import static io.ebbfs.testcluster.MiniSite.path;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.proto.FileServiceGrpc;
import io.ebbfs.proto.LocateRequest;
import io.grpc.ManagedChannel;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Two sites ship to each other, over TLS with an authority each. */
class ActiveActiveTest extends SitesTest {
  private MiniSite a;
  private MiniSite b;

  @BeforeEach
  void start() throws IOException {
    a = site("a", Map.of(Settings.TLS.key(), "always"));
    b = site("b", Map.of(Settings.TLS.key(), "always"));
    assertThat(a.mirrorTo(b, "") + b.mirrorTo(a, "")).isEmpty();
  }

  private void both(String command) {
    a.run(command);
    b.run(command);
  }

  @Test
  void aFileAndADirectoryOfOneNameAreBothKept() throws Exception {
    both("mirror pause /b");
    String id = a.put("/b/x", "a file");
    EbbOutputStream open = a.client().create(path("/b/y"));
    open.write("being ".getBytes(UTF_8));
    open.hsync();
    b.put("/b/x/inner", "in a directory");
    b.put("/b/y/inner", "in another");
    both("mirror resume /b");
    b.awaitShipped();
    open.write("written".getBytes(UTF_8));
    open.close();

    assertAlike(a, b);
    assertThat(a.run("dfs -cat /b/x/inner")).isEqualTo("in a directory");
    assertThat(b.run("version get /b/x " + id + " -")).isEqualTo("a file");
    b.run("dfs -rm -r /b/x /b/y");
    assertAlike(a, b);
    assertThat(a.run("dfs -cat /b/x /b/y")).isEqualTo("a filebeing written");
  }

  @Test
  void aWriteAfterAnArrivalIsNewerWhateverTheClocksSayAndNothingComesBack() throws Exception {
    a.cluster.skewClock(Duration.ofDays(3));
    a.put("/b/f", "from the future");
    a.awaitShipped();
    b.put("/b/f", "later");

    assertAlike(a, b);
    assertThat(a.run("dfs -cat /b/f")).isEqualTo("later");
    assertThat(List.of(a.status("b").getShipped(), b.status("a").getShipped()))
        .containsExactly(1L, 1L);
  }

  @Test
  void changesToAReplicaTravelBackOnlyWhenAskedAndUnequalRulesAreNamed() throws Exception {
    String id = a.put("/b/f", "text");
    a.awaitShipped();
    b.run("version tag /b/f " + id + " at=b");
    b.awaitShipped();
    assertThat(a.newest("/b/f").getVersion().getMetadata().getTagsMap()).isEmpty();

    assertThat(b.mirrorTo(a, "--replica-metadata --purges"))
        .contains("do not match", "--purges is on here and off there", "--replica-metadata is on");
    both("mirror pause /b");
    b.run("version tag /b/f " + id + " again=b");
    a.run("version hold /b/f " + id + " on");
    both("mirror resume /b");
    assertAlike(a, b);
    assertThat(a.newest("/b/f").getVersion().getMetadata().getTagsMap()).hasSize(2);
    assertThat(b.newest("/b/f").getVersion().getMetadata().getLegalHold()).isTrue();

    a.run("bucket lifecycle /b --expire-noncurrent 30d");
    assertThat(a.mirrorTo(b, "--prefix logs/ --no-delete-markers"))
        .contains("--prefix is /logs/ here", "--no-delete-markers is on", "the lifecycle is");
    assertThat(a.mirrorTo(site("c"), "") + a.mirrorTo(b, "")).contains("b does not mirror to c");
  }

  @Test
  void whatHasNotArrivedIsReadFromThePeerUnderItsPermissions() throws Exception {
    a.put("/b/deleted", "first");
    a.awaitShipped();
    both("mirror pause /b");
    b.run("dfs -rm /b/deleted");
    byte[] blocks = bytes(130 * 4096);
    a.client()
        .write(
            path("/b/d/blocks"),
            CreateOptions.DEFAULT.withBlockSize(4096),
            new ByteArrayInputStream(blocks));
    String old = a.put("/b/d/f", "old");
    a.put("/b/d/f", "new");

    assertThat(b.has("/b/d")).isFalse();
    assertThat(b.run("dfs -cat /b/d/f")).isEqualTo("new");
    assertThat(b.run("version get /b/d/f " + old + " -")).isEqualTo("old");
    b.run("dfs -get /b/d/blocks copy");
    assertThat(b.operator.dir().resolve("copy")).hasBinaryContent(blocks);
    assertThat(b.operator.refusal("dfs -cat /b/deleted")).contains("No such file");

    Operator ann = b.operator.showing(b.run("token create --user ann"));
    assertThat(ann.run("dfs -cat /b/d/f")).isEqualTo("new");
    a.run("dfs -chmod 700 /b/d");
    assertThat(ann.refusal("dfs -cat /b/d/f")).contains("No such file");
    a.cluster.stopNamenode();
    assertThat(b.operator.refusal("dfs -cat /b/d/f")).contains("No such file");
  }

  @Test
  void aMkdirAtOneSiteOpensNoDirectoryAtTheOther() throws Exception {
    both("mirror pause /b");
    a.client().mkdir(path("/b/first"), 0700);
    b.run("dfs -mkdir /b/first /b/second");
    a.client().mkdir(path("/b/second"), 0750);
    both("mirror resume /b");
    assertAlike(a, b);
    assertThat(b.client().status(path("/b/first")).getMode()).isEqualTo(0700);
    assertThat(b.client().status(path("/b/second")).getMode()).isEqualTo(0750);
  }

  @Test
  void noReaderGoesRoundThisSitesModeByAskingForThePeer() throws Exception {
    a.put("/b/f", "text");
    a.awaitShipped();
    b.run("dfs -chmod 600 /b/f");
    Network network = new Network("test", b.cluster.config());
    parts.register(network::close);
    String token = b.run("token create --user ann");
    ManagedChannel channel = network.channel(b.cluster.namenode().address(), () -> token);
    parts.register(channel::shutdownNow);
    LocateRequest request = LocateRequest.newBuilder().setPath("/b/f").setPeer("a").build();

    assertThatThrownBy(() -> FileServiceGrpc.newBlockingStub(channel).locate(request))
        .hasMessageContaining("NOT_FOUND");
    b.run("dfs -chmod 644 /b/f");
    assertThat(FileServiceGrpc.newBlockingStub(channel).locate(request).getBlocksList()).hasSize(1);
  }

  @Test
  void changesToReplicasFromBeforeTheRuleTravelWithExisting() throws Exception {
    b.run("mirror remove /b");
    String id = a.put("/b/f", "text");
    a.awaitShipped();
    b.run("version hold /b/f " + id + " on");
    b.mirrorTo(a, "--existing --replica-metadata");
    assertAlike(a, b);
  }
}
