package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MICROSECOND;
import static io.ebbfs.testcluster.sim.Events.MILLISECOND;
import static io.ebbfs.testcluster.sim.Events.SECOND;

import io.ebbfs.proto.Command;
import io.ebbfs.proto.Command.Action;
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

  /** The terms of a reply's commands. Only the checks know in which epoch they were decided. */
  private record Order(long epoch, long startBy, long decidedIn) {}

  final Connection connection;

  private final World world;
  private final Events events;
  private final SimNode node;
  private final NamenodeRun namenode;
  private final Actor process;
  private final Queue<ReplicaChange> changes = new ArrayDeque<>();
  private final List<TransferFailure> failures = new ArrayList<>();
  private final Queue<ReportPermit> permits = new ArrayDeque<>();
  private final Map<Long, Long> lastListedByReport = new HashMap<>();
  private final Map<Long, SimTransfer> transfers = new LinkedHashMap<>();
  private final List<Long> beatsSentAt = new ArrayList<>();

  /** The deletes that it has accepted and not yet got to. */
  private final Map<Long, Order> queuedDeletes = new LinkedHashMap<>();

  private long shownEpoch;
  private boolean welcomed;
  private long interval = SECOND;
  private long repliedAt;
  private long challenge;
  private long answeredChallenge;
  private boolean beatPlanned;
  private boolean ended;

  NodeSession(World world, SimNode node, NamenodeRun namenode) {
    this.world = world;
    this.events = world.events;
    this.node = node;
    this.namenode = namenode;
    this.process = node.process();
    this.connection = new Connection(world, node, this, namenode);
    this.repliedAt = events.now();
  }

  void open() {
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

  void report(ReplicaChange change) {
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
    // An answer is a witness for a proof, which a namenode that has been replaced must not get.
    answeredChallenge = node.isCurrent(shownEpoch) ? challenge : answeredChallenge;
    connection.beat(beat.setAnsweredChallenge(answeredChallenge).build());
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

  void received(HeartbeatReply reply, long decidedIn) {
    if (ended) {
      return;
    }
    repliedAt = events.now();
    if (reply.hasWelcome()) {
      welcomed = true;
      node.clusterId = reply.getWelcome().getClusterId();
      interval = reply.getWelcome().getHeartbeatIntervalMillis() * MILLISECOND;
    }
    if (reply.getEpoch() != shownEpoch) {
      shownEpoch = reply.getEpoch();
      challenge = 0;
      answeredChallenge = 0;
    }
    node.see(shownEpoch);
    node.highestTxid = Math.max(node.highestTxid, reply.getTxid());
    boolean current = node.isCurrent(shownEpoch);
    long sentAt = beatsSentAt.get((int) Math.max(0, reply.getSequence() - 1));
    long startBy = current ? sentAt + reply.getExpiresAfterMillis() * MILLISECOND : -1;
    Order order = new Order(shownEpoch, startBy, decidedIn);
    if (current) {
      node.refusesCopies = reply.getRefuseCopies();
    }
    for (Command command : reply.getCommandsList()) {
      // A copy or a delete that is refused is answered as one that has expired.
      boolean expires =
          command.getAction() == Action.DNA_TRANSFER
              || command.getAction() == Action.DNA_INVALIDATE;
      if (current || expires) {
        obey(command, order);
      }
      world.history.refusedCommands += !current && expires ? 1 : 0;
    }
    if (reply.hasPermit()) {
      permits.add(reply.getPermit());
      beatSoon();
    }
    if (current && reply.getChallenge() > 0) {
      challenge = Math.max(challenge, reply.getChallenge());
      beatSoon();
    }
  }

  private void obey(Command command, Order order) {
    switch (command.getAction()) {
      case DNA_TRANSFER -> {
        SimNode target = world.nodeWithId(command.getTarget().getId());
        command.getTransfersList().forEach(copy -> transfer(copy, target, order));
      }
      case DNA_WITHDRAW ->
          command.getIdsList().stream()
              .map(transfers::get)
              .filter(Objects::nonNull)
              .forEach(SimTransfer::withdraw);
      case DNA_INVALIDATE -> command.getIdsList().forEach(block -> delete(block, order));
      case DNA_RECOVERBLOCK -> command.getIdsList().forEach(node.storage::recover);
      case DNA_VERIFY -> command.getIdsList().forEach(block -> verify(block, order));
      case DNA_REGISTER -> end();
      case DNA_SHUTDOWN -> node.kill();
      default -> throw new IllegalArgumentException("Unknown command " + command);
    }
  }

  private void transfer(Transfer copy, SimNode target, Order order) {
    if (events.now() <= order.startBy()) {
      world.promises.obeyed(node, order.decidedIn());
    }
    SimTransfer transfer = new SimTransfer(events, node, target, copy, this::transferFailed);
    transfers.put(copy.getId(), transfer);
    transfer.start(order.startBy());
  }

  private void transferFailed(TransferFailure failure) {
    failures.add(failure);
    beatSoon();
  }

  private void delete(long block, Order order) {
    connection.deletes.remove(block, order.epoch());
    if (!node.isCurrent(order.epoch())) {
      reportDropped(block);
      return;
    }
    queuedDeletes.put(block, order);
    process.after(events.about(world.setup.deleteNanos()), () -> carryOutDelete(block, order));
  }

  private void carryOutDelete(long block, Order order) {
    if (!queuedDeletes.remove(block, order)) {
      return;
    }
    if (events.now() > order.startBy()) {
      reportDropped(block);
      return;
    }
    world.promises.obeyed(node, order.decidedIn());
    world.promises.deleting(node, block);
    node.storage.delete(block);
  }

  private void reportDropped(long block) {
    report(ReplicaChange.newBuilder().setKind(Kind.DELETE_DROPPED).setBlockId(block).build());
  }

  boolean owesDelete(long block, long epoch) {
    Order queued = queuedDeletes.get(block);
    return (queued != null && queued.epoch() >= epoch)
        || connection.deletes.getOrDefault(block, -1L) >= epoch;
  }

  void dropCommands() {
    queuedDeletes.keySet().forEach(this::reportDropped);
    queuedDeletes.clear();
    transfers.values().forEach(SimTransfer::withdraw);
  }

  private void verify(long block, Order order) {
    SimReplica replica = node.storage.find(block);
    long beganAt = events.now();
    process.after(
        replica == null ? 0 : replica.disk.rate.book(replica.length),
        () -> {
          if (ended || !node.isCurrent(order.epoch()) || (replica != null && replica.disk.failed)) {
            return;
          }
          if (Objects.equals(replica, node.storage.find(block))) {
            node.storage.verify(block, beganAt);
          } else {
            verify(block, order);
          }
        });
  }

  /** The namenode has closed the stream. */
  void closed(Failure reason) {
    // A refused registration shows no epoch, so the real node asks the namenode for its role.
    boolean binding =
        !world.namenodes.arePair()
            || (welcomed ? node.isCurrent(shownEpoch) : namenode.epoch() >= node.highestEpoch);
    if (!ended && binding && reason.getCode() == ErrorCode.REFUSED) {
      node.kill();
    } else {
      end();
    }
  }

  void end() {
    if (!ended && process.isRunning()) {
      ended = true;
      queuedDeletes.clear();
      transfers.values().stream().filter(SimTransfer::isPaced).forEach(SimTransfer::withdraw);
      connection.hangUp();
      node.sessionEnded(namenode.machine);
    }
  }
}
