package io.ebbfs.namenode.replication;

import com.google.common.collect.Comparators;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.proto.Command.Action;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.HeartbeatReply;
import io.ebbfs.proto.Welcome;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The open heartbeat streams. Every command leaves through here, at the end of its turn. */
final class Sessions {
  private static final Duration SHORTEST_EXPIRY = Duration.ofSeconds(30);

  private final Map<Datanode, Session> byNode = new LinkedHashMap<>();
  private final Map<Link, Session> byLink = new HashMap<>();
  private final Set<Session> withNews = new LinkedHashSet<>();
  private final HeartbeatReply.Builder common = HeartbeatReply.newBuilder();
  private final Welcome.Builder welcome = Welcome.newBuilder();
  private final MonitorTime time;
  private final Duration interval;
  private boolean outOfDate;
  private boolean standby;
  private long lastChallenge;

  Sessions(MonitorTime time, Timing timing) {
    this.time = time;
    this.interval = timing.heartbeat();
    welcome.setHeartbeatIntervalMillis(Math.max(1, interval.toMillis()));
    common.setExpiresAfterMillis(Comparators.max(timing.staleAfter(), SHORTEST_EXPIRY).toMillis());
  }

  void setClusterId(String clusterId) {
    welcome.setClusterId(clusterId);
  }

  void setEpoch(long epoch) {
    common.setEpoch(epoch);
  }

  void setTxid(long txid) {
    common.setTxid(txid);
  }

  /**
   * An out-of-date namenode shows no epoch, so no datanode obeys it or prefers it to the real one.
   */
  void setOutOfDate(boolean outOfDate) {
    this.outOfDate = outOfDate;
  }

  /** Nor does a standby. Each node hears of the change at once. */
  void setStandby(boolean standby) {
    this.standby = standby;
    withNews.addAll(byNode.values());
  }

  private HeartbeatReply.Builder commonFields() {
    return outOfDate || standby ? common.clone().clearEpoch().clearTxid() : common.clone();
  }

  Session open(Datanode node, Link link) {
    Session session = new Session(node, link, withNews::add);
    byNode.put(node, session);
    byLink.put(link, session);
    session.reply().setWelcome(welcome);
    return session;
  }

  /** Ends a session. Of what it held, only {@code farewell} is sent. */
  void close(Session session, Action farewell, Failure reason) {
    drop(session);
    HeartbeatReply.Builder last = commonFields().setSequence(session.sequence());
    last.addCommandsBuilder().setAction(farewell).setReason(reason.getMessage());
    session.link().send(last.build());
    // A refusal would end the datanode's run, which is for the active to decide.
    session
        .link()
        .close(standby ? reason.toBuilder().setCode(ErrorCode.NOT_READY).build() : reason);
  }

  void drop(Session session) {
    byNode.remove(session.node());
    byLink.remove(session.link());
    withNews.remove(session);
  }

  @Nullable Session of(Datanode node) {
    return byNode.get(node);
  }

  @Nullable Session on(Link link) {
    return byLink.get(link);
  }

  /** Adds an id to a command for the node, if it is connected. */
  void tell(Datanode node, Action action, long id) {
    Session session = byNode.get(node);
    if (session != null && !standby) {
      session.command(action).addIds(id);
    }
  }

  /** Ends the hold on the node's reply, if it is connected. */
  void wake(Datanode node) {
    Session session = byNode.get(node);
    if (session != null) {
      withNews.add(session);
    }
  }

  /** A number that no node can have answered yet. */
  long newChallenge() {
    return ++lastChallenge;
  }

  /** See {@link Session#witness}. */
  boolean witness(Datanode node, long challenge) {
    Session session = byNode.get(node);
    return session != null && session.witness(challenge);
  }

  /** Ends the hold on replies whose interval is over. */
  void tick() {
    for (Session session : byNode.values()) {
      // A silent node gets no more, or its replies would pile up unread.
      if (session.node().isLive() && time.hasPassed(interval, session.repliedAt())) {
        withNews.add(session);
      }
    }
  }

  void flush() {
    if (!withNews.isEmpty()) {
      HeartbeatReply shared = commonFields().build();
      withNews.forEach(session -> session.flush(shared, time.now()));
      withNews.clear();
    }
  }
}
