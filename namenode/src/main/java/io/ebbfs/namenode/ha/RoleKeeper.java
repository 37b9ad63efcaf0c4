package io.ebbfs.namenode.ha;

import static io.ebbfs.namenode.editlog.Answers.await;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static io.ebbfs.proto.ErrorCode.STANDBY;

import com.google.common.collect.Comparators;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import io.ebbfs.common.text.Printable;
import io.ebbfs.namenode.editlog.Edit;
import io.ebbfs.namenode.editlog.Epochs;
import io.ebbfs.namenode.editlog.LogFollower;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.SharedJournal;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.proto.Event;
import io.ebbfs.proto.Registration;
import io.ebbfs.proto.RoleStatus;
import io.ebbfs.proto.RoleStatus.Role;
import java.time.Duration;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the log as a standby, takes over when asked, and steps down when asked or when an append
 * fails. It has no thread: a driver repeats {@link #step}, which waits for nothing but the log.
 */
public final class RoleKeeper {
  private static final Logger LOG = LoggerFactory.getLogger(RoleKeeper.class);

  /** Allows for the other namenode's clock being slower. */
  private static final Duration OLD_LEASE =
      SharedJournal.LEASE.plus(SharedJournal.LEASE.dividedBy(16));

  private static final Duration LOG_WAIT = Duration.ofMillis(200);
  private static final Duration RELEASE_WAIT = Duration.ofSeconds(2);

  /**
   * The rest of the namenode.
   *
   * @param edits is told of each edit that is read from the log
   * @param wake has the driver take a step soon; any thread may call it
   */
  public record Parts(
      RowStore store,
      NamespaceWriter writer,
      MonitorInbox monitor,
      Consumer<Edit> edits,
      Duties duties,
      LongSupplier nanoTime,
      Runnable wake) {}

  private record Request(Role role, String reason, CompletableFuture<Role> answer) {}

  /** The next part of a change of role. It returns how long to rest. */
  private interface Phase {
    Duration run() throws EbbException;
  }

  private final Queue<Request> requests = new ConcurrentLinkedQueue<>();
  private final AtomicLong seenEpoch = new AtomicLong();
  private final AtomicLong seenTxid = new AtomicLong();
  private final String id;
  private final EditLog log;
  private final Parts parts;
  private final LogFollower follower;

  private volatile Role role = Role.STANDBY;
  private volatile @Nullable Term term;
  private volatile boolean caughtUp;
  private volatile long changedMillis;
  private volatile String lastChange = "";
  private volatile String logTrouble = "";
  private @Nullable Phase phase;
  private @Nullable Request underWay;

  /** Its closing waits for an append, so the step that announces a step down leaves it open. */
  private @Nullable Term ended;

  /** The writer and the monitor must be standing by. */
  public RoleKeeper(String id, EditLog log, Parts parts) {
    this.id = id;
    this.log = log;
    this.parts = parts;
    this.follower = new LogFollower(parts.store(), log, parts.edits(), parts.nanoTime());
  }

  // For any thread

  /** Completes once it is ACTIVE or STANDBY, as asked. */
  public CompletableFuture<Role> become(Role wanted, String reason) {
    Request request = new Request(wanted, reason, new CompletableFuture<>());
    requests.add(request);
    log.wakeReader();
    parts.wake().run();
    return request.answer();
  }

  /** The term in which a call that begins now is answered. */
  public Term serving() throws EbbException {
    Term current = term;
    if (current == null || !current.mayAnswer()) {
      throw refusal();
    }
    return current;
  }

  /** For a call that this namenode may not answer. It says all that is known of why. */
  public EbbException refusal() {
    Term current = term;
    String why =
        switch (role) {
          case ACTIVE ->
              current != null && current.isServing()
                  ? "is waiting for the journal nodes to confirm that it is still the active."
                  : "is stepping down.";
          case TAKING_OVER -> "is taking over.";
          default -> String.join(" ", "is the standby.", lastChange, logTrouble).strip();
        };
    return new EbbException(STANDBY, "%s %s", id, why);
  }

  /**
   * Whether it takes a datanode's reports as a standby. A standby is behind as a rule, so only its
   * takeover can tell whether the node has seen edits that are lost.
   */
  public boolean standsByFor(Registration node) {
    // Noted first, so that a takeover which begins after the check below finds them.
    seenEpoch.accumulateAndGet(node.getHighestEpoch(), Math::max);
    seenTxid.accumulateAndGet(node.getHighestTxid(), Math::max);
    return role == Role.STANDBY;
  }

  /** How old a standby's rows may be. It is 0 for the active. */
  public Duration lag() {
    return role == Role.ACTIVE ? Duration.ZERO : follower.lag();
  }

  /** When it last became or ceased to be the active, or 0. */
  public long changedMillis() {
    return changedMillis;
  }

  /** The parts of the status that are the keeper's. */
  public RoleStatus.Builder status() {
    return RoleStatus.newBuilder()
        .setId(id)
        .setRole(role)
        .setCanTakeOver(caughtUp)
        .setLastChange(lastChange)
        .setLogTrouble(logTrouble);
  }

  /** For how long the active has had no edit succeed. */
  public Duration sinceRenewal() {
    Term current = term;
    return current == null ? Duration.ZERO : current.journal().sinceRenewal();
  }

  // For the driver

  /**
   * Returns how long to rest, unless woken.
   *
   * @throws EbbException if the rows are too far behind for the log to bring them up to date
   */
  public Duration step() throws EbbException {
    closeEndedTerm();
    if (phase != null) {
      return advance(phase);
    }
    Term current = term;
    Optional<String> failure = current == null ? Optional.empty() : current.journal().failure();
    if (failure.isPresent()) {
      stepDown("It stepped down, as it could not write the log. " + failure.get());
      return Duration.ZERO;
    }
    Request request = requests.poll();
    if (request != null) {
      begin(request);
      return Duration.ZERO;
    }
    return current == null ? follow() : current.keepLease();
  }

  /** Fails what is still asked for. The driver takes no more steps. */
  public void abandon() {
    closeEndedTerm();
    if (role != Role.STANDBY) {
      stepDown("It is stopping.");
      closeEndedTerm();
    }
    EbbException stopping = new EbbException(NOT_READY, "The namenode is stopping.");
    finish(stopping);
    requests.forEach(request -> request.answer().completeExceptionally(stopping));
  }

  private void begin(Request request) {
    underWay = request;
    Term current = term;
    if (request.role() == role) {
      finish(null);
    } else if (current != null) {
      release(current, request.reason());
    } else if (caughtUp) {
      role = Role.TAKING_OVER;
      phase = () -> fence(request.reason());
    } else {
      finish(
          new EbbException(NOT_READY, "%s has yet to read the log to its end. %s", id, logTrouble));
    }
  }

  private Duration advance(Phase next) {
    try {
      return next.run();
    } catch (EbbException e) {
      stepDown("It could not take over. " + e.getMessage());
      finish(e);
      return Duration.ZERO;
    }
  }

  private void finish(@Nullable EbbException failure) {
    Request request = underWay;
    underWay = null;
    phase = null;
    if (request != null && failure == null) {
      request.answer().complete(role);
    } else if (request != null) {
      request.answer().completeExceptionally(failure);
    }
  }

  private Duration follow() throws EbbException {
    try {
      if (follower.advance(LOG_WAIT) && !caughtUp) {
        parts.monitor().tell(MonitorCore::caughtUp);
        caughtUp = true;
      }
      noteTrouble("");
      return Duration.ZERO;
    } catch (EbbException e) {
      if (e.code() == NOT_FOUND) {
        throw e;
      }
      noteTrouble("It cannot read the log. " + e.getMessage());
      return LOG_WAIT;
    }
  }

  private void noteTrouble(String trouble) {
    if (trouble.isEmpty() != logTrouble.isEmpty()) {
      LOG.warn("{}", trouble.isEmpty() ? "It reads the log again." : Printable.of(trouble));
    }
    logTrouble = trouble;
  }

  // A takeover, phase by phase

  private Duration fence(String reason) throws EbbException {
    EditLog.Appender appender = log.takeOver();
    SharedJournal journal =
        new SharedJournal(parts.store(), appender, parts.nanoTime(), parts.wake());
    Term begun = new Term(journal, parts.writer());
    term = begun;
    follower.advanceTo(appender.nextPosition());
    parts.writer().use(journal);
    CompletableFuture<Boolean> released =
        waking(parts.writer().submit(tx -> beginEpoch(tx, reason)));
    phase = () -> released.isDone() ? waitOutOldLease(begun, await(released), reason) : LOG_WAIT;
    return LOG_WAIT;
  }

  /** Returns whether the last active gave up its lease. */
  private boolean beginEpoch(Transaction tx, String reason) {
    boolean released = tx.get(Counter.RELEASED_EPOCH) == tx.get(Counter.EPOCH);
    String what = "%s became the active, in epoch %d. %s".formatted(id, Epochs.begin(tx), reason);
    EventLog.append(tx, EventLog.NAMENODE, Event.Kind.FAILOVER, id, what);
    if (Epochs.areBehind(tx, seenEpoch.get(), seenTxid.get())) {
      Epochs.markOutOfDate(tx, "This namespace is an old copy: a datanode has seen later edits");
    }
    return released;
  }

  private Duration waitOutOldLease(Term begun, boolean released, String reason)
      throws EbbException {
    Duration renewIn = renew(begun);
    Duration left = released ? Duration.ZERO : OLD_LEASE.minus(follower.sinceLastEntry());
    if (left.compareTo(Duration.ZERO) > 0) {
      return Comparators.min(left, renewIn);
    }
    parts.duties().begin();
    CompletableFuture<Boolean> ready =
        waking(
            parts
                .monitor()
                .ask(
                    core -> {
                      core.takeOver();
                      return true;
                    }));
    phase = () -> ready.isDone() && await(ready) ? serve(begun, reason) : renew(begun);
    return Duration.ZERO;
  }

  private static Duration renew(Term begun) throws EbbException {
    begun.journal().checkOpen();
    return begun.keepLease();
  }

  private Duration serve(Term begun, String reason) throws EbbException {
    begun.journal().checkOpen();
    begun.setServing(true);
    logTrouble = "";
    changeTo(Role.ACTIVE, ("It became the active. " + reason).strip());
    finish(null);
    return Duration.ZERO;
  }

  // Stepping down

  private void release(Term current, String reason) {
    standBy(current);
    CompletableFuture<?> released = waking(current.releaseLease());
    long giveUpNanos = parts.nanoTime().getAsLong() + RELEASE_WAIT.toNanos();
    phase =
        () -> {
          if (!released.isDone() && parts.nanoTime().getAsLong() - giveUpNanos < 0) {
            return LOG_WAIT;
          }
          if (released.isDone()) {
            current.journal().close(); // A successor is quicker with a closed ledger.
          }
          stepDown(("It was asked to step down. " + reason).strip());
          finish(null);
          return Duration.ZERO;
        };
  }

  private void standBy(Term ending) {
    ending.setServing(false);
    parts.monitor().tell(MonitorCore::standBy);
    parts.duties().end();
  }

  private void stepDown(String why) {
    Term ending = term;
    if (ending != null) {
      standBy(ending);
    }
    if (role == Role.ACTIVE) {
      follower.resume();
    }
    changeTo(Role.STANDBY, why);
    term = null;
    ended = ending;
  }

  private void closeEndedTerm() {
    if (ended != null) {
      ended.journal().close();
      ended = null;
    }
  }

  private void changeTo(Role next, String why) {
    if (!why.equals(lastChange)) {
      LOG.info("{} is {}. {}", id, next, Printable.of(why));
    }
    if ((next == Role.ACTIVE) != (role == Role.ACTIVE)) {
      changedMillis = System.currentTimeMillis();
    }
    lastChange = why;
    role = next;
  }

  private <T> CompletableFuture<T> waking(CompletableFuture<T> awaited) {
    var unused = awaited.whenComplete((result, failure) -> parts.wake().run());
    return awaited;
  }
}
