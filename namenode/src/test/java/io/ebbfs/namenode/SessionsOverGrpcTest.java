package io.ebbfs.namenode;

import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.rpc.Headers;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.proto.AdminServiceGrpc;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.DiskStatus;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.Heartbeat;
import io.ebbfs.proto.HeartbeatReply;
import io.ebbfs.proto.HeartbeatServiceGrpc;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.Registration;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sessions whose first beats race with the commit of their registration. */
class SessionsOverGrpcTest {
  private final Network network = new Network("test", Config.defaults());
  private NameNode namenode;
  private ManagedChannel channel;
  private Secrets secrets;

  /** A datanode that sends one beat. */
  private final class Caller implements StreamObserver<HeartbeatReply> {
    final CompletableFuture<Boolean> welcomed = new CompletableFuture<>();
    final CompletableFuture<Boolean> ended = new CompletableFuture<>();
    final StreamObserver<Heartbeat> beats =
        HeartbeatServiceGrpc.newStub(as(secrets.datanodeToken())).heartbeats(this);
    final int port;
    volatile boolean frozen;

    Caller(String id, int port, boolean diskFailed) {
      this.port = port;
      NodeAddress.Builder address =
          NodeAddress.newBuilder().setId(id).setName(id).setHost("127.0.0.1").setPort(port);
      beats.onNext(
          Heartbeat.newBuilder()
              .setSequence(1)
              .setRegistration(Registration.newBuilder().setAddress(address).setRunId("run" + port))
              .addDisks(DiskStatus.newBuilder().setId("disk").setFailed(diskFailed))
              .build());
    }

    @Override
    public void onNext(HeartbeatReply reply) {
      if (reply.getRollCall() && !frozen) {
        beats.onNext(Heartbeat.newBuilder().setSequence(2).build());
      }
      welcomed.complete(true);
    }

    @Override
    public void onError(Throwable failure) {
      onCompleted();
    }

    @Override
    public void onCompleted() {
      ended.complete(true);
      welcomed.complete(false);
    }
  }

  @BeforeEach
  void start(@TempDir Path dir) throws IOException {
    Config config =
        Config.of(
            dir,
            Map.of(Settings.NAME_DIR.key(), "nn", Settings.NAMENODE_ADDRESS.key(), "127.0.0.1:0"));
    secrets = Secrets.of(config);
    secrets.createIfMissing();
    NameNode.format(config);
    namenode = NameNode.start(config, name -> List.of(), InstantSource.system());
    channel = network.channel(namenode.address());
  }

  @AfterEach
  void stop() {
    channel.shutdownNow();
    namenode.close();
    network.close();
  }

  private Channel as(Path token) {
    return ClientInterceptors.intercept(channel, Headers.showing(Credential.in(token)));
  }

  private DatanodeReport reportOf(String id) {
    return AdminServiceGrpc.newBlockingStub(as(secrets.token()))
        .getReport(Empty.getDefaultInstance())
        .getDatanodesList()
        .stream()
        .filter(node -> node.getAddress().getId().equals(id))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void aFirstBeatIsHeardEvenIfItIsTheLast() {
    Caller dying = new Caller("dn1", 1, true);
    dying.beats.onCompleted();

    assertThat(dying.ended).succeedsWithin(Duration.ofSeconds(30));
    assertThat(reportOf("dn1").getFailedDisks()).isEqualTo(1);
  }

  @Test
  void aNodeMovesPastItsSilentOldSessionButNotPastALiveOne() {
    Caller old = new Caller("dn1", 1, false);
    assertThat(old.welcomed.join()).isTrue();
    assertThat(new Caller("dn1", 2, false).welcomed.join()).isFalse();
    assertThat(old.ended).isNotDone();

    old.frozen = true;
    assertThat(new Caller("dn1", 3, false).welcomed.join()).isTrue();
    assertThat(reportOf("dn1").getAddress().getPort()).isEqualTo(3);
    assertThat(old.ended).succeedsWithin(Duration.ofSeconds(30));
  }

  @Test
  void ofTwinsThatRegisterTogetherOnlyTheOneThatReadersAreSentToKeepsItsSession() {
    for (int pair = 1; pair <= 10; pair++) {
      String id = "dn" + pair;
      List<Caller> twins =
          List.of(new Caller(id, 2 * pair, false), new Caller(id, 2 * pair + 1, false));
      twins.forEach(twin -> twin.welcomed.join());
      int port = reportOf(id).getAddress().getPort();

      Awaitility.await()
          .until(() -> twins.stream().allMatch(twin -> twin.port == port || twin.ended.isDone()));
    }
  }
}
