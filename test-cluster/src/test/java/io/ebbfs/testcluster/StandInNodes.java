package io.ebbfs.testcluster;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.proto.DiskStatus;
import io.ebbfs.proto.Heartbeat;
import io.ebbfs.proto.HeartbeatReply;
import io.ebbfs.proto.HeartbeatServiceGrpc;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.Registration;
import io.ebbfs.proto.ReportChunk;
import io.grpc.ManagedChannel;
import io.grpc.stub.StreamObserver;
import java.util.Random;
import java.util.UUID;

/** Many datanodes that have a session with a real namenode, and claim space but store nothing. */
final class StandInNodes implements AutoCloseable {
  private static final int PER_RACK = 40;
  private static final long DISK_BYTES = 48L << 40;

  private final Network network;
  private final ManagedChannel channel;

  StandInNodes(Config config, int count) throws EbbException {
    network = new Network("stand-ins", config);
    channel =
        network.channel(
            config.get(Settings.NAMENODE_ADDRESS),
            Credential.in(Secrets.of(config).datanodeToken()));
    Random random = new Random(1);
    for (int i = 0; i < count; i++) {
      int rack = i / PER_RACK + 1;
      boolean old = rack <= 10;
      NodeAddress address =
          NodeAddress.newBuilder()
              .setId(UUID.randomUUID().toString())
              .setName("node" + (i + 1))
              // With the port 0, so that nothing can be sent to them.
              .setHost("127.1.%d.%d".formatted(rack, i % PER_RACK + 1))
              .setRack("/hall/r" + rack)
              .setPool(old ? "gen1" : "gen2")
              .build();
      new Session((long) (DISK_BYTES * random.nextDouble(old ? 0.6 : 0.2, old ? 0.85 : 0.5)))
          .begin(address);
    }
  }

  @Override
  public void close() {
    channel.shutdownNow();
    network.close();
  }

  /** Beats whenever its last beat has been answered, which the namenode does once an interval. */
  private final class Session implements StreamObserver<HeartbeatReply> {
    private final DiskStatus disk;
    private StreamObserver<Heartbeat> beats;
    private long sequence;
    private long challenge;

    Session(long usedBytes) {
      disk =
          DiskStatus.newBuilder()
              .setId("disk")
              .setCapacityBytes(DISK_BYTES)
              .setUsedBytes(usedBytes)
              .setRemainingBytes(DISK_BYTES - usedBytes)
              .build();
    }

    synchronized void begin(NodeAddress address) {
      beats = HeartbeatServiceGrpc.newStub(channel).heartbeats(this);
      send(
          Heartbeat.newBuilder()
              .setRegistration(
                  Registration.newBuilder()
                      .setAddress(address)
                      .setHostname(address.getName())
                      .setRunId(address.getId())));
    }

    @Override
    public synchronized void onNext(HeartbeatReply reply) {
      challenge = Math.max(challenge, reply.getChallenge());
      if (reply.hasPermit()) {
        long report = reply.getPermit().getReportId();
        send(
            Heartbeat.newBuilder()
                .setReport(ReportChunk.newBuilder().setReportId(report).setLast(true)));
      } else if (reply.getChallenge() > 0 || reply.getSequence() == sequence) {
        send(Heartbeat.newBuilder());
      }
    }

    private void send(Heartbeat.Builder beat) {
      beats.onNext(
          beat.setSequence(++sequence).addDisks(disk).setAnsweredChallenge(challenge).build());
    }

    /** The node turns stale, which the test sees. */
    @Override
    public void onError(Throwable cause) {}

    @Override
    public void onCompleted() {}
  }
}
