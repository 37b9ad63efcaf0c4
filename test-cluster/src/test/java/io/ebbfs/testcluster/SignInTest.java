package io.ebbfs.testcluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.google.common.net.InetAddresses;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.security.Claims;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.security.Principal;
import io.ebbfs.common.security.Relay;
import io.ebbfs.common.security.SigningKeys;
import io.ebbfs.proto.Access.Role;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/** Tickets, sessions, and whose address the records show. */
@Timeout(60)
class SignInTest {
  private static final Logger LOGS = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
  private static final ListAppender<ILoggingEvent> log = new ListAppender<>();
  private static MiniCluster cluster;
  private static Operator admin;
  private static Rest stranger;

  @BeforeAll
  static void start(@TempDir Path dir) throws IOException {
    log.start();
    LOGS.addAppender(log);
    cluster = MiniCluster.start(dir, 0);
    admin = new Operator(dir, cluster.confDir());
    stranger = Rest.at(cluster.serveHttp(), cluster.config()).showing("");
  }

  @AfterAll
  static void stop() throws IOException {
    LOGS.detachAppender(log);
    cluster.close();
  }

  private static String logged() {
    synchronized (log) {
      return log.list.stream().map(ILoggingEvent::getFormattedMessage).collect(joining("\n"));
    }
  }

  private static String ticketFor(String token) throws IOException {
    String url = Rest.parse(admin.showing(token).run("console --json")).get("url").asText();
    assertThat(url).startsWith(stranger.site() + "/console/#ticket=");
    return url.substring(url.indexOf('=') + 1);
  }

  private static String exchange(String ticket) {
    return "POST /session {'ticket':'" + ticket + "'}";
  }

  private static Rest signIn(String token) throws IOException {
    return stranger.showing(stranger.call(exchange(ticketFor(token))).get("token").asText());
  }

  @Test
  void aTicketWorksOnceAndIsInNoLog() throws IOException {
    String ticket = ticketFor(admin.run("token create --user once --role viewer"));
    assertThat(stranger.showing(ticket).attempt("GET /session").status()).isEqualTo(401);
    assertThat(stranger.page("/" + ticket + "?ticket=" + ticket).statusCode()).isEqualTo(401);
    assertThat(stranger.attempt(exchange(ticket + "0")).status()).isEqualTo(401);

    assertThat(stranger.call(exchange(ticket)).get("user").asText()).isEqualTo("once");

    assertThat(stranger.attempt(exchange(ticket)).error())
        .startsWith("401")
        .contains("has been used");
    assertThat(logged())
        .containsPattern("allowed user=once .*signed in")
        .containsPattern("refused .*has been used")
        .doesNotContain(ticket.substring(ticket.length() - 20), "eyJ");
  }

  @Test
  void aSessionNeitherOutranksNorOutlivesItsParent() throws IOException {
    assertThat(admin.showing(admin.run("token create --user u")).refusal("console"))
        .contains("viewer or admin");
    Rest viewer = signIn(admin.run("token create --user eye --role viewer"));
    assertThat(viewer.call("GET /session").get("role").asText()).isEqualTo("viewer");
    assertThat(viewer.attempt("PUT /drains/limit {'limit':1}").status()).isEqualTo(403);
    assertThat(expiryOf(viewer.token()))
        .isBetween(
            Instant.now().plus(Duration.ofHours(11)), Instant.now().plus(Duration.ofHours(12)));

    String brief = admin.run("token create --user eye --role viewer --ttl 1h");
    assertThat(expiryOf(signIn(signIn(brief).token()).token())).isEqualTo(expiryOf(brief));
  }

  private static Instant expiryOf(String token) throws EbbException {
    return Claims.of(token).principal().expires();
  }

  @ParameterizedTest
  @ValueSource(strings = {"file", "id", "user"})
  void revokingTheParentEndsItsSessionsAndTickets(String by) throws IOException {
    String parent = admin.run("token create --role admin --user by-" + by);
    Rest session = signIn(parent);
    String unused = ticketFor(parent);
    session.call("GET /nodes");

    admin.run(
        "token revoke "
            + switch (by) {
              case "file" -> Files.writeString(admin.dir().resolve("parent"), parent).toString();
              case "id" -> Claims.of(parent).principal().tokenId();
              default -> "--user by-user";
            });

    assertThat(session.attempt("GET /nodes").error()).startsWith("401").contains("revoked");
    assertThat(stranger.attempt(exchange(unused)).error()).startsWith("401").contains("revoked");
  }

  @Test
  void aSessionOutlivesARestartAndNotItsParentsKey() throws IOException {
    String parent = admin.run("token create --user old --role viewer");
    admin.run("keys rotate");
    String session = signIn(parent).token();
    cluster.stopNamenode();
    cluster.startNamenode();
    stranger = Rest.at(cluster.serveHttp(), cluster.config()).showing("");
    stranger.showing(session).call("GET /nodes");

    admin.run("keys retire");

    MiniPair.until(
        "it is refused",
        () -> stranger.showing(session).attempt("GET /nodes").error().contains("retired"));
  }

  @Test
  void theRecordsShowTheHttpClientsOwnAddress() throws IOException {
    String token = admin.run("token create --user far --role admin");
    String body = "{\"limit\": 1000}";
    try (Socket socket =
        new Socket(
            InetAddress.getLoopbackAddress(),
            URI.create(stranger.site()).getPort(),
            InetAddresses.forString("127.0.0.2"),
            0)) {
      String request =
          String.join(
              "\r\n",
              "PUT /admin/v1/drains/limit HTTP/1.0",
              "Authorization: Bearer " + token,
              "X-Forwarded-For: 192.0.2.1",
              "ebb-relayed-for: 192.0.2.1",
              "Content-Length: " + body.length(),
              "",
              body);
      socket.getOutputStream().write(request.getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8)).contains(" 200 OK");
    }
    assertThat(admin.run("events")).contains("far@127.0.0.2\tLIMIT_SET");
    assertThat(logged()).containsPattern("user=far .* from=127.0.0.2 ebb.DrainService/SetLimit");
  }

  @Test
  void onlyANamenodeCanVouchForAnAddress() throws IOException {
    String token = admin.run("token create --user sly --role admin");
    String foreign =
        SigningKeys.generate()
            .sign(Principal.of("namenode", List.of(), Role.NAMENODE, Duration.ofHours(1)));
    int limit = 1;
    for (String voucher : List.of(token, foreign, "")) {
      Credential claiming =
          new Credential() {
            @Override
            public String token() {
              return token;
            }

            @Override
            public Optional<Relay> relay() {
              return Optional.of(new Relay("192.0.2.1", voucher));
            }
          };
      try (EbbAdmin sly = EbbAdmin.connect(cluster.config(), claiming)) {
        sly.setLimit(limit++, List.of());
      }
    }
    assertThat(admin.run("events") + logged())
        .contains("sly@127.0.0.1")
        .doesNotContain("192.0.2.1");
  }
}
