package io.ebbfs.testcluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.security.Principal;
import io.ebbfs.common.security.PrivateFiles;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.common.security.SigningKeys;
import io.ebbfs.datanode.DataNode;
import io.ebbfs.namenode.NameNode;
import io.ebbfs.proto.Access.Role;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.RevokeRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** The addresses and the token with which a datanode comes to the namenode. */
@Timeout(120)
class DatanodeAdmissionTest {
  private static final byte[] BYTES = "the same node".getBytes(UTF_8);

  private MiniCluster cluster;
  private Secrets secrets;

  @BeforeEach
  void start(@TempDir Path dir) throws IOException {
    cluster = MiniCluster.start(dir, 2, 1, Map.of("dfs.replication", "2"));
    secrets = Secrets.of(cluster.config());
  }

  @AfterEach
  void stop() throws IOException {
    cluster.close();
  }

  @Test
  void aNodeAtANewAddressIsTheSameForReadersPipelinesAndCopies() throws IOException {
    boolean hasIpv6 = NetworkInterface.getByInetAddress(InetAddresses.forString("::1")) != null;
    EbbPath before = write("/before");
    InputStream openedBefore = cluster.client().open(before);
    NodeId id = cluster.datanode("dn1").id();
    move("dn1", "127.0.0.2");
    move("dn2", hasIpv6 ? "::1" : "127.0.0.3");
    assertThat(cluster.datanode("dn1").id()).isEqualTo(id);
    assertThat(cluster.admin().report().getDatanodesList()).hasSize(2);
    assertThat(openedBefore.readAllBytes()).isEqualTo(BYTES);
    EbbPath after = write("/after");

    cluster.addDatanode("/r1", Map.of());
    cluster.addDatanode("/r1", Map.of());
    cluster.exclude("127.0.0.2", cluster.datanode("dn2").address().toString());
    awaitDrained("dn1", "dn2");
    // This one can reach the new addresses only as a copy.
    EbbPath copied = write("/copied");
    cluster.exclude("dn3", "dn4");
    awaitDrained("dn3", "dn4");
    for (String other : List.of("dn1", "dn3", "dn4")) {
      cluster.stopDatanode(other);
    }
    for (EbbPath file : List.of(before, after, copied)) {
      assertHolds(file);
    }
  }

  @Test
  void anEntryByIpAddressMatchesANodeThatIsKnownByName() throws IOException {
    move("dn1", "localhost");
    assertThat(cluster.reportOf("dn1").getAddress().getHost()).isEqualTo("localhost");
    assertHolds(write("/file"));
    cluster.addDatanode("/r1", Map.of());
    cluster.exclude("127.0.0.1:" + cluster.datanode("dn1").address().getPort());
    assertThat(cluster.reportOf("dn1").getAdminState()).isNotEqualTo(AdminState.NORMAL);
    assertThat(cluster.reportOf("dn2").getAdminState()).isEqualTo(AdminState.NORMAL);
  }

  @Test
  void aNodeThatWasNeverAcceptedEndsWithTheReason() throws IOException {
    cluster.stopDatanode("dn1");
    SigningKeys keys = SigningKeys.read(secrets.keys());
    Map<String, String> reasons =
        Map.of(
            keys.sign(bearer(Role.DATANODE, -1)),
            "expired",
            SigningKeys.generate().sign(bearer(Role.DATANODE, 1)),
            "another cluster's",
            keys.sign(bearer(Role.ADMIN, 1)),
            "has the role admin",
            "",
            "does not hold one token");
    for (var reason : reasons.entrySet()) {
      PrivateFiles.write(secrets.datanodeToken(), reason.getKey());
      try (DataNode node = DataNode.start(cluster.datanodeConfig("dn1"))) {
        assertThatThrownBy(node.ended()::join)
            .hasMessageContaining("datanode.token does not admit this datanode")
            .hasMessageContaining(reason.getValue())
            .hasMessageContaining("ebb cert issue");
      }
    }
  }

