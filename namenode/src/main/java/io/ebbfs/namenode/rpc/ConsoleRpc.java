package io.ebbfs.namenode.rpc;

import com.google.common.base.Ticker;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.common.config.Hosts;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.rpc.Replies;
import io.ebbfs.common.security.Audit;
import io.ebbfs.common.security.Authenticator;
import io.ebbfs.common.security.Keyring;
import io.ebbfs.common.security.Principal;
import io.ebbfs.namenode.tokens.Tickets;
import io.ebbfs.proto.ConsoleServiceGrpc;
import io.ebbfs.proto.CreatedToken;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.RedeemTicketRequest;
import io.ebbfs.proto.Ticket;
import io.grpc.stub.StreamObserver;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executor;

/** Signs people in to the console. */
public final class ConsoleRpc extends ConsoleServiceGrpc.ConsoleServiceImplBase {
  private static final Duration LONGEST_SESSION = Duration.ofHours(12);
  private static final String SIGN_IN =
      ConsoleServiceGrpc.getRedeemTicketMethod().getFullMethodName();

  private final Tickets tickets = new Tickets(Ticker.systemTicker());
  private final Config config;
  private final Keyring keys;
  private final Authenticator tokens;
  private final Executor threads;

  public ConsoleRpc(Config config, Keyring keys, Authenticator tokens, Executor threads) {
    this.config = config;
    this.keys = keys;
    this.tokens = tokens;
    this.threads = threads;
  }

  @Override
  public void createTicket(Empty request, StreamObserver<Ticket> call) {
    Pass pass = Caller.pass();
    Replies.on(threads, call, () -> ticketFor(pass));
  }

  private Ticket ticketFor(Pass pass) throws EbbException {
    Endpoint http = Endpoint.of(config, Settings.NAMENODE_HTTP_ADDRESS);
    String host =
        Hosts.isWildcard(http.host())
            ? NamenodeAddress.own(config).address().getHost()
            : http.host();
    return Ticket.newBuilder()
        .setTicket(tickets.issue(pass.principal().user(), pass.token()))
        .setExpiresMillis(Instant.now().plus(Tickets.LIFETIME).toEpochMilli())
        .setHttpHost(host)
        .setHttpPort(http.bind().getPort())
        .setHttps(http.usesTls())
        .build();
  }

  @Override
  public void redeemTicket(RedeemTicketRequest request, StreamObserver<CreatedToken> call) {
    String from = Caller.host();
    Replies.on(
        threads,
        call,
        () -> CreatedToken.newBuilder().setToken(sessionFor(request.getTicket(), from)).build());
  }

  private String sessionFor(String ticket, String from) throws EbbException {
    try {
      String token = tickets.redeem(ticket);
      Principal owner = tokens.authenticate(token);
      String session = keys.current().shorten(token, Instant.now().plus(LONGEST_SESSION));
      Audit.allowed(owner, from, SIGN_IN, "signed in to the console");
      return session;
    } catch (EbbException e) {
      Audit.refused(null, from, SIGN_IN, e);
      throw e;
    }
  }
}
