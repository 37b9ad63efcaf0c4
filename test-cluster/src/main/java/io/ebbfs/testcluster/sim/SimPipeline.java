package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.SECOND;

import io.ebbfs.proto.AddBlockResponse;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import io.ebbfs.proto.WrittenBlock;
import io.ebbfs.testcluster.sim.SimNode.Route;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The datanodes that one open block is written to. It has one packet on its way at a time. */
final class SimPipeline {
  private static final long SILENCE = 3 * SECOND;

  final long block;

  private final World world;
  private final Events events;
  private final Actor writer;
  private final List<SimNode> members;
  private final List<Actor> processes;
  private long sent;
  private long acknowledged;
  private @Nullable Packet inFlight;
  private boolean ended;

  private final class Packet {
    final long from = sent;
    final long to;
    final Durability durability;
    final Runnable done;
    final Consumer<Optional<SimNode>> broken;
    int reached;

    Packet(long bytes, Durability durability, Runnable done, Consumer<Optional<SimNode>> broken) {
      this.to = from + bytes;
      this.durability = durability;
      this.done = done;
      this.broken = broken;
    }
  }

  SimPipeline(World world, Actor writer, AddBlockResponse allocated) {
    this.world = world;
    this.events = world.events;
    this.writer = writer;
    this.block = allocated.getBlockId();
    this.members =
        allocated.getPipelineList().stream().map(n -> world.nodeWithId(n.getId())).toList();
    this.processes = members.stream().map(SimNode::process).toList();
  }

  WrittenBlock acknowledged() {
    return WrittenBlock.newBuilder().setId(block).setLength(acknowledged).build();
  }

  /** If it breaks, {@code broken} gets the member to blame, unless that had closed its replica. */
  void send(long bytes, Durability durability, Runnable done, Consumer<Optional<SimNode>> broken) {
    Packet packet = new Packet(bytes, durability, done, broken);
    inFlight = packet;
    sent = packet.to;
    forward(packet);
  }

  private void forward(Packet packet) {
    int hop = packet.reached;
    if (hop == members.size()) {
      writer.after(events.latency(), () -> acknowledge(packet));
      return;
    }
    SimNode member = members.get(hop);
    long takes = member.receiving.book(packet.to - packet.from) + events.latency();
    writer.after(
        processes.get(hop).isRunning() ? takes + SILENCE : takes,
        () -> {
          if (packet.reached == hop) {
            fail(packet, Optional.of(member));
          }
        });
    if (!member.isCut(Route.DATA)) {
      processes.get(hop).after(takes, () -> receive(packet, member));
    }
  }

  private void receive(Packet packet, SimNode member) {
    Storage storage = member.storage;
    SimReplica replica = storage.find(block);
    if (packet.from == 0 ? storage.refuses(block) : replica != null && !replica.open) {
      writer.after(events.latency(), () -> fail(packet, Optional.empty()));
      return;
    }
    SimDisk disk = packet.from == 0 ? storage.roomFor(packet.to, "", 0) : null;
    replica = disk == null ? replica : storage.create(block, disk);
    if (replica == null || replica.disk.remaining() < packet.to - packet.from) {
      writer.after(events.latency(), () -> fail(packet, Optional.of(member)));
      return;
    }
    replica.resize(packet.to);
    replica.flushed = packet.durability == Durability.BUFFER ? replica.flushed : packet.to;
    replica.synced = packet.durability == Durability.SYNC ? packet.to : replica.synced;
    if (packet.durability == Durability.CLOSE || ended) {
      storage.close(block);
    }
    packet.reached++;
    forward(packet);
  }

  private void acknowledge(Packet packet) {
    if (packet.equals(inFlight)) {
      inFlight = null;
      acknowledged = packet.to;
      world.history.of(block).acknowledged = acknowledged;
      packet.done.run();
    }
  }

  private void fail(Packet packet, Optional<SimNode> blamed) {
    if (packet.equals(inFlight)) {
      end();
      packet.broken.accept(blamed);
    }
  }

  /** The stream ends, and each member closes its replica once it has noticed. */
  void end() {
    inFlight = null;
    ended = true;
    for (int i = 0; i < members.size(); i++) {
      SimNode member = members.get(i);
      long noticed = member.isCut(Route.DATA) ? SILENCE : events.latency();
      processes.get(i).after(noticed, () -> member.storage.close(block));
    }
  }
}
