package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MILLISECOND;

import io.ebbfs.namenode.nodes.Pool;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.Registration;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A modelled datanode's machine, and all that can befall it. */
final class SimNode {
  private static final long RECONNECT = 300 * MILLISECOND;

  /** What a partition can cut. */
  enum Route {
    BEATS,
    REPLIES,
    /** To and from clients and other datanodes. */
    DATA
  }

  final String id;
  final String name;
  final Storage storage;
  final Rate sending;
  final Rate receiving;

  /** As its next registration will give it. */
  String rack;

  /** As its next registration will give it. */
  String pool = Pool.DEFAULT_NAME;

  /** It asks that its pool be pending, if it is the first to name it. */
  boolean poolPending;

  /** The namenode has said that it can be wiped. */
  boolean released;

  /** As the latest reply had it. */
  boolean refusesCopies;

  /** Of copies, whether or not they arrived. */
  long bytesSent;

  /** It takes orders to copy, and does nothing about them. */
  boolean ignoresTransfers;

  long highestEpoch;
  long highestTxid;
  String clusterId = "";

  private final World world;
  private final Set<Route> cut = EnumSet.noneOf(Route.class);
  private Actor process;
  private int runs;
  private boolean destroyed;
  private final Map<SimNamenode, NodeSession> sessions = new LinkedHashMap<>();

  SimNode(World world, String id, String name, String rack, Hardware hardware) {
    this.world = world;
    this.id = id;
    this.name = name;
    this.rack = rack;
    this.storage = new Storage(world.events, world.history, this, hardware);
    this.sending = new Rate(world.events, hardware.networkRate(), 0);
    this.receiving = new Rate(world.events, hardware.networkRate(), 0);
    this.process = new Actor(world.events);
    process.stop();
  }

  Actor process() {
    return process;
  }

  boolean isRunning() {
    return process.isRunning();
  }

  boolean isDestroyed() {
    return destroyed;
  }

  boolean isCut(Route route) {
    return cut.contains(route);
  }

  boolean isCut(Route route, SimNamenode from) {
    return isCut(route) || from.cutFrom.contains(this);
  }

  /** Whether a delete of the block, of this epoch or a later one, may yet be carried out. */
  boolean owesDelete(long block, long epoch) {
    return sessions.values().stream().anyMatch(session -> session.owesDelete(block, epoch));
  }

  /** To the leader. */
  boolean hasJustReported(long block) {
    NamenodeRun leader = world.namenodes.leader();
    NodeSession session = sessions.get(leader.machine);
    return session != null && session.connection.hasCarried(block);
  }

  /** Before it acts on a higher epoch, it drops every command of the earlier ones. */
  void see(long epoch) {
    if (epoch > highestEpoch) {
      highestEpoch = epoch;
      sessions.values().forEach(NodeSession::dropCommands);
    }
  }

  /** A standby shows the epoch 0. */
  boolean isCurrent(long epoch) {
    return epoch != 0 && epoch == highestEpoch;
  }

  Registration registration() {
    return Registration.newBuilder()
        .setAddress(
            NodeAddress.newBuilder()
                .setId(id)
                .setName(name)
                .setHost(name)
                .setPort(9866)
                .setRack(rack)
                .setPool(pool))
        .setPoolPending(poolPending)
        .setHostname(name + ".example")
        .setClusterId(clusterId)
        .setRunId("run" + runs)
        .setHighestEpoch(highestEpoch)
        .setHighestTxid(highestTxid)
        .build();
  }

  void start() {
    if (!isRunning() && !destroyed) {
      log("starts");
      runs++;
      process = new Actor(world.events);
      storage.reportTo(change -> sessions.values().forEach(session -> session.report(change)));
      for (SimNamenode namenode : world.namenodes.all()) {
        process.after(world.events.latency(), () -> connect(namenode));
      }
    }
  }

  private void connect(SimNamenode to) {
    if (to.run().process.isRunning() && !isCut(Route.BEATS, to) && !isCut(Route.REPLIES, to)) {
      NodeSession session = new NodeSession(world, this, to.run());
      sessions.put(to, session);
      session.open();
    } else {
      sessionEnded(to);
    }
  }

  void sessionEnded(SimNamenode with) {
    sessions.remove(with);
    process.after(world.events.about(RECONNECT), () -> connect(with));
  }

  /** As by kill -9: the kernel closes its connections, and keeps what was flushed. */
  void kill() {
    log("is killed");
    sessions.values().forEach(session -> session.connection.hangUp());
    halt(/* powerLost= */ false);
  }

  /** Nobody is told, and what was not synced may be lost. */
  void cutPower() {
    log("loses power");
    halt(/* powerLost= */ true);
  }

  private void halt(boolean powerLost) {
    process.stop();
    sessions.clear();
    storage.crash(powerLost);
  }

  /** It loses power and its disks, for good. */
  void destroy() {
    cutPower();
    emptyDisks();
    destroyed = true;
  }

  /** The replicas vanish behind the process's back. */
  void emptyDisks() {
    log("has its disks emptied");
    storage.all().forEach(storage::lose);
  }

  void pause() {
    log("is paused");
    process.pause();
  }

  void resume() {
    log("resumes");
    process.resume();
  }

  void cut(Route... routes) {
    log("is cut off:", (Object[]) routes);
    cut.addAll(List.of(routes));
  }

  void reconnect() {
    log("is no longer cut off");
    cut.clear();
  }

  /** Both ends learn that each heartbeat stream broke, and what was on its way is lost. */
  void resetConnection() {
    log("has its connections reset");
    sessions.values().forEach(session -> session.connection.reset());
  }

  void failDisk(SimDisk disk) {
    log("loses", disk.id);
    disk.failed = true;
    storage.all().stream().filter(replica -> replica.disk.equals(disk)).forEach(storage::lose);
    sessions.values().forEach(NodeSession::beatSoon);
  }

  void setFull(boolean full) {
    log(full ? "is full" : "has room again");
    storage.disks.forEach(disk -> disk.full = full);
  }

  /** A closed replica goes bad, and nobody knows yet. */
  void rot(long block) {
    SimReplica replica = storage.find(block);
    if (replica != null && !replica.open) {
      log("has a rotten replica of", block);
      replica.rotten = true;
    }
  }

  /** The scanner re-reads every replica. */
  void scan() {
    process.after(0, () -> storage.all().forEach(storage::recheck));
  }

  private void log(String what, Object... details) {
    world.events.log(this, what, details);
  }

  @Override
  public String toString() {
    return id;
  }
}
