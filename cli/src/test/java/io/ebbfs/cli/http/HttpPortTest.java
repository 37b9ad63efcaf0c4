package io.ebbfs.cli.http;

import static io.ebbfs.common.config.Settings.NAMENODE_HTTP_ADDRESS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.cli.console.ConsoleFiles;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class HttpPortTest {
  @TempDir Path dir;

  @Test
  void aConnectionOutlastsLongWorkAndThenTimesOut() throws Exception {
    CountDownLatch begun = new CountDownLatch(1);
    CountDownLatch mayEnd = new CountDownLatch(1);
    Lane.Work work =
        () -> {
          begun.countDown();
          mayEnd.await();
          return "done".getBytes(UTF_8);
        };
    try (Lane lane = new Lane("test", 1);
        HttpPort port =
            open(
                Duration.ofSeconds(1),
                router -> router.route().handler(each -> lane.answer(each, "text/plain", work)));
        Socket asking = connect(port)) {
      asking.getOutputStream().write("GET / HTTP/1.1\r\nHost: x\r\n\r\n".getBytes(UTF_8));
      begun.await();
      try (Socket younger = connect(port)) {
        assertThat(untilClosed(younger)).isEmpty();
      }
      mayEnd.countDown();

      assertThat(untilClosed(asking)).startsWith("HTTP/1.1 200").endsWith("done");
    }
  }

  @Test
  void theNamesOfMissingFilesAreNotKept() throws IOException {
    String request = "GET /console/%d%s.js HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n";
    try (HttpPort port = open(Duration.ofMinutes(1), new ConsoleFiles()::mount)) {
      long before = liveBytes();
      for (int i = 0; i < 600; i++) {
        try (Socket socket = connect(port)) {
          socket.getOutputStream().write(request.formatted(i, "x".repeat(50_000)).getBytes(UTF_8));
          assertThat(untilClosed(socket)).startsWith("HTTP/1.1 404");
        }
      }
      assertThat(liveBytes() - before).isLessThan(20_000_000);
    }
  }

  private static long liveBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private HttpPort open(Duration timeForEach, Consumer<Router> pages) throws IOException {
    Config config = Config.of(dir, Map.of(NAMENODE_HTTP_ADDRESS.key(), "127.0.0.1:0"));
    return new HttpPort(config, Endpoint.of(config, NAMENODE_HTTP_ADDRESS), pages, timeForEach);
  }

  private static Socket connect(HttpPort port) throws IOException {
    Socket socket = new Socket(port.address().getHost(), port.address().getPort());
    socket.setSoTimeout(30_000);
    return socket;
  }

  private static String untilClosed(Socket socket) throws IOException {
    return new String(socket.getInputStream().readAllBytes(), UTF_8);
  }
}
