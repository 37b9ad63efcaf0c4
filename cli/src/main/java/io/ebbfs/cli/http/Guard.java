package io.ebbfs.cli.http;

import static io.ebbfs.proto.ErrorCode.PERMISSION_DENIED;

import com.google.common.base.Ascii;
import io.ebbfs.client.Identities;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.rpc.Headers;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.common.security.Audit;
import io.ebbfs.common.security.Authenticator;
import io.ebbfs.common.security.Principal;
import io.ebbfs.proto.Access.Role;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Lets a request go on only with a viewer's or an admin's token, and audits each refusal. */
public final class Guard implements AutoCloseable {
  private final Identities namenodes;
  private final RemoteTokens remoteTokens;
  private volatile @Nullable Authenticator own;

  /** Until it is given keys of its own it asks the namenodes, and keeps a verdict for so long. */
  public Guard(Config config, Duration verdictsLast) {
    this.namenodes = new Identities(config);
    this.remoteTokens = new RemoteTokens(namenodes, verdictsLast);
  }

  public void checkWith(Authenticator tokens) {
    own = tokens;
  }

  private static String token(RoutingContext exchange) throws EbbException {
    return Headers.tokenIn(exchange.request().getHeader("authorization"));
  }

  /** The connection's own address; no header is believed. */
  public static String origin(RoutingContext exchange) {
    return exchange.request().connection().remoteAddress().hostAddress();
  }

  /** Refuses what a browser sends on behalf of another site's page. */
  public static void sameSite(RoutingContext exchange) {
    HttpServerRequest request = exchange.request();
    String site = request.getHeader("sec-fetch-site");
    String origin = request.getHeader("origin");
    String host = request.getHeader("host");
    // The scheme is left out, as a proxy may have ended the browser's TLS.
    if ((site == null || site.equals("same-origin") || site.equals("none"))
        && (origin == null
            || Ascii.equalsIgnoreCase(origin.replaceFirst("^https?://", ""), "" + host))) {
      exchange.next();
    } else {
      refuse(
          exchange,
          null,
          new EbbException(
              PERMISSION_DENIED,
              "Permission denied: this request comes from another site's page."));
    }
  }

  public void admit(RoutingContext exchange) {
    // Its body waits for the verdict.
    exchange.request().pause();
    Future.fromCompletionStage(bearerOf(exchange), exchange.vertx().getOrCreateContext())
        .onComplete(
            verdict -> {
              exchange.request().resume();
              if (verdict.succeeded()) {
                checkRole(exchange, verdict.result());
              } else {
                refuse(exchange, null, new EbbException(RpcErrors.toFailure(verdict.cause())));
              }
            });
  }

  private CompletableFuture<Principal> bearerOf(RoutingContext exchange) {
    Authenticator tokens = own;
    try {
      return tokens == null
          ? remoteTokens.check(token(exchange))
          : CompletableFuture.completedFuture(tokens.authenticate(token(exchange)));
    } catch (EbbException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  private static void checkRole(RoutingContext exchange, Principal bearer) {
    if (bearer.role() == Role.VIEWER || bearer.isAdmin()) {
      exchange.next();
      return;
    }
    refuse(
        exchange,
        bearer,
        new EbbException(
            PERMISSION_DENIED,
            "Permission denied: %s has the role %s, and this needs a token with the role viewer or"
                + " admin.",
            bearer.user(),
            Principal.nameOf(bearer.role())));
  }

  /** The query is left out, as people put tokens there. */
  private static void refuse(RoutingContext exchange, @Nullable Principal who, EbbException why) {
    HttpServerRequest request = exchange.request();
    Audit.refused(who, origin(exchange), request.method() + " " + request.path(), why);
    exchange.fail(why);
  }

  @Override
  public void close() {
    namenodes.close();
  }
}
