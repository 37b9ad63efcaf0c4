package io.ebbfs.ha.zkfc;

import static io.ebbfs.common.config.Settings.HEALTH_CHECK_INTERVAL;
import static io.ebbfs.common.config.Settings.HEALTH_RPC_TIMEOUT;
import static io.ebbfs.common.config.Settings.ZOOKEEPER_SESSION_TIMEOUT;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.UNREACHABLE;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.ha.zookeeper.Quorum;
import io.ebbfs.proto.RoleStatus;
import io.ebbfs.proto.RoleStatus.Role;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.curator.framework.CuratorFramework;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at the namenode and the election, and makes a {@link Move}. One thread repeats this. */
final class Controller {
  private static final Logger LOG = LoggerFactory.getLogger(Controller.class);

  /** Between looks at a namenode that is down, or that this ZKFC is holding back for. */
  private static final Duration SOON = Duration.ofMillis(50);

  /**
   * An active that has lost the latch gets so small a part of a health check's time to answer. That
   * is all that a frozen one or a lost host adds to the failover, by being asked.
   */
  private static final int OTHER_TIMEOUT_DIVISOR = 12;

  /** ZooKeeper's clients find a server that has returned within about two seconds. */
  private static final Duration LONGEST_HOLD_BACK = Duration.ofSeconds(5);

  private static final Duration AFTER_FAILED_TAKEOVER = Duration.ofMillis(500);

  /** Health checks go on during a takeover, so this only ends one that hangs. */
  private static final Duration TAKEOVER_TIMEOUT = Duration.ofMinutes(5);

  /** Trouble that lasts is logged no more often. */
  private static final Duration REMINDER = Duration.ofMinutes(1);

  private final NamenodeLine own;
  private final NamenodeLine other;
  private final HealthMonitor health;
  private final Election election;
  private final FailoverRecord record;
  private final Membership membership;
  private final Duration interval;
  private final Duration timeout;

  /** A shorter break, such as a move to another server, ends no session. */
  private final Duration shortestOutage;

  private final Counter takeovers;
  private final Counter failedTakeovers;

  private final Stopwatch holdingBack = Stopwatch.createUnstarted();
  private final Stopwatch sinceFailedTakeover = Stopwatch.createUnstarted();
  private final Stopwatch sinceComplaint = Stopwatch.createUnstarted();
  private final Stopwatch disconnected = Stopwatch.createUnstarted();
  private final Stopwatch sinceOutage = Stopwatch.createUnstarted();
  private boolean inOffice;
  private boolean connected = true;
  private String trouble = "";

  Controller(
      Config config,
      Quorum quorum,
      CuratorFramework client,
      NamenodeLine own,
      NamenodeLine other,
      MetricRegistry metrics,
      Runnable news) {
    String id = own.namenode().id();
    this.own = own;
    this.other = other;
    this.interval = config.get(HEALTH_CHECK_INTERVAL);
    this.timeout = config.get(HEALTH_RPC_TIMEOUT);
    this.shortestOutage = config.get(ZOOKEEPER_SESSION_TIMEOUT).dividedBy(2);
    this.health = new HealthMonitor(own, timeout, metrics, news);
    this.election = new Election(client, quorum, id, news);
    this.record = new FailoverRecord(client, quorum, id, other.namenode().id());
    this.membership = new Membership(config, quorum, own.namenode());
    this.takeovers = metrics.counter("zkfc.takeovers");
    this.failedTakeovers = metrics.counter("zkfc.takeovers.failed");
    metrics.register("zkfc.latch.held", (Gauge<Integer>) () -> election.holdsTheLatch() ? 1 : 0);
    metrics.register(
        "zkfc.zookeeper.connected", (Gauge<Integer>) () -> election.isConnected() ? 1 : 0);
  }

  /**
   * Returns how long to rest, unless there is news.
   *
   * @throws EbbException if the namenode is not the one that this ZKFC is meant for
   */
  Duration step() throws EbbException {
    Optional<RoleStatus> status = health.check(election.isIn());
    Optional<Duration> refusedFor = health.refusedFor();
    Duration rest = status.isPresent() || refusedFor.isPresent() ? interval : SOON;
    // A refusal may pass, as when keys are replaced. It is borne for as long as silence would be.
    if (own.isClosed() || refusedFor.filter(time -> time.compareTo(timeout) < 0).isPresent()) {
      return rest;
    }
    try {
      if (!noteConnection()) {
        holdingBack.reset();
        return rest;
      }
      if (status.isPresent()) {
        membership.check(status.get());
      }
      return Comparators.min(rest, act(status, election.look()));
    } catch (EbbException e) {
      if (e.code() == INVALID_ARGUMENT) {
        throw e;
      }
      complain(e.getMessage());
      return Comparators.min(rest, AFTER_FAILED_TAKEOVER);
    }
  }

  private boolean noteConnection() {
    boolean was = connected;
    connected = election.isConnected();
    if (was && !connected) {
      LOG.warn("ZooKeeper does not answer, so the roles stay as they are until it does.");
      disconnected.reset().start();
    } else if (connected && !was) {
      LOG.info("ZooKeeper answers again.");
      if (disconnected.elapsed().compareTo(shortestOutage) > 0) {
        sinceOutage.reset().start();
      }
    }
    return connected;
  }

