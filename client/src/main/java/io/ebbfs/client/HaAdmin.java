package io.ebbfs.client;

import static io.ebbfs.common.config.Settings.HA_NAMENODES;
import static io.ebbfs.common.config.Settings.HEALTH_RPC_TIMEOUT;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import com.google.common.base.Stopwatch;
import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.HaServiceGrpc;
import io.ebbfs.proto.RoleChange;
import io.ebbfs.proto.RoleStatus;
import io.grpc.CallOptions;
import io.grpc.MethodDescriptor;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** An operator's calls to the two namenodes of a pair, each named by its id. Thread-safe. */
public final class HaAdmin implements AutoCloseable {
  /** Leave to skip a check. None of them risks data, since a takeover fences the log. */
  public enum Force {
    /** To change the role of a namenode that a ZKFC watches, and which may change it back. */
    MANUAL,
    /** To make a namenode active although it is not fit, or the other is active. */
    ACTIVE,
    /** HDFS's, which adds nothing here. */
    FENCE
  }

  private static final Duration CHANGE_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration PAUSE = Duration.ofMillis(5);

  private final Channels channels;
  private final List<NamenodeAddress> pair;
  private final Duration timeout;

  private HaAdmin(Config config, Credential credential) {
    this.channels = new Channels(config, credential);
    this.pair = NamenodeAddress.all(config);
    this.timeout = config.get(HEALTH_RPC_TIMEOUT);
  }

  /** With the token that {@link Credential#ofUser(Config)} finds. */
  public static HaAdmin connect(Config config) throws EbbException {
    return connect(config, Credential.ofUser(config));
  }

