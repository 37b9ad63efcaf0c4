package io.ebbfs.cli.daemon;

import static io.ebbfs.proto.ErrorCode.NOT_READY;

import com.codahale.metrics.MetricRegistry;
import com.google.common.net.HostAndPort;
import io.ebbfs.cli.console.ConsoleFiles;
import io.ebbfs.cli.http.Answers;
import io.ebbfs.cli.http.Guard;
import io.ebbfs.cli.http.HttpPort;
import io.ebbfs.cli.http.Lane;
import io.ebbfs.cli.monitoring.JmxPage;
import io.ebbfs.cli.monitoring.PrometheusPage;
import io.ebbfs.cli.rest.RestApi;
import io.ebbfs.common.Daemon;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.common.config.Setting;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.Audit;
import io.ebbfs.common.security.Authenticator;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a daemon serves over HTTP: its health and figures, and on a namenode REST and the console.
 */
public final class WebServer implements AutoCloseable {
  private static final Duration VERDICTS_LAST = Duration.ofSeconds(5);

  @FunctionalInterface
  private interface Page {
    byte[] of(Daemon running) throws EbbException;
  }

  private final MetricRegistry security = new MetricRegistry();
  private final Lane pages = new Lane("monitoring", 16);
  private final Config config;
  private final Guard guard;
  private final @Nullable RestApi rest;
  private final HttpPort port;
  private volatile @Nullable Daemon daemon;

  /** Answers 503 until {@link #serve} is called. The setting tells which daemon it is for. */
  public static WebServer bind(Config config, Setting<HostAndPort> address) throws EbbException {
    return new WebServer(config, address, VERDICTS_LAST);
  }

  WebServer(Config config, Setting<HostAndPort> address, Duration verdictsLast)
      throws EbbException {
    Endpoint endpoint = Endpoint.of(config, address);
    security.register("audit.refusals", Audit.refusals());
    this.config = config;
    this.guard = new Guard(config, verdictsLast);
    this.rest = address.equals(Settings.NAMENODE_HTTP_ADDRESS) ? new RestApi() : null;
    try {
      this.port = new HttpPort(config, endpoint, this::mount);
    } catch (EbbException e) {
      guard.close();
      throw e;
    }
  }

  /** A request passes the routes in this order, so only those before the guard are open. */
  private void mount(Router router) {
    read(router, "/health").handler(this::health);
    if (rest != null) {
      new ConsoleFiles().mount(router);
    }
    router.route().handler(Guard::sameSite);
    if (rest != null) {
      rest.mountSignIn(router);
    }
    router.route().handler(guard::admit);
    read(router, "/metrics")
        .handler(exchange -> show(exchange, PrometheusPage.CONTENT_TYPE, this::metrics));
    read(router, "/jmx").handler(this::jmx);
    if (rest != null) {
      rest.mountGuarded(router);
    }
  }

  private static Route read(Router router, String path) {
    return router.route(path).method(HttpMethod.GET).method(HttpMethod.HEAD);
  }

  public void serve(Daemon started) throws EbbException {
    if (started instanceof Authenticator namenode) {
      guard.checkWith(namenode);
    }
    if (rest != null) {
      rest.serve(config, started.address());
    }
    daemon = started;
  }

  /** Adds a gauge for the seconds that are left of a credential. */
  void countDown(String name, Supplier<Instant> expiry) {
    security.registerGauge(name, () -> Duration.between(Instant.now(), expiry.get()).toSeconds());
  }

  int port() {
    return port.address().getPort();
  }

  public String url() {
    return port.url();
  }

  private void health(RoutingContext exchange) {
    if (serving() == null) {
      Answers.text(exchange.response(), 503, "unavailable");
    } else {
      Answers.text(exchange.response(), 200, "ok");
    }
  }

  private void jmx(RoutingContext exchange) {
    MultiMap query = exchange.queryParams();
    show(
        exchange, Answers.JSON, running -> JmxPage.of(running, query.get("qry"), query.get("get")));
  }

  private void show(RoutingContext exchange, String type, Page page) {
    Daemon running = serving();
    if (running == null) {
      exchange.fail(new EbbException(NOT_READY, "It is starting or stopping."));
    } else {
      pages.answer(exchange, type, () -> page.of(running));
    }
  }

  private @Nullable Daemon serving() {
    Daemon running = daemon;
    return running == null || running.ended().isDone() ? null : running;
  }

  /** Joined at each request, as a namenode of a pair starts its own afresh when it bootstraps. */
  private byte[] metrics(Daemon running) {
    MetricRegistry all = new MetricRegistry();
    all.registerAll(running.metrics());
    all.registerAll(security);
    return PrometheusPage.of(all);
  }

  @Override
  public void close() {
    port.close();
    pages.close();
    if (rest != null) {
      rest.close();
    }
    guard.close();
  }
}
