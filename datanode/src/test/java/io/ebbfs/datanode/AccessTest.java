package io.ebbfs.datanode;

import static io.ebbfs.datanode.TestData.MIB;
import static io.ebbfs.datanode.TestData.eventually;
import static io.ebbfs.proto.ErrorCode.LIMIT_EXCEEDED;
import static io.ebbfs.proto.ErrorCode.PERMISSION_DENIED;
import static io.ebbfs.proto.ErrorCode.REPLICA_CLOSED;
import static io.ebbfs.proto.ErrorCode.STALE_TOKEN;
import static io.ebbfs.proto.ErrorCode.UNAUTHENTICATED;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.common.security.BlockGrants;
import io.ebbfs.common.security.Principal;
import io.ebbfs.common.security.RollingBlockKeys;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.common.security.SigningKeys;
import io.ebbfs.proto.Access.Role;
import io.ebbfs.proto.BlockGrant;
import io.ebbfs.proto.BlockGrant.Mode;
import io.ebbfs.proto.DataServiceGrpc;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.ReadBlockRequest;
import io.ebbfs.proto.WriteAck;
import io.ebbfs.proto.WriteBlockRequest;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import io.ebbfs.proto.WriteHeader;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What each token lets its bearer do with each method of DataService. */
class AccessTest extends Rig {
  private static final long STORED = 1;
  private static final long NEW = 2;
  private static final int LENGTH = 100;

  private record Use(Mode mode, long block, Object request) {}

  private Node node;

  @BeforeEach
  void storeABlock() throws Exception {
    node = start("a");
    node.write(STORED, LENGTH);
  }

  @Test
  void everyMethodTakesOnlyALiveTokenForItsBlockAndMode() throws Exception {
    Map<String, Use> uses =
        Map.of(
            "ReadBlock", new Use(Mode.READ, STORED, read(0, LENGTH)),
            "GetReplicaLength", new Use(Mode.READ, STORED, node.ref(STORED)),
            "SuspectReplica", new Use(Mode.READ, STORED, node.ref(STORED)),
            "LocateReplica", new Use(Mode.INSPECT, STORED, node.ref(STORED)),
            "WriteBlock", new Use(Mode.WRITE, NEW, write(node, NEW, LENGTH)));
    SigningKeys identities = SigningKeys.read(Secrets.of(Config.of(dir, Map.of())).keys());
    RollingBlockKeys foreign = new RollingBlockKeys(Config.defaults(), Ticker.systemTicker());
    for (MethodDescriptor<?, ?> method : DataServiceGrpc.getServiceDescriptor().getMethods()) {
      assertThat(uses).containsKey(method.getBareMethodName());
      Use use = uses.get(method.getBareMethodName());
      BlockGrant.Builder right = grant(use.mode(), use.block());
      String expired = sign(right);
      pass(Duration.ofMinutes(10));

      // These need no request to be refused.
      assertThat(outcome(node.channel(), method, null)).as("%s", use).contains(UNAUTHENTICATED);
      expect(method, null, "nonsense", UNAUTHENTICATED);
      expect(method, null, expired, STALE_TOKEN);
      expect(method, null, foreign.signer().sign(right), STALE_TOKEN);
      for (Role role : List.of(Role.USER, Role.ADMIN, Role.DATANODE)) {
        expect(
            method,
            null,
            identities.sign(Principal.of("ann", List.of(), role, Duration.ofDays(1))),
            STALE_TOKEN);
      }
      for (Mode mode : Mode.values()) {
        if (mode != use.mode() && mode != Mode.UNRECOGNIZED) {
          expect(method, null, sign(grant(mode, use.block())), PERMISSION_DENIED);
        }
      }
      String own = sign(right);
      String another = sign(grant(use.mode(), 99));
      String spliced =
          own.substring(0, own.lastIndexOf('.')) + another.substring(another.lastIndexOf('.'));
      expect(method, null, spliced, UNAUTHENTICATED);
      expect(method, use.request(), another, PERMISSION_DENIED);
      expect(method, use.request(), own, null);
    }
    node.session().challenge();
    assertThat(node.session().story()).containsExactly("STORED 1 100", "STORED 2 100");
  }

  @Test
  void aWriteTokenBindsThePipelineAndTheLengthAndChangesNoClosedReplica() throws Exception {
    Node second = start("b");
    Node third = start("c");
    NodeAddress b = second.address();
    NodeAddress c = third.address();
    String token = sign(BlockGrants.write(NEW, LENGTH, List.of(node.address(), b)));
    var method = DataServiceGrpc.getWriteBlockMethod();
    for (WriteBlockRequest request :
        List.of(
            write(node, NEW, LENGTH),
            write(node, NEW, LENGTH, c),
            write(node, NEW, LENGTH, b, c),
            write(node, NEW, LENGTH, b.toBuilder().setPort(c.getPort()).build()),
            write(node, NEW, LENGTH, b.toBuilder().setHost("localhost").build()),
            write(node, NEW, LENGTH + 1, b))) {
      expect(method, request, token, PERMISSION_DENIED);
    }
    assertThat(outcome(second.showing(token), method, write(second, NEW, LENGTH)))
        .contains(PERMISSION_DENIED);
    assertThat(outcome(third.showing(token), method, write(third, NEW, LENGTH, b)))
        .contains(PERMISSION_DENIED);
    expect(method, write(node, NEW, LENGTH, b), token, null);
    expect(method, write(node, NEW, LENGTH - 1, b), token, REPLICA_CLOSED);
    node.assertHolds(NEW, LENGTH);
    second.assertHolds(NEW, LENGTH);
    assertThat(third.count("written.bytes")).isZero();
  }

