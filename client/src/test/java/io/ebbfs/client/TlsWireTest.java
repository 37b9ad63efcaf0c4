package io.ebbfs.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.security.CertificateAuthority;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.common.security.Tls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against a server whose certificate is for 127.0.0.1, and which echoes one byte. */
class TlsWireTest {
  private ServerSocket server;
  private TransferPorts ports;
  private FutureTask<Integer> heard;

  @BeforeEach
  void listen(@TempDir Path dir) throws Exception {
    Config config = Config.of(dir, Map.of("ebb.tls", "always"));
    Secrets secrets = Secrets.of(config);
    secrets.createIfMissing();
    CertificateAuthority.create(secrets).issue(List.of("127.0.0.1"), Duration.ofDays(1), secrets);
    SSLContext tls = SSLContext.getInstance(Tls.VERSION);
    tls.init(Tls.hostKeys(config).getKeyManagers(), null, null);
    server =
        tls.getServerSocketFactory().createServerSocket(0, 1, InetAddress.getLoopbackAddress());
    ports = new TransferPorts(config);
    heard = new FutureTask<>(this::echo);
    new Thread(heard).start();
  }

  private int echo() {
    try (Socket client = server.accept()) {
      int first = client.getInputStream().read();
      client.getOutputStream().write(first);
      return first;
    } catch (IOException e) {
      return -1;
    }
  }

  @AfterEach
  void stop() throws IOException {
    ports.close();
    server.close();
  }

  @Test
  void theNameInTheCertificateIsBelieved() throws IOException {
    assertThat(exchangeWith("127.0.0.1")).isEqualTo((byte) 'x');
  }

  @Test
  void underAnyOtherNameNothingIsSent() throws Exception {
    assertThatThrownBy(() -> exchangeWith("localhost"))
        .satisfies(refusal -> assertThat(Tls.explain(refusal, "it")).isPresent());
    assertThat(heard.get(1, MINUTES)).isEqualTo(-1);
  }

  private byte exchangeWith(String host) throws IOException {
    var connection = ports.connect(HostAndPort.fromParts(host, server.getLocalPort()));
    try {
      connection.wire().write(UTF_8.encode("x"));
      ByteBuffer answer = ByteBuffer.allocate(1);
      connection.wire().read(answer);
      return answer.get(0);
    } finally {
      ports.discard(connection);
    }
  }
}
