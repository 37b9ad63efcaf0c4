package io.ebbfs.testcluster.sim;

import static com.google.common.collect.Iterables.concat;
import static io.ebbfs.testcluster.sim.History.NEVER;

import io.ebbfs.namenode.replication.Link;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.proto.Command;
import io.ebbfs.proto.Command.Action;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.Heartbeat;
import io.ebbfs.proto.HeartbeatReply;
import io.ebbfs.proto.Registration;
import io.ebbfs.proto.ReplicaChange;
import io.ebbfs.proto.ReplicaChange.Kind;
import io.ebbfs.proto.Transfer;
import io.ebbfs.testcluster.sim.SimNode.Route;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** One heartbeat stream, with the namenode's end of it. The checks listen in here. */
final class Connection implements Link {
  /** The blocks whose deletes are on their way to the datanode, with the epoch of each. */
  final Map<Long, Long> deletes = new HashMap<>();

  private final World world;
  private final SimNode node;
  private final NodeSession session;
  private final NamenodeRun namenode;
  private final Actor datanode;
  private final Pipe beats;
  private final Pipe replies;
  private final Map<Long, Long> challengesSentAt = new HashMap<>();
  private final List<Runnable> behindRegistration = new ArrayList<>();
  private final Map<Long, Long> storedAt = new HashMap<>();
  private boolean registered;
  private boolean ended;

  Connection(World world, SimNode node, NodeSession session, NamenodeRun namenode) {
    this.world = world;
    this.node = node;
    this.session = session;
    this.namenode = namenode;
    this.datanode = node.process();
    this.beats =
        new Pipe(world.events, namenode.process, () -> node.isCut(Route.BEATS, namenode.machine));
    this.replies =
        new Pipe(world.events, datanode, () -> node.isCut(Route.REPLIES, namenode.machine));
    namenode.onKill(() -> replies.send(session::end));
  }

  void beat(Heartbeat beat) {
    long sentAt = world.events.now();
    Runnable apply = () -> whileOpen(core -> apply(core, beat, sentAt));
    if (beat.hasRegistration()) {
      behindRegistration.add(apply);
      beats.send(() -> register(beat.getRegistration()));
      return;
    }
    // TCP would do neither, but a stream's numbers must show a beat that is lost or repeated.
    int times =
        world.events.mishap() && world.events.chance(0.2) ? world.events.oneOf(List.of(0, 2)) : 1;
    for (int i = 0; i < times; i++) {
      beats.send(
          () -> {
            if (registered) {
              apply.run();
            } else {
              behindRegistration.add(apply);
            }
          });
    }
  }

  private void register(Registration registration) {
    namenode.register(
        registration,
        () -> {
          registered = true;
          behindRegistration.forEach(Runnable::run);
        },
        refusal -> whileOpen(core -> close(refusal)));
  }

  private void apply(MonitorCore core, Heartbeat beat, long sentAt) {
    world.events.log(node, "beats to", namenode.machine, beat);
    world.monitorTime.count(() -> core.heartbeat(this, beat));
    if (!ended) {
      long challengedAt = challengesSentAt.getOrDefault(beat.getAnsweredChallenge(), NEVER);
      namenode.witnesses.heard(node, beat, sentAt, challengedAt);
      for (ReplicaChange change :
          concat(beat.getChangesList(), beat.getReport().getReplicasList())) {
        if (change.getLength() > 0 && namenode.leads()) {
          world.history.of(change.getBlockId()).reported(node);
        }
      }
      for (ReplicaChange change : beat.getChangesList()) {
        // A namenode that takes itself for an old copy is right to drop what it cannot place.
        if (change.getKind() == Kind.STORED && !core.safeMode().isOutOfDate()) {
          storedAt.put(change.getBlockId(), sentAt);
        } else if (change.getKind() != Kind.VERIFIED) {
          storedAt.remove(change.getBlockId());
        }
      }
    }
  }

  /**
   * Whether the namenode that runs now has been told on this stream of the replica that is there.
   */
  boolean hasCarried(long block) {
    return !ended
        && namenode.process.isRunning()
        && storedAt.getOrDefault(block, NEVER) > world.history.of(block).on(node).lostAt;
  }

  private void whileOpen(Consumer<MonitorCore> action) {
    namenode.tell(
        core -> {
          if (!ended) {
            action.accept(core);
          }
        });
  }

  /** The datanode closes the stream. */
  void hangUp() {
    replies.close();
    beats.send(this::broke);
  }

  void reset() {
    beats.close();
    replies.close();
    namenode.process.after(world.events.latency(), this::broke);
    datanode.after(world.events.latency(), session::end);
  }

  private void broke() {
    whileOpen(
        core -> {
          ended = true;
          core.linkBroke(this);
        });
  }

  @Override
  public void send(HeartbeatReply reply) {
    world.monitorTime.leaveOut(() -> checkAndSend(reply));
  }

  private void checkAndSend(HeartbeatReply reply) {
    world.events.log(node, "is told by", namenode.machine, reply);
    if (reply.getChallenge() > 0) {
      challengesSentAt.put(reply.getChallenge(), world.events.now());
    }
    for (Command command : reply.getCommandsList()) {
      if (command.getAction() == Action.DNA_INVALIDATE) {
        command.getIdsList().forEach(block -> world.promises.deleteOrdered(namenode, node, block));
        command.getIdsList().forEach(block -> deletes.put(block, reply.getEpoch()));
      }
      for (Transfer transfer : command.getTransfersList()) {
        SimNode target = world.nodeWithId(command.getTarget().getId());
        world.promises.copyOrdered(namenode, transfer, node, target);
      }
    }
    long decidedIn = namenode.epoch();
    replies.send(() -> session.received(reply, decidedIn));
  }

  @Override
  public void close(Failure reason) {
    world.events.log(node, "is hung up on by", namenode.machine, reason);
    ended = true;
    replies.send(() -> session.closed(reason));
  }
}
