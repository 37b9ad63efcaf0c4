package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MICROSECOND;
import static io.ebbfs.testcluster.sim.Events.MILLISECOND;
import static io.ebbfs.testcluster.sim.Events.SECOND;

import io.ebbfs.proto.Command;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.Heartbeat;
import io.ebbfs.proto.HeartbeatReply;
import io.ebbfs.proto.ReplicaChange;
import io.ebbfs.proto.ReplicaChange.Kind;
import io.ebbfs.proto.ReportChunk;
import io.ebbfs.proto.ReportPermit;
import io.ebbfs.proto.Transfer;
import io.ebbfs.proto.TransferFailure;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;

/** A modelled datanode's side of one heartbeat stream, as heartbeat.proto describes it. */
final class NodeSession {
  private static final int SILENT_INTERVALS = 10;

  final Connection connection;

  private final World world;
  private final Events events;
  private final SimNode node;
  private final Actor process;
  private final Queue<ReplicaChange> changes = new ArrayDeque<>();
  private final List<TransferFailure> failures = new ArrayList<>();
  private final Queue<ReportPermit> permits = new ArrayDeque<>();
  private final Map<Long, Long> lastListedByReport = new HashMap<>();
  private final Map<Long, SimTransfer> transfers = new LinkedHashMap<>();
  private final List<Long> beatsSentAt = new ArrayList<>();
  private long interval = SECOND;
  private long repliedAt;
  private long challenge;
  private boolean beatPlanned;
  private boolean ended;

  NodeSession(World world, SimNode node, NamenodeRun namenode) {
    this.world = world;
    this.events = world.events;
    this.node = node;
    this.process = node.process();
    this.connection = new Connection(world, node, this, namenode);
    this.repliedAt = events.now();
  }

  void open() {
    node.storage.reportTo(this::report);
    keepBeating();
  }

  private void keepBeating() {
    if (events.now() - repliedAt > SILENT_INTERVALS * interval) {
      end();
    }
    if (!ended) {
      beat();
      process.after(interval, this::keepBeating);
    }
  }

  private void report(ReplicaChange change) {
    if (!ended) {
      changes.add(change);
      beatSoon();
    }
  }

  void beatSoon() {
    if (!beatPlanned) {
      beatPlanned = true;
      process.after(
          events.about(50 * MICROSECOND),
          () -> {
            beatPlanned = false;
            if (!ended) {
              beat();
            }
          });
    }
  }

  private void beat() {
    beatsSentAt.add(events.now());
    Heartbeat.Builder beat = Heartbeat.newBuilder().setSequence(beatsSentAt.size());
    if (beatsSentAt.size() == 1) {
      beat.setRegistration(node.registration());
    }
    node.storage.disks.forEach(disk -> beat.addDisks(disk.status()));
    beat.addAllChanges(changes).addAllFailedTransfers(failures);
    changes.clear();
    failures.clear();
    if (!permits.isEmpty()) {
      beat.setReport(chunk(permits.remove()));
    }
    connection.beat(beat.setAnsweredChallenge(challenge).build());
    if (!permits.isEmpty()) {
      beatSoon();
    }
  }

  private ReportChunk chunk(ReportPermit permit) {
    long report = permit.getReportId();
    int limit = world.setup.chunkReplicas();
    List<ReplicaChange> replicas =
        node.storage.list(permit.getDiskId(), lastListedByReport.getOrDefault(report, 0L), limit);
    replicas.forEach(replica -> lastListedByReport.put(report, replica.getBlockId()));
    return ReportChunk.newBuilder()
        .setReportId(report)
        .addAllReplicas(replicas)
        .setLast(replicas.size() < limit)
        .build();
  }

  void received(HeartbeatReply reply) {
    if (ended) {
      return;
    }
    repliedAt = events.now();
    if (reply.hasWelcome()) {
      node.clusterId = reply.getWelcome().getClusterId();
      interval = reply.getWelcome().getHeartbeatIntervalMillis() * MILLISECOND;
    }
    node.highestEpoch = Math.max(node.highestEpoch, reply.getEpoch());
    node.highestTxid = Math.max(node.highestTxid, reply.getTxid());
    boolean current = reply.getEpoch() == node.highestEpoch;
    node.refusesCopies = reply.getRefuseCopies();
    long sentAt = beatsSentAt.get((int) Math.max(0, reply.getSequence() - 1));
    long startBy = current ? sentAt + reply.getExpiresAfterMillis() * MILLISECOND : -1;
    reply.getCommandsList().forEach(command -> obey(command, startBy));
    if (reply.hasPermit()) {
      permits.add(reply.getPermit());
      beatSoon();
    }
    if (current && reply.getChallenge() > 0) {
      challenge = Math.max(challenge, reply.getChallenge());
      beatSoon();
    }
  }

  private void obey(Command command, long startBy) {
    switch (command.getAction()) {
      case DNA_TRANSFER -> {
        SimNode target = world.nodeWithId(command.getTarget().getId());
        command.getTransfersList().forEach(order -> transfer(order, target, startBy));
      }
      case DNA_WITHDRAW ->
          command.getIdsList().stream()
              .map(transfers::get)
              .filter(Objects::nonNull)
              .forEach(SimTransfer::withdraw);
      case DNA_INVALIDATE -> command.getIdsList().forEach(block -> delete(block, startBy));
      case DNA_RECOVERBLOCK -> command.getIdsList().forEach(node.storage::recover);
      case DNA_VERIFY -> command.getIdsList().forEach(this::verify);
      case DNA_REGISTER -> end();
      case DNA_SHUTDOWN -> node.kill();
      default -> throw new IllegalArgumentException("Unknown command " + command);
    }
  }

  private void transfer(Transfer order, SimNode target, long startBy) {
    SimTransfer transfer = new SimTransfer(events, node, target, order, this::transferFailed);
    transfers.put(order.getId(), transfer);
    transfer.start(startBy);
  }

  private void transferFailed(TransferFailure failure) {
    failures.add(failure);
    beatSoon();
  }

  private void delete(long block, long startBy) {
    connection.deletes.remove(block);
    node.queuedDeletes.put(block, this);
    process.after(
        events.about(world.setup.deleteNanos()),
        () -> {
          if (node.queuedDeletes.remove(block, this) && events.now() <= startBy) {
            node.storage.delete(block);
          } else {
            report(
                ReplicaChange.newBuilder().setKind(Kind.DELETE_DROPPED).setBlockId(block).build());
          }
        });
  }

  private void verify(long block) {
    SimReplica replica = node.storage.find(block);
    long beganAt = events.now();
    process.after(
        replica == null ? 0 : replica.disk.rate.book(replica.length),
        () -> {
          if (ended || (replica != null && replica.disk.failed)) {
            return;
          }
          if (Objects.equals(replica, node.storage.find(block))) {
            node.storage.verify(block, beganAt);
          } else {
            verify(block);
          }
        });
  }

  /** The namenode has closed the stream. */
  void closed(Failure reason) {
    if (!ended && reason.getCode() == ErrorCode.REFUSED) {
      node.kill();
    } else {
      end();
    }
  }

  void end() {
    if (!ended && process.isRunning()) {
      ended = true;
      node.queuedDeletes.clear();
      transfers.values().stream().filter(SimTransfer::isPaced).forEach(SimTransfer::withdraw);
      connection.hangUp();
      node.sessionEnded();
    }
  }
}