  private Duration act(Optional<RoleStatus> status, Standing standing) throws EbbException {
    boolean active = status.filter(now -> now.getRole() == Role.ACTIVE).isPresent();
    if (active || standing.otherLeads()) {
      holdingBack.reset();
    }
    if (sinceFailedTakeover.isRunning()) {
      if (sinceFailedTakeover.elapsed().compareTo(AFTER_FAILED_TAKEOVER) < 0) {
        return SOON;
      }
      sinceFailedTakeover.reset();
    }
    Supplier<Optional<RoleStatus>> others = Suppliers.memoize(this::askOther);
    boolean mayHoldBack = holdingBack.elapsed().compareTo(LONGEST_HOLD_BACK) < 0;
    Move move = Move.decide(status, others, standing, inOffice, mayHoldBack);
    return switch (move) {
      case STAND -> stand(active, standing);
      case WITHDRAW -> withdraw(status.map(Controller::whyStandby).orElse(health.condition()));
      case HOLD_BACK -> holdBack();
      case TAKE_OVER -> takeOver(record.reason(others));
      case HAND_OVER -> stepDown(health.condition());
      case STEP_DOWN -> stepDown(other.namenode().id() + " has been elected.");
    };
  }

  private Optional<RoleStatus> askOther() {
    // Just after ZooKeeper's outage, a vacant latch says nothing against the active.
    boolean isSuspect =
        !sinceOutage.isRunning() || sinceOutage.elapsed().compareTo(LONGEST_HOLD_BACK) > 0;
    try {
      return Optional.of(
          other.getRole(isSuspect ? timeout.dividedBy(OTHER_TIMEOUT_DIVISOR) : timeout));
    } catch (EbbException silent) {
      return Optional.empty();
    }
  }

  private static String whyStandby(RoleStatus status) {
    return status.getLastChange().isEmpty()
        ? status.getId() + " has restarted."
        : status.getId() + " gave up the role. " + status.getLastChange();
  }

  private Duration stand(boolean active, Standing standing) throws EbbException {
    election.stand();
    boolean wasInOffice = inOffice;
    inOffice = active && standing.leads();
    if (inOffice && !wasInOffice) {
      LOG.info("The latch is held for {}, which is active already.", own.namenode().id());
      record.filled();
    }
    return interval;
  }

  /** The next look follows at once if this made a vacancy, so that it may rejoin at the back. */
  private Duration withdraw(String reason) throws EbbException {
    boolean wasInOffice = inOffice;
    inOffice = false;
    if (wasInOffice && election.holdsTheLatch()) {
      record.vacate(reason);
    }
    election.withdraw();
    if (!wasInOffice) {
      return interval;
    }
    LOG.warn("Gave up the latch. {}", reason);
    return Duration.ZERO;
  }

  private Duration holdBack() throws EbbException {
    election.withdraw();
    if (!holdingBack.isRunning()) {
      holdingBack.start();
      LOG.info(
          "{} is active and well, so its ZKFC is given time to take the latch.",
          other.namenode().id());
    }
    return SOON;
  }

  private Duration takeOver(String reason) throws EbbException {
    String id = own.namenode().id();
    LOG.debug("Asking {} to take over", id);
    try {
      awaitWhileHealthy(own.becomeActive(reason, TAKEOVER_TIMEOUT));
    } catch (EbbException e) {
      election.withdraw();
      failedTakeovers.inc();
      sinceFailedTakeover.start();
      if (!own.isClosed()) {
        complain(id + " could not take over, and will try again. " + e.getMessage());
      }
      return SOON;
    }
    inOffice = true;
    takeovers.inc();
    LOG.info("Made {} the active. {}", id, reason);
    record.filled();
    record.tookOver(reason);
    return Duration.ZERO;
  }

  private void awaitWhileHealthy(Future<RoleStatus> takeover) throws EbbException {
    while (!isDoneWithin(takeover, interval)) {
      if (health.check(election.isIn()).isEmpty()) {
        takeover.cancel(true);
        throw new EbbException(UNREACHABLE, "%s", health.condition());
      }
    }
    own.await(takeover);
  }

  private static boolean isDoneWithin(Future<?> reply, Duration time) {
    try {
      Uninterruptibles.getUninterruptibly(reply, time);
      return true;
    } catch (ExecutionException | TimeoutException e) {
      return reply.isDone();
    }
  }

  /** One that will not step down loses the latch all the same, and its successor fences it. */
  private Duration stepDown(String reason) throws EbbException {
    try {
      own.becomeStandby(reason, timeout);
      LOG.info("Made {} a standby. {}", own.namenode().id(), reason);
    } catch (EbbException e) {
      complain(own.namenode().id() + " did not step down. " + e.getMessage());
    }
    return withdraw(reason);
  }

  private void complain(String sentence) {
    if (!sentence.equals(trouble) || sinceComplaint.elapsed().compareTo(REMINDER) > 0) {
      LOG.warn("{}", sentence);
      trouble = sentence;
      sinceComplaint.reset().start();
    }
  }

  /** For the last word, once no more steps are taken. */
  void resign() {
    if (inOffice && election.isConnected() && election.holdsTheLatch()) {
      record.vacate(own.namenode().id() + "'s ZKFC was stopped.");
    }
  }
}