  @Test
  void aReadTokenEndsWhereItsBlockWasTruncated() throws Exception {
    String token = sign(BlockGrants.read(STORED, 50));
    expect(DataServiceGrpc.getReadBlockMethod(), read(10, 40), token, null);
    for (ReadBlockRequest past :
        List.of(read(10, 41), read(51, 1), read(Long.MAX_VALUE, Long.MAX_VALUE))) {
      expect(DataServiceGrpc.getReadBlockMethod(), past, token, PERMISSION_DENIED);
    }
  }

  @Test
  void streamsThatWereAdmittedOutliveTheirTokens() throws Exception {
    node.write(3, 16 * MIB);
    var packets = node.packets(3, 0, 16 * MIB);
    int read = packets.next().getData().size();
    Writer writer = node.open(NEW, LENGTH);
    writer.growTo(1, Durability.FLUSH);
    pass(Duration.ofDays(1));
    assertThat(writer.growTo(LENGTH, Durability.CLOSE))
        .isEqualTo(WriteAck.newBuilder().setLength(LENGTH).build());
    while (packets.hasNext()) {
      read += packets.next().getData().size();
    }
    assertThat(read).isEqualTo(16 * MIB);
  }

  @Test
  void anAddressHasABoundedNumberOfCallsAndGetsThemBack() throws Exception {
    var method = DataServiceGrpc.getGetReplicaLengthMethod();
    Channel channel = node.showing(sign(grant(Mode.READ, STORED)));
    List<ClientCall<?, ?>> idle = new ArrayList<>();
    for (int i = 0; i < 2048; i++) {
      var call = channel.newCall(DataServiceGrpc.getReadBlockMethod(), CallOptions.DEFAULT);
      call.start(new ClientCall.Listener<>() {}, new Metadata());
      idle.add(call);
    }
    eventually()
        .until(
            () -> outcome(channel, method, node.ref(STORED)).equals(Optional.of(LIMIT_EXCEEDED)));
    idle.forEach(call -> call.cancel("done", null));
    eventually().until(() -> outcome(channel, method, node.ref(STORED)).isEmpty());
    for (int i = 0; i < 2100; i++) {
      assertThat(outcome(channel, method, node.ref(STORED))).isEmpty();
    }
  }

  @Test
  void stalledReadersHoldLittleAndOthersCarryOn() throws Exception {
    node.write(3, 16 * MIB);
    Channel channel = node.showing(sign(BlockGrants.read(3, 0)));
    int readers = 200;
    for (int i = 0; i < readers; i++) {
      var call = channel.newCall(DataServiceGrpc.getReadBlockMethod(), CallOptions.DEFAULT);
      call.start(new ClientCall.Listener<>() {}, new Metadata());
      call.sendMessage(
          ReadBlockRequest.newBuilder().setReplica(node.ref(3)).setLength(16 * MIB).build());
      call.halfClose();
    }
    var own = network.channel(node.daemon().address());
    closer.register(own::shutdownNow);
    new Node(node.daemon(), node.session(), own, node.dir()).assertHolds(3, 16 * MIB);
    assertThat(node.count("read.bytes")).isLessThan(readers * 2L * MIB);
  }

  private void pass(Duration time) {
    namenode.skippedNanos.addAndGet(time.toNanos());
    node.session().challenge();
  }

  private String sign(BlockGrant.Builder grant) {
    return node.session().sign(grant);
  }

  /** It has all that any mode needs, so that only its mode or block can be wrong. */
  private BlockGrant.Builder grant(Mode mode, long block) {
    return BlockGrants.write(block, LENGTH, List.of(node.address())).setMode(mode);
  }

  private ReadBlockRequest read(long offset, long length) {
    return ReadBlockRequest.newBuilder()
        .setReplica(node.ref(STORED))
        .setOffset(offset)
        .setLength(length)
        .build();
  }

  private static WriteBlockRequest write(Node head, long block, int length, NodeAddress... rest) {
    return WriteBlockRequest.newBuilder()
        .setHeader(
            WriteHeader.newBuilder()
                .setReplica(head.ref(block))
                .setMaxLength(length)
                .addAllDownstream(List.of(rest)))
        .setPacket(TestData.packet(TestData.bytes(block, length), 0, length))
        .setDurability(Durability.CLOSE)
        .build();
  }

  private void expect(MethodDescriptor<?, ?> method, Object request, String token, ErrorCode code)
      throws Exception {
    assertThat(outcome(node.showing(token), method, request))
        .as(method.getBareMethodName())
        .isEqualTo(Optional.ofNullable(code));
  }

  /** Empty if the call succeeds. */
  @SuppressWarnings("unchecked")
  private static <Q, R> Optional<ErrorCode> outcome(
      Channel channel, MethodDescriptor<Q, R> method, Object request) throws Exception {
    CompletableFuture<Optional<ErrorCode>> result = new CompletableFuture<>();
    ClientCall<Q, R> call = channel.newCall(method, CallOptions.DEFAULT);
    call.start(
        new ClientCall.Listener<>() {
          @Override
          public void onMessage(R reply) {
            if (reply instanceof WriteAck ack && ack.hasFailure()) {
              result.complete(Optional.of(ack.getFailure().getCause().getCode()));
            }
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            result.complete(
                status.isOk()
                    ? Optional.empty()
                    : Optional.of(RpcErrors.fromStatus(status.asException(trailers), "it").code()));
          }
        },
        new Metadata());
    call.request(Integer.MAX_VALUE);
    if (request != null) {
      call.sendMessage((Q) request);
    }
    // A unary call's headers are not sent before this.
    call.halfClose();
    return result.get(60, SECONDS);
  }
}
