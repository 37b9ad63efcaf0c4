package io.ebbfs.namenode.mirroring;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.IN_PROGRESS;

import com.codahale.metrics.MetricRegistry;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.Worker;
import io.ebbfs.namenode.editlog.Edit;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.OutboxKey;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.Lane;
import io.ebbfs.namenode.history.Outbox;
import io.ebbfs.namenode.history.Passes;
import io.ebbfs.namenode.history.Settlement;
import io.ebbfs.namenode.namespace.BlockLayer;
import io.ebbfs.proto.MirrorTask;
import io.ebbfs.proto.TaskId;
import io.ebbfs.proto.TaskResult;
import io.ebbfs.proto.Work;
import io.ebbfs.proto.WorkRequest;
import io.ebbfs.proto.rows.OutboxRow;
import io.ebbfs.proto.rows.RuleRow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The thread that answers workers and waiting writers. An edit to the outbox wakes it, and it holds
 * a worker's call until there is a task, so no timer lies between a close and its shipping.
 */
public final class Dispatcher implements AutoCloseable {
  private static final Duration LONGEST_HOLD = Duration.ofSeconds(1);
  private static final Duration TICK = Duration.ofMillis(50);
  private static final String NO_WORKER =
      "No mirror worker is running; start one with 'ebb mirror-worker'.";

  /** Something to do at the start of the next step, with rows that are newer than it. */
  private interface Errand {
    void run(Dispatch state, View rows, long nowNanos);
  }

  private record Poll(
      WorkRequest request,
      List<TaskId> dropped,
      long untilNanos,
      BooleanSupplier hasGone,
      CompletableFuture<Work> answer) {}

  private record Waiter(Map<Long, Long> awaited, CompletableFuture<Void> done) {}

  private final RowStore store;
  private final NamespaceWriter writer;
  private final BlockLayer blocks;
  private final Worker thread;
  private final Queue<Errand> errands = new ConcurrentLinkedQueue<>();
  private final Set<Long> stirred = ConcurrentHashMap.newKeySet();
  private final List<Poll> polls = new ArrayList<>();
  private final List<Waiter> waiters = new ArrayList<>();
  private final Set<Long> walking = ConcurrentHashMap.newKeySet();
  private @Nullable Dispatch dispatch;

  public Dispatcher(
      RowStore store, NamespaceWriter writer, BlockLayer blocks, MetricRegistry metrics) {
    this.blocks = blocks;
    this.store = store;
    this.writer = writer;
    this.thread = new Worker("MirrorDispatcher", metrics, this::step);
  }

  public void start() {
    thread.start();
  }

  /** Must be told of every edit. */
  public void applied(Edit edit) {
    Set<Long> rules = new HashSet<>();
    for (Edit.RowChange<?, ?> change : edit.changes()) {
      change.ifPutIn(Schema.OUTBOX, (key, entry) -> rules.add(key.rule()));
      change.ifIn(Schema.RULES, (id, rule) -> rules.add(id));
    }
    if (!rules.isEmpty()) {
      stirred.addAll(rules);
      thread.wake();
    }
  }

  /** Any thread may call, as for the next. */
  public CompletableFuture<Work> takeWork(WorkRequest request, BooleanSupplier hasGone)
      throws EbbException {
    for (TaskId task :
        Iterables.concat(
            request.getRunningList(),
            Lists.transform(request.getResultsList(), TaskResult::getId))) {
      if (!Lane.isPosition(task.getPosition())) {
        throw new EbbException(
            INVALID_ARGUMENT, "%d is no place in an outbox.", task.getPosition());
      }
    }

    CompletableFuture<Work> answer = new CompletableFuture<>();
    post(
        (state, rows, nowNanos) -> {
          List<TaskId> dropped = state.hear(rows, request, nowNanos);
          journal(rows, request);
          boolean mayWait = request.getResultsCount() == 0 && dropped.isEmpty();
          // First, so that one which reports takes the next tasks, and the held call stays held.
          polls.add(
              mayWait ? polls.size() : 0,
              new Poll(
                  request,
                  dropped,
                  nowNanos + (mayWait ? LONGEST_HOLD.toNanos() : 0),
                  hasGone,
                  answer));
        });
    return answer;
  }

  /**
   * Completes when each of these entries has been shipped or has failed, or soon says to ask again.
   */
  public CompletableFuture<Void> awaitShipped(Map<Long, Long> positions) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    post((state, rows, nowNanos) -> waiters.add(new Waiter(positions, done)));
    return done.orTimeout(LONGEST_HOLD.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionallyCompose(
            timeout ->
                CompletableFuture.failedFuture(
                    new EbbException(
                        IN_PROGRESS,
                        "The file is closed, and on its way to a synchronous target.")));
  }

  private void post(Errand errand) {
    errands.add(errand);
    thread.wake();
  }

