package io.ebbfs.cli.http;

import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.Limits;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.common.security.Tls;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.Http1ServerConfig;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerConfig;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.QueryParamDecoderConfig;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.ServerSSLOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.Router;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Serves HTTP/1.1 with one thread, which nothing may block. A slow or silent client holds no
 * thread, and its connection only until its time is up or others need the room.
 */
public final class HttpPort implements AutoCloseable {
  public static final int MOST_CONNECTIONS = 256;

  /** Counted from the last answer, so that sending a request slowly gains no time. */
  private static final Duration TIME_FOR_EACH = Duration.ofSeconds(90);

  private static final int MAX_HEADER_BYTES = Limits.MAX_TOKEN_BYTES + (8 << 10);

  /** Each byte of a path in a query may take three. */
  private static final int MAX_LINE_BYTES = 3 * Limits.MAX_PATH_BYTES + (8 << 10);

  private final Vertx vertx;
  private final HostAndPort address;
  private final boolean usesTls;

  public HttpPort(Config config, Endpoint endpoint, Consumer<Router> pages) throws EbbException {
    this(config, endpoint, pages, TIME_FOR_EACH);
  }

  HttpPort(Config config, Endpoint endpoint, Consumer<Router> pages, Duration timeForEach)
      throws EbbException {
    usesTls = endpoint.usesTls();
    ServerSSLOptions tls = usesTls ? tls(config) : null;
    vertx = bareVertx();
    Router router = Router.router(vertx);
    Answers.handleFailures(router);
    pages.accept(router);
    try {
      HttpServer server =
          vertx
              .createHttpServer(limits(timeForEach), tls)
              .requestHandler(request -> route(router, request))
              .invalidRequestHandler(Answers::notHttp)
              // Not logged: a stranger can cause any number, and their words may hold what was
              // sent.
              .exceptionHandler(ignored -> {})
              .connectionHandler(connection -> connection.exceptionHandler(ignored -> {}))
              .listen(SocketAddress.inetSocketAddress(endpoint.bind()))
              .toCompletionStage()
              .toCompletableFuture()
              .join();
      address = endpoint.at(server.actualPort());
    } catch (CompletionException e) {
      close();
      throw endpoint.cannotListen(Throwables.getRootCause(e));
    }
  }

  /** Without its DNS client, its cache directory, or warnings whenever the process is paused. */
  private static Vertx bareVertx() {
    System.setProperty("vertx.disableDnsResolver", "true");
    VertxOptions options =
        new VertxOptions()
            .setEventLoopPoolSize(1)
            .setUseDaemonThread(true)
            .setBlockedThreadCheckInterval(Integer.MAX_VALUE)
            .setFileSystemOptions(
                new FileSystemOptions()
                    .setClassPathResolvingEnabled(false)
                    .setFileCachingEnabled(false));
    return Vertx.builder()
        .with(options)
        .withTransport(new SeatedTransport(MOST_CONNECTIONS))
        .build();
  }

  private static HttpServerConfig limits(Duration timeForEach) {
    return new HttpServerConfig()
        .setVersions(HttpVersion.HTTP_1_0, HttpVersion.HTTP_1_1)
        .setWriteIdleTimeout(timeForEach)
        .setQueryParamConfig(
            new QueryParamDecoderConfig()
                .setUseSemicolonAsDelimiter(false)
                .setMaxSize(MAX_LINE_BYTES))
        .setHttp1Config(
            new Http1ServerConfig()
                .setMaxHeaderSize(MAX_HEADER_BYTES)
                .setMaxInitialLineLength(MAX_LINE_BYTES));
  }

  private static ServerSSLOptions tls(Config config) throws EbbException {
    return new ServerSSLOptions()
        .setKeyCertOptions(KeyCertOptions.wrap(Tls.hostKeys(config)))
        .setEnabledSecureTransportProtocols(Set.of(Tls.VERSION));
  }

  private static void route(Router router, HttpServerRequest request) {
    if (request.response().writeQueueFull()) {
      // It asks and does not read, so its answers would pile up in memory.
      request.connection().close();
    } else if (!CharMatcher.ascii().matchesAllOf(request.uri())) {
      // It would be read as Latin-1, and so name another file.
      Answers.refuse(request, 400);
    } else {
      router.handle(request);
    }
  }

  public HostAndPort address() {
    return address;
  }

  public String url() {
    return (usesTls ? "https://" : "http://") + address;
  }

  @Override
  public void close() {
    vertx
        .close()
        .toCompletionStage()
        .toCompletableFuture()
        .completeOnTimeout(null, 5, TimeUnit.SECONDS)
        .join();
  }
}
