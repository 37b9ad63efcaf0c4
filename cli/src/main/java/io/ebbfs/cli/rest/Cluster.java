package io.ebbfs.cli.rest;

import static io.ebbfs.proto.ErrorCode.UNREACHABLE;
import static java.util.Objects.requireNonNull;

import com.google.common.net.HostAndPort;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.HaAdmin;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Hosts;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.security.Keyring;
import io.ebbfs.common.security.Relay;
import io.ebbfs.proto.Access.Role;
import io.grpc.Context;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The namenodes, as REST calls them: over connections that all requests share, each with the token
 * and address of the request that its thread is answering.
 */
final class Cluster implements AutoCloseable {
  private static final String PATIENCE = "5s";
  private static final Context.Key<Caller> CALLER = Context.key("caller");

  /** Only the exchange of a ticket has no token, and is made with the namenode's own. */
  private record Caller(@Nullable String token, String address) {}

  private final Credential own;
  private final NamenodeAddress self;
  private final EbbAdmin admin;
  private final @Nullable HaAdmin pair;

  /** {@code listening} is where this namenode's gRPC services are. */
  Cluster(Config config, HostAndPort listening) throws EbbException {
    boolean isPair = NamenodeAddress.isPair(config);
    Config impatient =
        config.with(
            Map.of(
                Settings.NAMENODE_ADDRESS.key(),
                callable(listening).toString(),
                Settings.CLIENT_RETRY_FOR.key(),
                PATIENCE,
                Settings.SOCKET_TIMEOUT.key(),
                "10s",
                Settings.HEALTH_RPC_TIMEOUT.key(),
                "2s"));
    own = Credential.selfSigned(Keyring.open(config), "namenode", Role.NAMENODE);
    self = NamenodeAddress.own(impatient);
    admin = EbbAdmin.connect(impatient, new CallersToken());
    pair = isPair ? HaAdmin.connect(impatient, new CallersToken()) : null;
  }

  /** A namenode that has no name has a certificate for loopback. */
  private static HostAndPort callable(HostAndPort address) {
    return Hosts.isWildcard(address.getHost())
        ? HostAndPort.fromParts("localhost", address.getPort())
        : address;
  }

  Json.Document answer(Route route, Input input, @Nullable String token, String address)
      throws EbbException, InterruptedException {
    Context calling = Context.current().withValue(CALLER, new Caller(token, address));
    Context before = calling.attach();
    try {
      return route.operation().answer(input, this);
    } catch (EbbException e) {
      // The client's words name settings of the command line.
      throw e.code() == UNREACHABLE
          ? e.reworded(
              "No active namenode answered within %s; a change may or may not have been made, and"
                  + " is safe to send again.",
              PATIENCE)
          : e;
    } finally {
      calling.detach(before);
    }
  }

  EbbAdmin admin() {
    return admin;
  }

  Optional<HaAdmin> pair() {
    return Optional.ofNullable(pair);
  }

  NamenodeAddress self() {
    return self;
  }

  String callersToken() {
    return requireNonNull(CALLER.get().token());
  }

  @Override
  public void close() {
    admin.close();
    pair().ifPresent(HaAdmin::close);
  }

  private final class CallersToken implements Credential {
    @Override
    public String token() throws EbbException {
      String token = CALLER.get().token();
      return token == null ? own.token() : token;
    }

    @Override
    public Optional<Relay> relay() throws EbbException {
      return Optional.of(new Relay(CALLER.get().address(), own.token()));
    }
  }
}
