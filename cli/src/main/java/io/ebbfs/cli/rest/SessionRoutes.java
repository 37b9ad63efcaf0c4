package io.ebbfs.cli.rest;

import io.ebbfs.cli.shell.Json;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.security.Claims;
import io.ebbfs.common.security.Principal;
import java.util.List;

/** Who the caller is, and the exchange of a ticket for a token. */
final class SessionRoutes {
  static final List<Route> ALL =
      List.of(
          Route.get("/session", (input, cluster) -> bearerOf(cluster.callersToken())),
          Route.post("/session", SessionRoutes::signIn).body("ticket").as(Route.Kind.SIGN_IN));

  private SessionRoutes() {}

  private static Json.Document signIn(Input input, Cluster cluster) throws EbbException {
    String token = cluster.admin().redeemTicket(input.text("ticket"));
    Json.Document bearer = bearerOf(token);
    return json -> {
      json.writeStringField("token", token);
      bearer.writeFields(json);
    };
  }

  private static Json.Document bearerOf(String checkedToken) throws EbbException {
    Principal bearer = Claims.of(checkedToken).principal();
    return json -> {
      json.writeStringField("user", bearer.user());
      json.writeStringField("role", Principal.nameOf(bearer.role()));
      json.writeStringField("expiresAt", bearer.expires().toString());
    };
  }
}
