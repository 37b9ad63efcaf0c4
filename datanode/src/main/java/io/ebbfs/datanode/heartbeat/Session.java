package io.ebbfs.datanode.heartbeat;

import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static io.ebbfs.proto.ErrorCode.UNREACHABLE;

import com.codahale.metrics.Counter;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.text.Units;
import io.ebbfs.datanode.store.Disks;
import io.ebbfs.datanode.store.NodeIdentity;
import io.ebbfs.proto.Heartbeat;
import io.ebbfs.proto.HeartbeatReply;
import io.ebbfs.proto.Registration;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One session with a namenode, run by one thread. It beats whenever it has news and the connection
 * has room, so a beat carries whatever came up while the one before was being sent.
 */
final class Session {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);
  private static final int SILENT_INTERVALS = 10;
  private static final long TXID_SAVE_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final HeartbeatCall call;
  private final Supplier<Registration> registration;
  private final Epochs epochs;
  private final Runnable onWelcome;
  private final Disks disks;
  private final NodeIdentity identity;
  private final Outbox outbox;
  private final Commands commands;
  private final FullReports reports;
  private final Duration socketTimeout;
  private final Counter beats;

  /** When each beat after {@link #answeredSequence} was sent. */
  private final Queue<Long> sentNanos = new ArrayDeque<>();

  private Duration interval;
  private boolean registeredBlank;
  private boolean welcomed;
  private boolean toldOfNoDisk;
  private long shownEpoch = Epochs.NONE;
  private long sequence;
  private long answeredSequence;
  private long answeredSentNanos = System.nanoTime();
  private long lastReplyNanos = answeredSentNanos;
  private long nextBeatNanos = answeredSentNanos;
  private long txidSavedNanos = answeredSentNanos;
  private long challenge;
  private long answeredChallenge;
  private boolean challenged;
  private int reportedFailedDisks;

  Session(
      NodeParts node, HeartbeatCall call, Outbox outbox, Commands commands, Runnable onWelcome) {
    this.call = call;
    this.registration = node.registration();
    this.epochs = node.epochs();
    this.onWelcome = onWelcome;
    this.disks = node.store().disks();
    this.identity = disks.identity();
    this.outbox = outbox;
    this.commands = commands;
    this.reports = new FullReports(disks);
    this.interval = node.config().get(Settings.HEARTBEAT_INTERVAL);
    this.socketTimeout = node.config().get(Settings.SOCKET_TIMEOUT);
    this.beats = node.beats();
  }

  /** That of the latest reply. */
  long shownEpoch() {
    return shownEpoch;
  }

  boolean toldOfNoDisk() {
    return toldOfNoDisk;
  }

  boolean wasWelcomed() {
    return welcomed;
  }

  Duration interval() {
    return interval;
  }

  /** Returns once {@code stopped} holds, or throws the reason why the session ended. */
  void run(BooleanSupplier stopped) throws IOException {
    while (!stopped.getAsBoolean()) {
      for (HeartbeatReply reply = call.poll(); reply != null; reply = call.poll()) {
        apply(reply);
      }
      long now = System.nanoTime();
      requireHealthy(now);
      boolean due = now - nextBeatNanos >= 0;
      if (call.isReady() && (due || hasNews())) {
        reportedFailedDisks = disks.failedCount();
        Optional<EbbException> noDiskLeft = disks.noneLeft();
        beat(now);
        if (noDiskLeft.isPresent()) {
          call.finish();
          toldOfNoDisk = true;
          throw noDiskLeft.get();
        }
      } else if (!stopped.getAsBoolean()) {
        // Checked again, as a wait for older commands may have used up the wake-up.
        LockSupport.parkNanos(this, due ? interval.toNanos() : nextBeatNanos - now);
      }
    }
  }

  private boolean hasNews() {
    return challenged
        || outbox.hasNews()
        || reports.hasPermit()
        || disks.failedCount() > reportedFailedDisks;
  }

  private void requireHealthy(long now) throws EbbException {
    long patienceNanos = Math.max(interval.toNanos() * SILENT_INTERVALS, socketTimeout.toNanos());
    if (now - lastReplyNanos > patienceNanos) {
      Duration patience = Duration.ofNanos(patienceNanos);
      throw new EbbException(
          UNREACHABLE, "No answer came from %s for %s.", call.peer(), Units.time(patience));
    }
    if (outbox.isClosed()) {
      throw new EbbException(UNREACHABLE, "Reports pile up faster than %s reads.", call.peer());
    }
  }

  private void beat(long now) throws IOException {
    Heartbeat.Builder beat = Heartbeat.newBuilder().setSequence(++sequence);
    boolean drained = outbox.drainTo(beat);
    introduce(beat);
    if (drained) {
      // An answer is a witness for a proof, which a namenode that has been replaced must not get.
      if (epochs.isCurrent(shownEpoch)) {
        answeredChallenge = challenge;
      }
      challenged = false;
      if (reports.hasPermit()) {
        beat.setReport(reports.nextChunk());
      }
    }
    call.send(beat.addAllDisks(disks.statuses()).setAnsweredChallenge(answeredChallenge).build());
    sentNanos.add(now);
    nextBeatNanos = now + interval.toNanos();
    beats.inc();
    if (now - txidSavedNanos > TXID_SAVE_PERIOD_NANOS) {
      txidSavedNanos = now;
      identity.saveTxid();
    }
  }

  /** Follows the collecting of changes, so that none reaches a namenode of another cluster. */
  private void introduce(Heartbeat.Builder beat) throws EbbException {
    if (sequence == 1) {
      beat.setRegistration(registration.get());
      registeredBlank = beat.getRegistration().getClusterId().isEmpty();
    } else if (registeredBlank && !welcomed && !identity.clusterId().isEmpty()) {
      throw new EbbException(
          NOT_READY, "This datanode has joined a cluster since it called %s.", call.peer());
    }
  }

  private void apply(HeartbeatReply reply) throws IOException {
    if (reply.getRollCall()) {
      nextBeatNanos = System.nanoTime();
      return;
    }
    while (answeredSequence < reply.getSequence() && !sentNanos.isEmpty()) {
      answeredSequence++;
      answeredSentNanos = sentNanos.remove();
    }
    if (reply.hasWelcome()) {
      welcome(reply);
    }
    if (!welcomed) {
      throw new EbbException(UNREACHABLE, "The first reply of %s has no welcome.", call.peer());
    }
    if (reply.getEpoch() != shownEpoch) {
      // No answer may pass for one to a challenge of another epoch.
      shownEpoch = reply.getEpoch();
      challenge = 0;
      answeredChallenge = 0;
    }
    identity.observeTxid(reply.getTxid());
    commands.follow(
        reply, answeredSentNanos + TimeUnit.MILLISECONDS.toNanos(reply.getExpiresAfterMillis()));
    if (reply.hasPermit()) {
      reports.permit(reply.getPermit());
    }
    if (reply.getChallenge() > 0 && epochs.isCurrent(shownEpoch)) {
      challenge = Math.max(challenge, reply.getChallenge());
      challenged = true;
    }
    lastReplyNanos = System.nanoTime();
  }

  private void welcome(HeartbeatReply reply) throws IOException {
    identity.join(reply.getWelcome().getClusterId(), reply.getEpoch());
    if (reply.getWelcome().getHeartbeatIntervalMillis() > 0) {
      interval = Duration.ofMillis(reply.getWelcome().getHeartbeatIntervalMillis());
      nextBeatNanos = answeredSentNanos + interval.toNanos();
    }
    welcomed = true;
    onWelcome.run();
    LOG.info("Registered with {}", call.peer());
    if (reply.getEpoch() != Epochs.NONE && reply.getEpoch() < identity.epoch()) {
      LOG.warn(
          "Obeying no command of {}: its epoch is {}, and this datanode has seen {}",
          call.peer(),
          reply.getEpoch(),
          identity.epoch());
    }
  }
}
