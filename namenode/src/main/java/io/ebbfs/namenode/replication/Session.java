package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.proto.Command;
import io.ebbfs.proto.Command.Action;
import io.ebbfs.proto.HeartbeatReply;
import io.ebbfs.proto.Transfer;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** One datanode's heartbeat stream, and the reply that is being held for it. */
final class Session {
  private final Datanode node;
  private final Link link;
  private final Consumer<Session> onNews;
  private final Map<Datanode, Command.Builder> transfersByTarget = new LinkedHashMap<>();
  private final Map<Action, Command.Builder> commands = new EnumMap<>(Action.class);
  private final HeartbeatReply.Builder held = HeartbeatReply.newBuilder();
  private long sequence;
  private long askedChallenge;
  private long answeredChallenge;
  private long repliedAt;

  Session(Datanode node, Link link, Consumer<Session> onNews) {
    this.node = node;
    this.link = link;
    this.onNews = onNews;
  }

  Datanode node() {
    return node;
  }

  Link link() {
    return link;
  }

  /** Returns false if the beat is not the next one, so that something was lost or repeated. */
  boolean accept(long beatSequence) {
    if (beatSequence != sequence + 1) {
      return false;
    }
    sequence = beatSequence;
    return true;
  }

  void answered(long challenge) {
    answeredChallenge = Math.max(answeredChallenge, challenge);
  }

  /** Whether the node has flushed its reports since this challenge. If not, it is asked to. */
  boolean witness(long challenge) {
    if (askedChallenge < challenge) {
      askedChallenge = challenge;
      reply().setChallenge(challenge);
    }
    return answeredChallenge >= challenge;
  }

  void transfer(Datanode target, Transfer transfer) {
    onNews.accept(this);
    transfersByTarget
        .computeIfAbsent(
            target,
            to -> Command.newBuilder().setAction(Action.DNA_TRANSFER).setTarget(to.address()))
        .addTransfers(transfer);
  }

  Command.Builder command(Action action) {
    onNews.accept(this);
    return commands.computeIfAbsent(action, unused -> Command.newBuilder().setAction(action));
  }

  HeartbeatReply.Builder reply() {
    onNews.accept(this);
    return held;
  }

  long sequence() {
    return sequence;
  }

  long repliedAt() {
    return repliedAt;
  }

  /** Sends what is held, together with the fields that every reply has. */
  void flush(HeartbeatReply common, long now) {
    transfersByTarget.values().forEach(held::addCommands);
    commands.values().forEach(held::addCommands);
    link.send(
        held.mergeFrom(common)
            .setSequence(sequence)
            .setRefuseCopies(!node.takesReplicas())
            .build());
    transfersByTarget.clear();
    commands.clear();
    held.clear();
    repliedAt = now;
  }
}
