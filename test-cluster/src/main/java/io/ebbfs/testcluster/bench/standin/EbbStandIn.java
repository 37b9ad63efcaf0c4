package io.ebbfs.testcluster.bench.standin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.proto.Command;
import io.ebbfs.proto.DiskStatus;
import io.ebbfs.proto.Heartbeat;
import io.ebbfs.proto.HeartbeatReply;
import io.ebbfs.proto.HeartbeatServiceGrpc;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.Registration;
import io.ebbfs.proto.ReplicaChange;
import io.ebbfs.proto.ReplicaChange.Kind;
import io.ebbfs.proto.ReportChunk;
import io.ebbfs.proto.TransferFailure;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.roaringbitmap.longlong.LongIterator;
import org.roaringbitmap.longlong.Roaring64Bitmap;

/** One of Ebb's datanodes, as the namenode sees it. The copies that it is asked for never end. */
final class EbbStandIn implements Runnable {
  private static final long RECONNECT_MILLIS = 100;
  private static final int CHUNK_REPLICAS = 10_000;

  private final Config config;
  private final Network network;
  private final Registration.Builder registration;
  private final String diskId = UUID.randomUUID().toString();

  /** What other threads have for this node's own, which alone touches the fields below. */
  private final BlockingQueue<Runnable> inbox = new LinkedBlockingQueue<>();

  private final Roaring64Bitmap blocks = new Roaring64Bitmap();
  private long usedBytes;
  private Heartbeat.Builder news = Heartbeat.newBuilder();

  EbbStandIn(Config config, Network network, String name, HostAndPort address) {
    this.config = config;
    this.network = network;
    this.registration =
        Registration.newBuilder()
            .setHostname("localhost")
            .setRunId(UUID.randomUUID().toString())
            .setAddress(
                NodeAddress.newBuilder()
                    .setId(UUID.randomUUID().toString())
                    .setName(name)
                    .setHost(address.getHost())
                    .setPort(address.getPort())
                    .setTransferPort(address.getPort()));
  }

  String id() {
    return registration.getAddress().getId();
  }

  void store(long block) {
    inbox.add(
        () -> {
          blocks.addLong(block);
          usedBytes += Loader.FILE_BYTES;
          news.addChanges(stored(block));
        });
  }

  private static ReplicaChange stored(long block) {
    return ReplicaChange.newBuilder().setBlockId(block).setLength(Loader.FILE_BYTES).build();
  }

  @Override
  public void run() {
    Credential token = Credential.in(Secrets.of(config).datanodeToken());
    HostAndPort namenode = config.get(Settings.NAMENODE_ADDRESS);
    try {
      while (true) {
        if (Knock.isAnswered(namenode)) {
          ManagedChannel channel = network.channel(namenode, token);
          new Session().run(channel);
          channel.shutdownNow();
        }
        Thread.sleep(RECONNECT_MILLIS);
      }
    } catch (EbbException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private final class Session implements StreamObserver<HeartbeatReply> {
    private boolean ended;
    private long sequence;
    private long challenge;
    private long reportId;
    private long reportedUpTo;

    void run(ManagedChannel channel) throws InterruptedException {
      StreamObserver<Heartbeat> beats = HeartbeatServiceGrpc.newStub(channel).heartbeats(this);
      long interval = config.get(Settings.HEARTBEAT_INTERVAL).toMillis();
      news = Heartbeat.newBuilder().setRegistration(registration);
      while (!ended) {
        beats.onNext(nextBeat());
        long due = System.currentTimeMillis() + interval;
        while (!ended && !hasNews() && System.currentTimeMillis() < due) {
          readInbox(due - System.currentTimeMillis());
        }
      }
    }

    private boolean hasNews() {
      return news.getChangesCount() > 0
          || news.getFailedTransfersCount() > 0
          || news.hasReport()
          || news.getAnsweredChallenge() > 0;
    }

    private void readInbox(long withinMillis) throws InterruptedException {
      Runnable first = inbox.poll(withinMillis, MILLISECONDS);
      if (first != null) {
        List<Runnable> all = new ArrayList<>(List.of(first));
        inbox.drainTo(all);
        all.forEach(Runnable::run);
      }
    }

    private Heartbeat nextBeat() {
      Heartbeat.Builder beat = news;
      news = Heartbeat.newBuilder();
      if (beat.hasReport()) {
        fill(beat.getReportBuilder());
      }
      return beat.setSequence(++sequence)
          .setAnsweredChallenge(challenge)
          .addDisks(
              DiskStatus.newBuilder()
                  .setId(diskId)
                  .setCapacityBytes(Loader.DISK_BYTES)
                  .setUsedBytes(usedBytes)
                  .setRemainingBytes(Loader.DISK_BYTES - usedBytes))
          .build();
    }

    private void fill(ReportChunk.Builder chunk) {
      if (chunk.getReportId() != reportId) {
        reportId = chunk.getReportId();
        reportedUpTo = 0;
      }
      LongIterator rest = blocks.getLongIteratorFrom(reportedUpTo + 1);
      while (rest.hasNext() && chunk.getReplicasCount() < CHUNK_REPLICAS) {
        reportedUpTo = rest.next();
        chunk.addReplicas(stored(reportedUpTo));
      }
      chunk.setLast(!rest.hasNext());
    }

    private void apply(HeartbeatReply reply) {
      if (ended) {
        return;
      }
      if (reply.hasWelcome()) {
        registration.setClusterId(reply.getWelcome().getClusterId());
      }
      reply.getCommandsList().forEach(this::obey);
      if (reply.hasPermit()) {
        news.getReportBuilder().setReportId(reply.getPermit().getReportId());
      }
      if (reply.getChallenge() > 0) {
        challenge = Math.max(challenge, reply.getChallenge());
        news.setAnsweredChallenge(challenge);
      }
    }

    private void obey(Command command) {
      switch (command.getAction()) {
        // A block that is to be recovered has been reported, or is about to be.
        case DNA_TRANSFER, DNA_RECOVERBLOCK -> {}
        case DNA_WITHDRAW -> {
          for (long id : command.getIdsList()) {
            news.addFailedTransfers(TransferFailure.newBuilder().setTransferId(id));
          }
        }
        case DNA_INVALIDATE -> {
          for (long id : command.getIdsList()) {
            blocks.removeLong(id);
            news.addChanges(ReplicaChange.newBuilder().setKind(Kind.ABSENT).setBlockId(id));
          }
        }
        case DNA_REGISTER -> ended = true;
        default -> throw new IllegalStateException("A stand-in cannot obey " + command);
      }
    }

    @Override
    public void onNext(HeartbeatReply reply) {
      inbox.add(() -> apply(reply));
    }

    @Override
    public void onError(Throwable failure) {
      System.err.println("A session ended: " + Status.fromThrowable(failure).getDescription());
      onCompleted();
    }

    @Override
    public void onCompleted() {
      inbox.add(() -> ended = true);
    }
  }
}
