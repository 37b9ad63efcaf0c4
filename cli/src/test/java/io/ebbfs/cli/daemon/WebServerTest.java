package io.ebbfs.cli.daemon;

import static io.ebbfs.common.config.Settings.DATANODE_HTTP_ADDRESS;
import static io.ebbfs.common.config.Settings.NAMENODE_ADDRESS;
import static io.ebbfs.common.config.Settings.NAMENODE_HTTP_ADDRESS;
import static io.ebbfs.common.config.Settings.NAME_DIR;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.codahale.metrics.MetricRegistry;
import com.google.common.net.HostAndPort;
import io.ebbfs.cli.http.HttpPort;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.Daemon;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.Principal;
import io.ebbfs.common.security.Provisioning;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.common.security.SigningKeys;
import io.ebbfs.common.security.Tls;
import io.ebbfs.namenode.NameNode;
import io.ebbfs.proto.Access.Role;
import io.ebbfs.proto.RevokeRequest;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.net.SocketFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The HTTP pages of a namenode, and of a daemon that must ask it. Both use TLS. */
@Timeout(60)
class WebServerTest {
  @TempDir Path dir;
  private Config config;
  private NameNode namenode;
  private SigningKeys keys;
  private SocketFactory sockets;

  private record Keyless(HostAndPort address, MetricRegistry metrics, CompletableFuture<Void> ended)
      implements Daemon {
    @Override
    public void close() {}
  }

  @BeforeEach
  void start() throws IOException {
    config =
        Config.of(
            dir,
            Map.of(
                NAME_DIR.key(),
                "nn",
                NAMENODE_ADDRESS.key(),
                "127.0.0.1:0",
                NAMENODE_HTTP_ADDRESS.key(),
                "127.0.0.1:0",
                DATANODE_HTTP_ADDRESS.key(),
                "127.0.0.1:0",
                Settings.TLS.key(),
                "always"));
    Provisioning.ensure(config);
    NameNode.format(config);
    namenode = NameNode.start(config);
    config = config.with(Map.of(NAMENODE_ADDRESS.key(), namenode.address().toString()));
    keys = Secrets.of(config).readKeys();
    SslContext tls = Tls.build(Tls.forClient(config).sslProvider(SslProvider.JDK));
    sockets = ((JdkSslContext) tls).context().getSocketFactory();
  }

  @AfterEach
  void stop() {
    namenode.close();
  }

  @Test
  void onlyHealthIsOpen() throws IOException {
    String stranger = SigningKeys.generate().sign(bearer(Role.ADMIN, 3600));
    for (Daemon daemon : List.of(namenode, keyless())) {
      try (WebServer server = serve(daemon)) {
        assertThat(ask(server, "GET /health", "")).startsWith("HTTP/1.1 200").endsWith("\r\nok\n");
        assertThat(ask(server, "HEAD /health", "")).startsWith("HTTP/1.1 200").endsWith("\r\n");
        for (String request :
            List.of(
                "GET /metrics",
                "GET /jmx",
                "GET /admin/v1/nodes",
                "POST /health",
                "GET /health/x")) {
          assertThat(ask(server, request, ""))
              .startsWith("HTTP/1.1 401")
              .contains("www-authenticate: Bearer");
        }
        for (String bad : List.of("junk", stranger, keys.sign(bearer(Role.ADMIN, -2)))) {
          assertThat(metrics(server, bad)).startsWith("HTTP/1.1 401").doesNotContain(bad);
        }
        for (Role role : List.of(Role.USER, Role.DATANODE, Role.NAMENODE, Role.ZKFC)) {
          assertThat(metrics(server, token(role))).startsWith("HTTP/1.1 403");
        }
        for (Role role : List.of(Role.VIEWER, Role.ADMIN)) {
          assertThat(metrics(server, token(role))).contains(" 200 OK", "audit_refusals_total");
        }
        assertThat(ask(server, "GET /x", token(Role.VIEWER))).startsWith("HTTP/1.1 404");
        assertThat(metrics(server, "x".repeat(60 << 10))).startsWith("HTTP/1.1 400");
      }
    }
  }

  @Test
  void anOutageKeepsOnlyTheTokensThatWereLastAccepted() throws IOException {
    String kept = token(Role.VIEWER);
    String revoked = token(Role.VIEWER);
    try (WebServer server = serve(keyless());
        EbbAdmin admin = EbbAdmin.connect(config)) {
      assertThat(metrics(server, kept)).startsWith("HTTP/1.1 200");
      assertThat(metrics(server, revoked)).startsWith("HTTP/1.1 200");
      admin.revokeTokens(RevokeRequest.newBuilder().setToken(revoked).build());
      assertThat(metrics(server, revoked)).startsWith("HTTP/1.1 401").contains("revoked");

      namenode.close();

      assertThat(metrics(server, kept)).startsWith("HTTP/1.1 200");
      for (String other : List.of(revoked, token(Role.ADMIN), kept + "A")) {
        assertThat(metrics(server, other)).startsWith("HTTP/1.1 503");
      }
    }
  }

