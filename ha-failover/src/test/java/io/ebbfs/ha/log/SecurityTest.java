package io.ebbfs.ha.log;

import static io.ebbfs.ha.log.SharedLogFixture.LONG;
import static io.ebbfs.ha.log.SharedLogFixture.append;
import static io.ebbfs.ha.log.SharedLogFixture.appendUntil;
import static io.ebbfs.ha.log.SharedLogFixture.assertHolds;
import static io.ebbfs.ha.log.SharedLogFixture.await;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import io.ebbfs.common.EditLog.Appender;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.security.CertificateAuthority;
import io.ebbfs.common.security.Provisioning;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.ha.journal.JournalNode;
import io.ebbfs.ha.zookeeper.EmbeddedZooKeeper;
import io.ebbfs.ha.zookeeper.Quorum;
import io.ebbfs.ha.zookeeper.ZnodeFormat;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.KeeperException.NoAuthException;
import org.apache.zookeeper.ZKUtil;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** A log whose every connection uses TLS, and those that it must keep out. */
class SecurityTest {
  private static final Logger ROOT = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
  private static final Queue<String> LOGGED = new ConcurrentLinkedQueue<>();
  private static final AppenderBase<ILoggingEvent> RECORDER =
      new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
          LOGGED.add(
              event.getFormattedMessage()
                  + event.getKeyValuePairs()
                  + ThrowableProxyUtil.asString(event.getThrowableProxy()));
        }
      };

  @TempDir static Path dir;
  private static Rig rig;
  private static Secrets strangers;

  /** They say nothing while the tests run, and must have been dropped by the end. */
  private static final List<Socket> SILENT = new ArrayList<>();

  @BeforeAll
  static void start() throws IOException {
    ((Logger) LoggerFactory.getLogger("audit")).setLevel(Level.INFO);
    RECORDER.start();
    ROOT.addAppender(RECORDER);
    rig = new Rig(dir, "localhost:0", Map.of("ebb.tls", "always"));
    for (HostAndPort server : List.of(rig.zooKeeper.address(), rig.nodes[0].address())) {
      SILENT.add(new Socket(server.getHost(), server.getPort()));
    }
    Config other = Config.of(dir.resolve("other"), Map.of());
    Provisioning.ensure(other);
    strangers = Secrets.of(other);
  }

  @AfterAll
  static void stop() throws IOException {
    try {
      for (Socket socket : SILENT) {
        socket.setSoTimeout((int) LONG.toMillis());
        assertThatCode(socket.getInputStream()::readAllBytes).doesNotThrowAnyException();
        socket.close();
      }
    } finally {
      rig.close();
    }
    ROOT.detachAppender(RECORDER);
    String secret = Files.readString(Secrets.of(rig.config).haSecret()).strip();
    String dump = HexFormat.of().formatHex(secret.getBytes(US_ASCII));
    assertThat(LOGGED).isNotEmpty().noneMatch(line -> line.contains(secret) || line.contains(dump));
  }

  @Test
  void theLogWorksAndLeavesNoZnodeToAStranger() throws Exception {
    try (BookKeeperEditLog first = BookKeeperEditLog.open(rig.config);
        BookKeeperEditLog second = BookKeeperEditLog.open(rig.config)) {
      first.create(new EditLog.Identity("cluster", "log"));
      Appender old = first.takeOver();
      appendUntil(old, () -> first.status().filter(now -> now.ledgers() > 2).isPresent());
      assertHolds(second, old.nextPosition());
      Appender next = second.takeOver();
      append(next, 3);
      assertThatThrownBy(() -> append(old, 1)).isInstanceOf(EbbException.class);
      assertHolds(first, next.nextPosition());
    }

    Quorum wrong = Quorum.of(with("ebb.secrets.dir", strangers.dir()));
    try (CuratorFramework owner = Quorum.of(rig.config).connect();
        CuratorFramework stranger = wrong.newClient()) {
      wrong.awaitConnection(stranger);
      List<String> tree = ZKUtil.listSubTreeBFS(owner.getZookeeperClient().getZooKeeper(), "/");
      assertThat(tree).contains("/zookeeper/config", "/ebb/log").anyMatch(z -> z.contains("/L0"));
      for (String znode : tree) {
        assertThat(owner.getACL().forPath(znode))
            .as(znode)
            .singleElement()
            .matches(entry -> entry.getId().getId().startsWith("ebb:"));
        assertThatThrownBy(() -> stranger.getData().forPath(znode), znode)
            .isInstanceOf(NoAuthException.class);
        assertThatThrownBy(() -> stranger.setData().forPath(znode), znode)
            .isInstanceOf(NoAuthException.class);
      }
    }
  }

  @Test
  void aWrongOrMissingSecretIsExplained() throws Exception {
    Config wrong = with("ebb.secrets.dir", strangers.dir());
    assertThatThrownBy(() -> Quorum.of(wrong).connect())
        .hasMessageContaining("refuses the secret in " + strangers.haSecret());
    assertThatThrownBy(() -> BookKeeperEditLog.open(with("ebb.secrets.dir", "none")))
        .hasMessageContaining("There is no " + dir.resolve("none/ha.secret"));
  }

  @Test
  void journalNodesRefuseASecretThatOnlyZooKeeperKnows() throws Exception {
    Path file = Files.createDirectory(dir.resolve("half")).resolve("ha.secret");
    Path own = Secrets.of(rig.config).haSecret();
    Files.writeString(file, Files.readString(own) + Files.readString(strangers.haSecret()));
    Config both = with("ebb.secrets.dir", "half");
    ZnodeFormat.secure(both);
    try {
      assertJournalFault(with("ebb.secrets.dir", strangers.dir()), "refuses the secret in");
      await()
          .untilAsserted(
              () ->
                  assertThat(LOGGED)
                      .anyMatch(
                          line -> line.matches("refused from=.* does not have the HA secret.*")));
    } finally {
      ZnodeFormat.secure(rig.config);
    }
  }

  @Test
  void anotherClustersAuthorityIsExplained() throws Exception {
    Config foreign = with("ebb.tls.ca", strangers.authorities());
    assertThatThrownBy(() -> Quorum.of(foreign).connect())
        .hasMessageContaining("Cannot trust ZooKeeper at localhost:");
    assertJournalFault(
        foreign, Quorum.of(rig.config), "Cannot trust the journal node at localhost");
  }

  @Test
  void aCertificateForAnotherHostIsExplained() throws Exception {
    Secrets misnamed = Secrets.of(with("ebb.secrets.dir", "misnamed"));
    misnamed.makeDirectory();
    // The address that "localhost" resolves to must not do for the name.
    CertificateAuthority.open(Secrets.of(rig.config))
        .issue(List.of("127.0.0.1"), Duration.ofDays(1), misnamed);
    Map<String, String> certificate =
        Map.of("ebb.tls.certificate", "misnamed/host.pem", "ebb.tls.key", "misnamed/host.key");
    Config elsewhere =
        rig.configOf(3, "localhost:0")
            .with(certificate)
            .with(Map.of("ebb.zookeeper.dir", "zk2", "ebb.zookeeper.address", "localhost:0"));

    try (JournalNode node = JournalNode.start(elsewhere);
        Ledgers ledgers = Ledgers.connect(rig.config, Quorum.of(rig.config))) {
      JournalNodes.RollCall call = ledgers.nodes.call(4, LONG);
      assertThat(call.answering()).hasSize(3);
      assertThat(call.faults())
          .singleElement()
          .asString()
          .contains("Cannot trust the journal node at " + node.address(), "localhost");
    }
    try (EmbeddedZooKeeper server = EmbeddedZooKeeper.start(elsewhere)) {
      assertThatThrownBy(() -> Quorum.of(with("ha.zookeeper.quorum", server.address())).connect())
          .hasMessageContaining("Cannot trust ZooKeeper at " + server.address());
    }
  }

  @Test
  void aClientWithoutTlsIsToldSo() throws Exception {
    Config plain = rig.config.with(Map.of("ebb.tls", "off", "ebb.tls.zookeeper", "always"));
    assertJournalFault(plain, "uses TLS, unlike this process");

    String secret = Files.readString(Secrets.of(rig.config).haSecret());
    assertThat(exchange(rig.nodes[0].address(), "ebb-journal 1 any " + secret))
        .startsWith("ebb-journal 1 tls\n")
        .doesNotContain("wrong-node");
    assertThat(exchange(rig.zooKeeper.address(), "srvr\n")).doesNotContain("version");
    await().until(() -> LOGGED.stream().anyMatch(line -> line.contains("TLS handshake failed")));
  }

  /** Returns all that the server says before it hangs up. */
  static String exchange(HostAndPort server, String text) throws IOException {
    try (Socket socket = new Socket(server.getHost(), server.getPort())) {
      socket.setSoTimeout((int) LONG.toMillis());
      socket.getOutputStream().write(text.getBytes(US_ASCII));
      return new String(socket.getInputStream().readAllBytes(), US_ASCII);
    }
  }

  private static Config with(String key, Object value) throws EbbException {
    return rig.config.with(Map.of(key, value.toString()));
  }

  private static void assertJournalFault(Config config, String words) throws EbbException {
    assertJournalFault(config, Quorum.of(config), words);
  }

  private static void assertJournalFault(Config config, Quorum quorum, String words)
      throws EbbException {
    try (Ledgers ledgers = Ledgers.connect(config, quorum)) {
      assertThatThrownBy(() -> ledgers.nodes.call(3, LONG).requireQuorum())
          .hasMessageContainingAll("No journal node answers", words);
    }
  }
}