  private synchronized Duration step() throws EbbException {
    // Before the snapshot, so that it has whatever caused them.
    List<Errand> due = Stream.generate(errands::poll).takeWhile(Objects::nonNull).toList();
    List<Long> changed = List.copyOf(stirred);
    stirred.removeAll(changed);

    long nowNanos = System.nanoTime();
    try (Snapshot rows = store.snapshot()) {
      Dispatch state = stateFor(rows, nowNanos);
      changed.forEach(rule -> state.stir(rows, rule, nowNanos));
      due.forEach(errand -> errand.run(state, rows, nowNanos));
      state.forgetAwaited();
      waiters.removeIf(waiter -> isOver(state, rows, waiter, nowNanos));
      if (polls.isEmpty()) {
        return waiters.isEmpty() ? Worker.UNTIL_WOKEN : TICK;
      }

      List<RuleRow> busy = state.prepare(rows, nowNanos);
      List<RuleRow> shipping =
          isInSafeMode()
              ? List.of()
              : busy.stream().filter(rule -> !rule.getRule().getPaused()).toList();
      shipping.forEach(rule -> walk(rows, rule));
      polls.removeIf(poll -> answer(state, rows, busy, shipping, poll, nowNanos));
      return TICK;
    } catch (RuntimeException e) {
      // It may be half changed, and the rows have all that it takes to begin again.
      dispatch = null;
      throw e;
    }
  }

  /** Then nothing new is begun, but workers are heard, and keep what they have. */
  private boolean isInSafeMode() {
    try {
      blocks.checkWritable();
      return false;
    } catch (EbbException refusal) {
      return true;
    }
  }

  private Dispatch stateFor(View rows, long nowNanos) {
    if (dispatch == null || dispatch.epoch != rows.get(Counter.EPOCH)) {
      dispatch = new Dispatch(rows, nowNanos);
    }
    return dispatch;
  }

  /** Returns whether the call is over. */
  private static boolean answer(
      Dispatch state,
      View rows,
      List<RuleRow> busy,
      List<RuleRow> shipping,
      Poll poll,
      long nowNanos) {
    if (poll.hasGone().getAsBoolean()) {
      return true;
    }
    List<MirrorTask> tasks = state.tasksFor(rows, shipping, poll.request(), nowNanos);
    return (!tasks.isEmpty() || nowNanos - poll.untilNanos() >= 0)
        && poll.answer()
            .complete(
                Work.newBuilder()
                    .addAllTasks(tasks)
                    .addAllDropped(poll.dropped())
                    .putAllLinks(state.linksFor(rows, busy, poll.request().getWorker()))
                    .build());
  }

  private void journal(View rows, WorkRequest request) {
    for (long rule : request.getBytesSentMap().keySet()) {
      RuleRow row = rows.get(Schema.RULES, rule);
      // A large file would otherwise end an outage only when all of it has arrived.
      if (row != null && !row.getOutage().isEmpty()) {
        setOutage(rule, "");
      }
    }
    for (TaskResult result : request.getResultsList()) {
      TaskId id = result.getId();
      var unused =
          writer
              .submit(tx -> Outbox.settle(tx, result))
              .exceptionally(notJournaled -> Settlement.FAILED)
              .thenAccept(
                  settlement ->
                      post(
                          (state, newer, nowNanos) ->
                              state
                                  .queueOf(id.getRule())
                                  .ifPresent(
                                      queue ->
                                          queue.settled(id.getPosition(), settlement, nowNanos))));
    }
  }

  private void setOutage(long rule, String why) {
    var unused =
        writer.submit(
            tx -> {
              Outbox.setOutage(tx, rule, why);
              return why;
            });
  }

  /** A slice that is refused is asked for again by a later step. */
  private void walk(View rows, RuleRow rule) {
    long id = rule.getId();
    if (Passes.due(rows, rule).isPresent() && walking.add(id)) {
      var unused =
          writer
              .submit(
                  tx -> {
                    Passes.advance(tx, id);
                    return id;
                  })
              .whenComplete(
                  (done, refusal) -> {
                    walking.remove(id);
                    if (refusal == null) {
                      thread.wake();
                    }
                  });
    }
  }

  private boolean isOver(Dispatch state, View rows, Waiter waiter, long nowNanos) {
    boolean waits = false;
    for (Map.Entry<Long, Long> awaited : waiter.awaited().entrySet()) {
      RuleRow rule = rows.get(Schema.RULES, awaited.getKey());
      OutboxRow entry =
          rows.get(Schema.OUTBOX, new OutboxKey(awaited.getKey(), awaited.getValue()));
      if (rule != null
          && entry != null
          && !rule.getRule().getPaused()
          && rule.getOutage().isEmpty()
          && entry.getFailure().isEmpty()) {
        waits = true;
        state.expedite(awaited.getKey(), awaited.getValue());
        if (state.lacksWorkers(nowNanos)) {
          setOutage(rule.getId(), NO_WORKER);
        }
      }
    }
    if (!waits) {
      waiter.done().complete(null);
    }
    return waiter.done().isDone();
  }

  /** Looks at the soft state, between two steps. */
  synchronized <T> T observe(Observation<T> observation) throws EbbException {
    long nowNanos = System.nanoTime();
    return store.read(rows -> observation.of(stateFor(rows, nowNanos), rows, nowNanos));
  }

  interface Observation<T> {
    T of(Dispatch state, View rows, long nowNanos) throws EbbException;
  }

  @Override
  public void close() {
    thread.close();
  }
}