  /** The connections are made by the first calls. */
  public static HaAdmin connect(Config config, Credential credential) throws EbbException {
    if (!NamenodeAddress.isPair(config)) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "This cluster has one namenode, as %s is not set; docs/ha.md tells how to make it a"
              + " pair.",
          HA_NAMENODES.key());
    }
    return new HaAdmin(config, credential);
  }

  public List<NamenodeAddress> namenodes() {
    return pair;
  }

  public NamenodeAddress namenode(String id) throws EbbException {
    for (NamenodeAddress namenode : pair) {
      if (namenode.id().equals(id)) {
        return namenode;
      }
    }
    throw new EbbException(
        NOT_FOUND,
        "There is no namenode '%s'; the pair is %s and %s.",
        id,
        pair.get(0).id(),
        pair.get(1).id());
  }

  /** Asks once. */
  public RoleStatus status(String id) throws EbbException {
    RoleStatus status =
        call(id, HaServiceGrpc.getGetRoleMethod(), Empty.getDefaultInstance(), timeout);
    namenode(id).checkIs(status);
    return status;
  }

  /** Empty if it does not answer. */
  public Optional<RoleStatus> statusIfUp(String id) throws EbbException {
    try {
      return Optional.of(status(id));
    } catch (EbbException e) {
      if (!e.isRetryable()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  public RoleStatus transitionToActive(String id, Set<Force> force) throws EbbException {
    RoleStatus status = status(id);
    checkUnwatched(status, force);
    if (!isActive(status) && !force.contains(Force.ACTIVE)) {
      String other = pair.get(1 - pair.indexOf(namenode(id))).id();
      if (statusIfUp(other).filter(HaAdmin::isActive).isPresent()) {
        throw new EbbException(
            REFUSED,
            "%s is already active; run 'ebb haadmin -failover %1$s %s', or add --forceactive.",
            other,
            id);
      }
      if (!status.getUnhealthy().isEmpty()) {
        throw new EbbException(
            REFUSED,
            "%s is unhealthy (%s); mend that, or add --forceactive.",
            id,
            Clauses.of(status.getUnhealthy()));
      }
    }
    return change(id, HaServiceGrpc.getBecomeActiveMethod(), "for %s to be active".formatted(id));
  }

  public RoleStatus transitionToStandby(String id, Set<Force> force) throws EbbException {
    checkUnwatched(status(id), force);
    return change(id, HaServiceGrpc.getBecomeStandbyMethod(), "for %s to be standby".formatted(id));
  }

  /** Has one namenode step down, and returns the other's status once that one serves. */
  public RoleStatus failover(String from, String to, Set<Force> force) throws EbbException {
    if (namenode(from).equals(namenode(to))) {
      throw new EbbException(
          INVALID_ARGUMENT, "%s cannot fail over to itself; name both namenodes.", from);
    }
    RoleStatus successor = status(to);
    if (isActive(successor)) {
      return successor;
    }
    if (successor.getWatched() && (force.contains(Force.ACTIVE) || force.contains(Force.FENCE))) {
      throw new EbbException(
          REFUSED,
          "A ZKFC decides whether %s takes over, so leave out --forceactive and --forcefence.",
          to);
    }
    if (!force.contains(Force.ACTIVE) || !successor.getCanTakeOver()) {
      successor = awaitFit(successor);
    }
    String request = "for a failover from %s to %s".formatted(from, to);
    Optional<RoleStatus> present = statusIfUp(from);
    if (present.isPresent()) {
      if (present.get().getWatched() && !successor.getWatched()) {
        throw new EbbException(
            REFUSED,
            "No ZKFC watches %s, so that of %s would take the role straight back; start the one, or"
                + " stop the other.",
            to,
            from);
      }
      change(from, HaServiceGrpc.getBecomeStandbyMethod(), request);
    }
    return successor.getWatched()
        ? awaitTakeover(from, to)
        : change(to, HaServiceGrpc.getBecomeActiveMethod(), request);
  }

  /** One that has just started or stepped down is given a moment to warm up. */
  private RoleStatus awaitFit(RoleStatus first) throws EbbException {
    Stopwatch waiting = Stopwatch.createStarted();
    for (RoleStatus status = first; ; status = status(first.getId())) {
      Optional<String> flaw = flawOf(status);
      if (flaw.isEmpty()) {
        return status;
      }
      if (!status.getUnhealthy().isEmpty() || waiting.elapsed().compareTo(timeout) > 0) {
        throw new EbbException(
            REFUSED,
            "%s is not fit to take over (%s), so nothing has changed.",
            status.getId(),
            Clauses.of(flaw.get()));
      }
      Waits.pause(PAUSE);
    }
  }

  private static Optional<String> flawOf(RoleStatus status) {
    if (!status.getUnhealthy().isEmpty()) {
      return Optional.of(status.getUnhealthy());
    } else if (!status.getLogTrouble().isEmpty()) {
      return Optional.of(status.getLogTrouble());
    } else if (!status.getCanTakeOver()) {
      return Optional.of("it has yet to catch up with the log");
    } else if (status.getOutOfElection()) {
      return Optional.of("its ZKFC is not in the election; check that it reaches ZooKeeper");
    }
    return status.getHot()
        ? Optional.empty()
        : Optional.of("the datanodes have yet to report to it");
  }

  private RoleStatus awaitTakeover(String from, String to) throws EbbException {
    Stopwatch waiting = Stopwatch.createStarted();
    while (true) {
      RoleStatus status = status(to);
      if (isActive(status)) {
        return status;
      }
      // The former active may be frozen, so it is asked only once the takeover is overdue.
      boolean lost =
          status.getRole() == RoleStatus.Role.STANDBY
              && waiting.elapsed().compareTo(timeout) > 0
              && statusIfUp(from).filter(HaAdmin::isActive).isPresent();
      if (lost) {
        throw new EbbException(
            IO_ERROR,
            "%s did not take over, and %s is active again; the log of %1$s's ZKFC says why.",
            to,
            from);
      }
      if (waiting.elapsed().compareTo(CHANGE_TIMEOUT) > 0) {
        throw new EbbException(
            IO_ERROR,
            "%s has not taken over in %s, and its ZKFC goes on trying; check ZooKeeper and the"
                + " journal nodes.",
            to,
            Units.time(waiting.elapsed()));
      }
      Waits.pause(PAUSE);
    }
  }

  private static void checkUnwatched(RoleStatus status, Set<Force> force) throws EbbException {
    if (status.getWatched() && !force.contains(Force.MANUAL)) {
      throw new EbbException(
          REFUSED,
          "A ZKFC manages the role of %s, and may undo a manual change; use -failover, or add"
              + " --forcemanual.",
          status.getId());
    }
  }

  private static boolean isActive(RoleStatus status) {
    return status.getRole() == RoleStatus.Role.ACTIVE;
  }

  private RoleStatus change(
      String id, MethodDescriptor<RoleChange, RoleStatus> method, String request)
      throws EbbException {
    return call(id, method, RoleChange.newBuilder().setReason(request).build(), CHANGE_TIMEOUT);
  }

  private <Q> RoleStatus call(
      String id, MethodDescriptor<Q, RoleStatus> method, Q request, Duration deadline)
      throws EbbException {
    HostAndPort address = namenode(id).address();
    try {
      return ClientCalls.blockingUnaryCall(
          channels.toNamenode(address),
          method,
          CallOptions.DEFAULT.withDeadlineAfter(deadline),
          request);
    } catch (StatusRuntimeException e) {
      Waits.checkNotInterrupted();
      throw RpcErrors.fromStatus(e, id + " at " + address);
    }
  }

  @Override
  public void close() {
    channels.close();
  }
}