  @Test
  void silentClientsMakeRoomForOthers() throws IOException {
    List<Socket> silent = new ArrayList<>();
    try (WebServer server = serve(namenode)) {
      for (int i = 0; i < HttpPort.MOST_CONNECTIONS; i++) {
        silent.add(
            new Socket(InetAddress.getLoopbackAddress(), URI.create(server.url()).getPort()));
      }

      assertThat(metrics(server, token(Role.VIEWER))).startsWith("HTTP/1.1 200");
      silent.get(0).setSoTimeout(5000);
      assertThat(silent.get(0).getInputStream().readAllBytes()).hasSizeLessThan(16);
    } finally {
      for (Socket socket : silent) {
        socket.close();
      }
    }
  }

  @Test
  void aClientThatNeverReadsItsAnswersIsCutOff() throws IOException {
    byte[] requests = "GET /health HTTP/1.1\r\nHost: x\r\n\r\n".repeat(1000).getBytes(UTF_8);
    try (WebServer server = serve(namenode);
        Socket socket = sockets.createSocket("127.0.0.1", URI.create(server.url()).getPort())) {
      assertThatIOException()
          .isThrownBy(
              () -> {
                for (int i = 0; i < 1000; i++) {
                  socket.getOutputStream().write(requests);
                }
              });
      assertThat(ask(server, "GET /health", "")).startsWith("HTTP/1.1 200");
    }
  }

  @Test
  void whatIsMalformedIsNoInternalError() throws IOException {
    try (WebServer server = serve(namenode)) {
      assertThat(ask(server, "HEAD /console/", "")).startsWith("HTTP/1.1 200");
      for (String request :
          List.of("GET /%zz", "GET /jmx?qry=%zz", "GET /admin/v1/files?path=/é")) {
        assertThat(ask(server, request, token(Role.ADMIN)))
            .startsWith("HTTP/1.1 400")
            .contains("% escapes");
      }
      String badChunk =
          """
          POST /admin/v1/session HTTP/1.1\r
          Host: x\r
          Transfer-Encoding: chunked\r
          \r
          zz\r
          """;
      assertThat(send(server, badChunk)).isEmpty();
    }
  }

  @Test
  void aStartingNamenodeIsUnavailable() throws IOException {
    try (WebServer server = new WebServer(config, NAMENODE_HTTP_ADDRESS, Duration.ZERO)) {
      for (String request :
          List.of(
              "GET /health", "GET /metrics", "PUT /admin/v1/balancer", "POST /admin/v1/session")) {
        assertThat(ask(server, request, token(Role.ADMIN))).startsWith("HTTP/1.1 503");
      }
    }
  }

  @Test
  void aPortThatIsTakenIsNamed() throws IOException {
    Config taken = config.with(Map.of(DATANODE_HTTP_ADDRESS.key(), namenode.address().toString()));
    assertThatIOException()
        .isThrownBy(() -> WebServer.bind(taken, DATANODE_HTTP_ADDRESS))
        .withMessageContainingAll("in use", DATANODE_HTTP_ADDRESS.key());
  }

  private Daemon keyless() {
    return new Keyless(namenode.address(), new MetricRegistry(), new CompletableFuture<>());
  }

  private WebServer serve(Daemon daemon) throws EbbException {
    WebServer server =
        new WebServer(
            config,
            daemon instanceof NameNode ? NAMENODE_HTTP_ADDRESS : DATANODE_HTTP_ADDRESS,
            Duration.ZERO);
    server.serve(daemon);
    return server;
  }

  private static Principal bearer(Role role, int seconds) throws EbbException {
    return Principal.of("someone", List.of(), role, Duration.ofSeconds(seconds));
  }

  private String token(Role role) throws EbbException {
    return keys.sign(bearer(role, 3600));
  }

  private String metrics(WebServer server, String token) throws IOException {
    return ask(server, "GET /metrics", token);
  }

  private String ask(WebServer server, String request, String token) throws IOException {
    String header = token.isEmpty() ? "" : "Authorization: Bearer " + token + "\r\n";
    return send(
        server, request + " HTTP/1.1\r\nHost: x\r\nConnection: close\r\n" + header + "\r\n");
  }

  private String send(WebServer server, String text) throws IOException {
    try (Socket socket = sockets.createSocket("127.0.0.1", URI.create(server.url()).getPort())) {
      socket.getOutputStream().write(text.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }
}