  @Test
  void aNodeThatHasServedGoesOnAndPicksUpANewToken() throws IOException {
    InputStream opened = cluster.client().open(write("/file"));
    String good = Files.readString(secrets.datanodeToken());
    ListAppender<ILoggingEvent> log = new ListAppender<>();
    log.list = new CopyOnWriteArrayList<>();
    log.start();
    Logger logger = (Logger) LoggerFactory.getLogger("io.ebbfs.datanode.heartbeat");
    logger.setLevel(Level.WARN);
    logger.addAppender(log);
    PrivateFiles.write(
        secrets.datanodeToken(), SigningKeys.generate().sign(bearer(Role.DATANODE, 1)));
    cluster.stopNamenode();
    try (NameNode namenode =
        NameNode.start(cluster.config(), name -> List.of(), InstantSource.system())) {
      await().atMost(Duration.ofSeconds(60)).until(() -> complaints(log) >= 2);
      assertThat(opened.readAllBytes()).isEqualTo(BYTES);
      PrivateFiles.write(secrets.datanodeToken(), good);
      cluster.awaitReport(
          "both back",
          report -> report.getDatanodesList().stream().allMatch(DatanodeReport::getReported));
      assertThat(complaints(log)).isEqualTo(2);
    } finally {
      logger.detachAppender(log);
      logger.setLevel(null);
    }
  }

  @Test
  void aRevokedTokenKeepsANewNodeOutAndAServingOneWaiting() throws IOException {
    InputStream opened = cluster.client().open(write("/file"));
    cluster.stopDatanode("dn2");
    String revoked = Files.readString(secrets.datanodeToken()).strip();
    cluster.admin().revokeTokens(RevokeRequest.newBuilder().setToken(revoked).build());
    cluster.awaitReport(
        "cut off",
        report -> report.getDatanodesList().stream().noneMatch(DatanodeReport::getReported));
    assertThat(opened.readAllBytes()).isEqualTo(BYTES);
    try (DataNode node = DataNode.start(cluster.datanodeConfig("dn2"))) {
      assertThatThrownBy(node.ended()::join)
          .hasMessageContaining("revoked")
          .hasMessageNotContaining(revoked);
    }
    PrivateFiles.write(
        secrets.datanodeToken(), SigningKeys.read(secrets.keys()).sign(bearer(Role.DATANODE, 1)));
    cluster.awaitReport(
        "back", report -> report.getDatanodesList().stream().anyMatch(DatanodeReport::getReported));
  }

  private static long complaints(ListAppender<ILoggingEvent> log) {
    return log.list.stream()
        .filter(line -> line.getFormattedMessage().contains("does not admit"))
        .count();
  }

  private static Principal bearer(Role role, int daysLeft) {
    Instant end = Instant.now().plus(Duration.ofDays(daysLeft));
    return new Principal("dn", List.of(), role, "id", end.minus(Duration.ofDays(2)), end);
  }

  private void move(String node, String host) throws IOException {
    String address = HostAndPort.fromParts(host, 0).toString();
    cluster.stopDatanode(node);
    cluster.configureDatanode(
        node, Map.of("dfs.datanode.address", address, "ebb.datanode.transfer.address", address));
    cluster.startDatanode(node);
  }

  private void awaitDrained(String... nodes) {
    cluster.awaitReport(
        "drained",
        report ->
            report.getDatanodesList().stream()
                .filter(node -> List.of(nodes).contains(node.getAddress().getName()))
                .allMatch(node -> node.getAdminState() == AdminState.DECOMMISSIONED));
  }

  private EbbPath write(String name) throws IOException {
    EbbPath path = EbbPath.of(name);
    cluster.client().write(path, CreateOptions.DEFAULT, new ByteArrayInputStream(BYTES));
    return path;
  }

  private void assertHolds(EbbPath file) throws IOException {
    try (InputStream in = cluster.client().open(file)) {
      assertThat(in.readAllBytes()).isEqualTo(BYTES);
    }
  }
}
