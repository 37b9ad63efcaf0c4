package io.ebbfs.cli.http;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.IN_PROGRESS;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.IS_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.LIMIT_EXCEEDED;
import static io.ebbfs.proto.ErrorCode.NOT_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static io.ebbfs.proto.ErrorCode.PERMISSION_DENIED;
import static io.ebbfs.proto.ErrorCode.STANDBY;
import static io.ebbfs.proto.ErrorCode.UNAUTHENTICATED;
import static io.ebbfs.proto.ErrorCode.UNREACHABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.ebbfs.cli.shell.Json;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.common.text.Printable;
import io.ebbfs.common.text.Redacted;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Failure;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.Map;

/** Ends requests. A failure is a line of text, or under {@code /admin/} a JSON object. */
public final class Answers {
  public static final String JSON = "application/json";
  private static final String TEXT = "text/plain; charset=utf-8";

  /** For what Vert.x refuses, whose own words may quote the request. */
  private static final Map<Integer, String> SENTENCES =
      Map.of(
          400, "The request is malformed; check its Host header, and the % escapes in its address.",
          404, "There is no such page; docs/rest.md lists them.",
          405, "That page does not take this method.",
          413, "The request's body is too long.",
          415, "Send the body as JSON, with 'Content-Type: application/json'.",
          417, "The only expectation that is met is 100-continue.");

  private Answers() {}

  static void handleFailures(Router router) {
    router.route().failureHandler(Answers::failed);
    SENTENCES
        .keySet()
        .forEach(
            status -> router.errorHandler(status, exchange -> refuse(exchange.request(), status)));
  }

  public static void send(RoutingContext exchange, String type, byte[] body) {
    end(exchange.response(), type, body);
  }

  public static void text(HttpServerResponse response, int status, String line) {
    end(response.setStatusCode(status), TEXT, (Printable.of(line) + "\n").getBytes(UTF_8));
  }

  static void notHttp(HttpServerRequest request) {
    text(request.response(), 400, "That is not HTTP, or it is too long.");
    request.connection().close();
  }

  private static void failed(RoutingContext exchange) {
    Throwable thrown = exchange.failure();
    if (!(thrown instanceof EbbException) && SENTENCES.containsKey(exchange.statusCode())) {
      refuse(exchange.request(), exchange.statusCode());
    } else if (exchange.statusCode() == 200) {
      // So Vert.x tells of a body that broke off, or is not HTTP.
      exchange.request().connection().close();
    } else {
      Failure failure = RpcErrors.toFailure(thrown);
      error(
          exchange.request(), statusOf(failure.getCode()), failure.getCode(), failure.getMessage());
    }
  }

  static void refuse(HttpServerRequest request, int status) {
    error(
        request,
        status,
        status == 404 ? NOT_FOUND : INVALID_ARGUMENT,
        requireNonNull(SENTENCES.get(status)));
  }

  private static int statusOf(ErrorCode code) {
    return switch (code) {
      case INVALID_ARGUMENT, NOT_A_DIRECTORY, IS_A_DIRECTORY -> 400;
      case UNAUTHENTICATED -> 401;
      case PERMISSION_DENIED -> 403;
      case NOT_FOUND -> 404;
      case INTERNAL, IO_ERROR -> 500;
      case NOT_READY, STANDBY, IN_PROGRESS, UNREACHABLE, LIMIT_EXCEEDED -> 503;
      default -> 409;
    };
  }

  private static void error(HttpServerRequest request, int status, ErrorCode code, String words) {
    HttpServerResponse response = request.response();
    if (response.ended()) {
      return;
    }
    String message = Redacted.of(words);
    if (status == 401) {
      response.putHeader("www-authenticate", "Bearer realm=\"ebb\"");
    }
    if (!request.uri().startsWith("/admin/")) {
      text(response, status, message);
      return;
    }
    Json.Document error =
        json -> {
          json.writeStringField("code", code.name());
          json.writeStringField("message", message);
        };
    end(
        response.setStatusCode(status),
        JSON,
        Json.bytesOf(json -> Json.writeObject(json, "error", error)));
  }

  private static void end(HttpServerResponse response, String type, byte[] body) {
    response
        .putHeader("content-type", type)
        .putHeader("cache-control", "no-store")
        .putHeader("x-content-type-options", "nosniff")
        .end(Buffer.buffer(body));
  }
}
