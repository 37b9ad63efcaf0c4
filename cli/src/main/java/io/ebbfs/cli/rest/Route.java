package io.ebbfs.cli.rest;

import io.ebbfs.cli.shell.Json;
import io.ebbfs.common.EbbException;
import io.vertx.core.http.HttpMethod;
import java.util.List;

/**
 * One request of the API.
 *
 * @param path below {@code /admin/v1}, with {@code :name} for a variable part
 * @param parameters those that its query may have
 * @param fields those that its body may have
 */
public record Route(
    HttpMethod method,
    String path,
    List<String> parameters,
    List<String> fields,
    Kind kind,
    Operation operation) {
  /** Each has threads of its own, so that one kind cannot crowd out another. */
  enum Kind {
    CALL,
    WAIT,
    /** It goes through every block of some nodes, however long that takes. */
    SURVEY,
    /** It takes no token. */
    SIGN_IN
  }

  /** Calls the cluster in the caller's name. It may block. */
  @FunctionalInterface
  interface Operation {
    Json.Document answer(Input input, Cluster cluster) throws EbbException, InterruptedException;
  }

  static Route get(String path, Operation operation) {
    return of(HttpMethod.GET, path, operation);
  }

  static Route post(String path, Operation operation) {
    return of(HttpMethod.POST, path, operation);
  }

  static Route put(String path, Operation operation) {
    return of(HttpMethod.PUT, path, operation);
  }

  static Route delete(String path, Operation operation) {
    return of(HttpMethod.DELETE, path, operation);
  }

  private static Route of(HttpMethod method, String path, Operation operation) {
    return new Route(method, path, List.of(), List.of(), Kind.CALL, operation);
  }

  Route query(String... names) {
    return new Route(method, path, List.of(names), fields, kind, operation);
  }

  Route body(String... names) {
    return new Route(method, path, parameters, List.of(names), kind, operation);
  }

  Route as(Kind other) {
    return new Route(method, path, parameters, fields, other, operation);
  }
}
