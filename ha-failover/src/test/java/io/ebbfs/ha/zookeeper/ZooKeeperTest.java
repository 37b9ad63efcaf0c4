package io.ebbfs.ha.zookeeper;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.security.HostCertificate;
import io.ebbfs.common.security.Pem;
import io.ebbfs.common.security.Provisioning;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.common.security.Tls;
import io.ebbfs.ha.log.BookKeeperEditLog;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.ZooDefs.Ids;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ZooKeeperTest {
  @TempDir Path dir;
  private EmbeddedZooKeeper server;
  private Config config;

  @BeforeEach
  void start() throws IOException {
    config =
        Config.of(dir, Map.of("ebb.zookeeper.dir", "zk", "ebb.zookeeper.address", "127.0.0.1:0"));
    Provisioning.ensure(config);
    server = EmbeddedZooKeeper.start(config);
    config = config.with(Map.of("ha.zookeeper.quorum", server.address().toString()));
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void anUnsetQuorumAndAnUnformattedZnodeAreExplained() {
    assertThatThrownBy(() -> Quorum.of(Config.of(dir, Map.of())))
        .hasMessageContaining("set ha.zookeeper.quorum");
    assertThatThrownBy(() -> Quorum.of(config).connect())
        .hasMessageContaining("run 'ebb zkfc -formatZK'");
  }

  @Test
  void aSecondFormatMustBeForcedAndKeepsTheLog() throws Exception {
    ZnodeFormat.format(config, false);
    Znodes znodes = Znodes.of(config);
    try (CuratorFramework client = Quorum.of(config).connect()) {
      client.create().forPath(znodes.ledgerList());
      client.create().forPath(znodes.lastFailover());
      client.create().forPath(znodes.election() + "/candidate");

      assertThatThrownBy(() -> ZnodeFormat.format(config, false))
          .isInstanceOfSatisfying(
              EbbException.class, e -> assertThat(e.code()).isEqualTo(ALREADY_EXISTS));
      assertThatThrownBy(() -> ZnodeFormat.format(config, true)).hasMessageContaining("stop both");
      client.delete().forPath(znodes.election() + "/candidate");
      ZnodeFormat.format(config, true);

      assertThat(client.getChildren().forPath(znodes.parent()))
          .containsExactlyInAnyOrder("election", "log", "synced", "bookkeeper");
    }
  }

  @Test
  void anOpenParentIsClosedByAFormatAndRefusedAfterOne() throws Exception {
    Quorum quorum = Quorum.of(config);
    try (CuratorFramework client = quorum.newClient()) {
      quorum.awaitConnection(client);
      client.create().withACL(Ids.OPEN_ACL_UNSAFE).forPath("/ebb");
      client.create().withACL(Ids.OPEN_ACL_UNSAFE).forPath("/ebb/election");
      client.create().withACL(Ids.OPEN_ACL_UNSAFE).forPath("/ebb/theirs");
      assertThatThrownBy(() -> ZnodeFormat.format(config, false)).hasMessageContaining("not Ebb's");
      assertThat(client.getACL().forPath("/ebb/theirs")).isEqualTo(Ids.OPEN_ACL_UNSAFE);
      client.delete().forPath("/ebb/theirs");
      ZnodeFormat.format(config, false);
      assertThat(client.getACL().forPath("/ebb/election"))
          .isEqualTo(quorum.owner().getDefaultAcl());

      client.setACL().withACL(Ids.OPEN_ACL_UNSAFE).forPath("/ebb");
      assertThatThrownBy(quorum::connect).hasMessageContaining("run 'ebb zkfc -secureZK'");
      try (EditLog log = BookKeeperEditLog.open(config)) {
        assertThatThrownBy(log::identity).hasMessageContaining("-secureZK");
        assertThatThrownBy(log::identity).as("asked again").hasMessageContaining("-secureZK");
      }
      ZnodeFormat.secure(config);
      quorum.connect().close();
    }
  }

  @Test
  void bookKeepersNextSessionHasTheSecretToo() throws Exception {
    ZnodeFormat.format(config, false);
    BookKeeperSession session = BookKeeperSession.open(Quorum.of(config));
    try {
      long first = session.getSessionId();
      session.getTestable().injectSessionExpiration();
      await()
          .ignoreExceptions()
          .until(
              () ->
                  session.getSessionId() != first && !session.getChildren("/ebb", false).isEmpty());
    } finally {
      session.end();
    }
  }

  @Test
  void theHostsCertificateIsOfferedToAnEnsembleThatAsks() throws Exception {
    SslContextBuilder asking =
        Tls.forServer(config)
            .sslProvider(SslProvider.JDK)
            .trustManager(Pem.certificates(Secrets.of(config).authorities()));
    SSLContext context = ((JdkSslContext) Tls.build(asking)).context();
    try (ServerSocket ensemble =
        context
            .getServerSocketFactory()
            .createServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + ensemble.getLocalPort();
      Config secure = config.with(Map.of("ebb.tls", "always", "ha.zookeeper.quorum", address));
      CuratorFramework client = Quorum.of(secure).newClient();
      try (client;
          SSLSocket accepted = (SSLSocket) ensemble.accept()) {
        accepted.setNeedClientAuth(true);
        assertThat(accepted.getSession().getPeerCertificates()[0])
            .isEqualTo(HostCertificate.load(config).chain().get(0));
      }
    }
  }

  @Test
  void noFourLetterCommandIsAnswered() throws IOException {
    try (Socket socket = new Socket(server.address().getHost(), server.address().getPort())) {
      socket.getOutputStream().write("srvr".getBytes(US_ASCII));
      assertThat(socket.getInputStream().readAllBytes()).isEmpty();
    }
  }

  @Test
  void aDamagedSecretIsRefusedWithoutBeingShown() throws IOException {
    for (String text : List.of("", "hunter2", "hunter2 ".repeat(8), "hunter2".repeat(1_000))) {
      Files.writeString(Secrets.of(config).haSecret(), text);
      assertThatThrownBy(() -> Quorum.of(config))
          .hasMessageContaining("ha.secret must have")
          .hasMessageNotContaining("hunter2");
    }
  }

  @Test
  void aSessionLastsAsLongAsWasAskedFor() throws Exception {
    for (int millis : new int[] {1_000, 60_000}) {
      Quorum quorum =
          Quorum.of(config.with(Map.of("ha.zookeeper.session-timeout.ms", "" + millis)));
      try (CuratorFramework client = quorum.newClient()) {
        quorum.awaitConnection(client);
        assertThat(client.getZookeeperClient().getZooKeeper().getSessionTimeout())
            .isEqualTo(millis);
      }
    }
  }

  @Test
  void aDirectoryOrPortInUseIsRefused() {
    assertThatThrownBy(() -> EmbeddedZooKeeper.start(config)).hasMessageContaining("is in use");
    Map<String, String> samePort =
        Map.of("ebb.zookeeper.dir", "other", "ebb.zookeeper.address", server.address().toString());
    assertThatThrownBy(() -> EmbeddedZooKeeper.start(config.with(samePort)))
        .hasMessageContaining("Cannot listen on " + server.address());
  }
}
