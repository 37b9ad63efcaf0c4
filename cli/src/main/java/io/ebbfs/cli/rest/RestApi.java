package io.ebbfs.cli.rest;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.NOT_READY;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.base.Ascii;
import com.google.common.net.HostAndPort;
import io.ebbfs.cli.http.Answers;
import io.ebbfs.cli.http.Guard;
import io.ebbfs.cli.http.Lane;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.rpc.Headers;
import io.vertx.core.MultiMap;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts the routes on a router, and runs each request off its event loop. */
public final class RestApi implements AutoCloseable {
  public static final String ROOT = "/admin/v1";
  public static final List<Route> ROUTES =
      Stream.of(
              NodeRoutes.ALL,
              DrainRoutes.ALL,
              PoolRoutes.ALL,
              BucketRoutes.ALL,
              EventRoutes.ALL,
              FileRoutes.ALL,
              SessionRoutes.ALL,
              List.of(Route.get("/openapi.json", (input, cluster) -> RestApi::describe)))
          .flatMap(List::stream)
          .toList();

  private static final int MAX_BODY_BYTES = 1 << 20;
  private static final int MAX_STRANGERS_BODY_BYTES = 1 << 10;

  private final Lane calls = new Lane("rest", 32);
  private final Lane waits = new Lane("rest-wait", 32);
  private final Lane surveys = new Lane("rest-survey", 16);
  private final Lane signIns = new Lane("rest-sign-in", 4);
  private volatile @Nullable Cluster cluster;

  /** The one request that takes no token. */
  public void mountSignIn(Router router) {
    ROUTES.stream()
        .filter(route -> route.kind() == Route.Kind.SIGN_IN)
        .forEach(route -> mount(router, route, MAX_STRANGERS_BODY_BYTES));
  }

  /** The others, which go behind the {@link Guard}. */
  public void mountGuarded(Router router) {
    ROUTES.stream()
        .filter(route -> route.kind() != Route.Kind.SIGN_IN)
        .forEach(route -> mount(router, route, MAX_BODY_BYTES));
  }

  /** Until this is called, the answer is 503. */
  public void serve(Config config, HostAndPort namenode) throws EbbException {
    cluster = new Cluster(config, namenode);
  }

  private void mount(Router router, Route route, int maxBodyBytes) {
    router.route(route.method(), ROOT + route.path()).handler(RestApi::checkType);
    router
        .route(route.method(), ROOT + route.path())
        .handler(BodyHandler.create(false).setBodyLimit(maxBodyBytes))
        .handler(exchange -> answer(route, exchange));
  }

  /** It comes before the body is read, as Vert.x would decode a form. */
  private static void checkType(RoutingContext exchange) {
    String type = exchange.parsedHeaders().contentType().value();
    if (type.isEmpty() || Ascii.equalsIgnoreCase(type, Answers.JSON)) {
      exchange.next();
    } else {
      exchange.fail(415);
    }
  }

  private void answer(Route route, RoutingContext exchange) {
    Cluster serving = cluster;
    if (serving == null) {
      exchange.fail(new EbbException(NOT_READY, "This namenode is starting; try again."));
      return;
    }
    Map<String, String> path = exchange.pathParams();
    MultiMap query = exchange.queryParams();
    byte[] body = exchange.body().isEmpty() ? new byte[0] : exchange.body().buffer().getBytes();
    String authorization = exchange.request().getHeader("authorization");
    String from = Guard.origin(exchange);
    Future<?> work =
        laneOf(route)
            .answer(
                exchange,
                Answers.JSON,
                () -> {
                  String token =
                      route.kind() == Route.Kind.SIGN_IN ? null : Headers.tokenIn(authorization);
                  try {
                    return Json.bytesOf(
                        serving.answer(route, new Input(route, path, query, body), token, from));
                  } catch (UsageException e) {
                    throw new EbbException(INVALID_ARGUMENT, "%s.", e.getMessage());
                  }
                });
    exchange.response().closeHandler(clientLeft -> work.cancel(true));
  }

  private Lane laneOf(Route route) {
    return switch (route.kind()) {
      case CALL -> calls;
      case WAIT -> waits;
      case SURVEY -> surveys;
      case SIGN_IN -> signIns;
    };
  }

  private static void describe(JsonGenerator json) throws IOException {
    try (InputStream file = RestApi.class.getResourceAsStream("openapi.json");
        JsonParser description = new JsonFactory().createParser(file)) {
      description.nextToken();
      while (description.nextToken() == JsonToken.FIELD_NAME) {
        json.copyCurrentStructure(description);
      }
    }
  }

  @Override
  public void close() {
    List.of(calls, waits, surveys, signIns).forEach(Lane::close);
    Cluster serving = cluster;
    if (serving != null) {
      serving.close();
    }
  }
}
