package io.ebbfs.namenode.rpc;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Replies;
import io.ebbfs.common.security.Claims;
import io.ebbfs.common.security.Keyring;
import io.ebbfs.common.security.Principal;
import io.ebbfs.namenode.ha.RoleReporter;
import io.ebbfs.proto.Access.Role;
import io.ebbfs.proto.Bearer;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.IdentityServiceGrpc;
import io.ebbfs.proto.KeyUse;
import io.ebbfs.proto.ReplaceTokenRequest;
import io.ebbfs.proto.RoleStatus;
import io.grpc.stub.StreamObserver;

/** What this namenode makes of tokens and keys, whatever its role. */
public final class IdentityRpc extends IdentityServiceGrpc.IdentityServiceImplBase {
  private final Keyring keys;
  private final Gate gate;
  private final RoleReporter roles;

  public IdentityRpc(Keyring keys, Gate gate, RoleReporter roles) {
    this.keys = keys;
    this.gate = gate;
    this.roles = roles;
  }

  @Override
  public void identify(Empty request, StreamObserver<Bearer> call) {
    Principal bearer = Caller.principal();
    Replies.now(
        call,
        () ->
            Bearer.newBuilder()
                .setUser(bearer.user())
                .setRole(bearer.role())
                .setFromActive(roles.status().getRole() == RoleStatus.Role.ACTIVE)
                .build());
  }

  @Override
  public void replaceToken(ReplaceTokenRequest request, StreamObserver<Empty> call) {
    Pass later = Caller.pass();
    gate.streams()
        .filter(stream -> stream.pass().mayGiveWayTo(later, request.getEarlierTokenId()))
        .forEach(stream -> stream.replace(later));
    Replies.now(call, Empty::getDefaultInstance);
  }

  @Override
  public void getKeyUse(Empty request, StreamObserver<KeyUse> call) {
    Replies.now(call, this::keyUse);
  }

  private KeyUse keyUse() throws EbbException {
    KeyUse.Builder use = KeyUse.newBuilder().addAllKeyIds(keys.current().ids());
    for (Pass pass : gate.streams().map(AdmittedCall::pass).toList()) {
      if (pass.principal().role() == Role.DATANODE) {
        use.addSessionsBuilder()
            .setUser(pass.principal().user())
            .setAddress(pass.origin())
            .setKeyId(Claims.of(pass.token()).keyId());
      }
    }
    return use.build();
  }
}
