package io.ebbfs.namenode.mirroring;

import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.Passes;
import io.ebbfs.proto.MirrorTask;
import io.ebbfs.proto.TaskId;
import io.ebbfs.proto.TaskResult;
import io.ebbfs.proto.Work;
import io.ebbfs.proto.WorkRequest;
import io.ebbfs.proto.rows.RuleRow;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What one active namenode knows of its workers and of what they have. It has no thread or clock,
 * and what it loses in a restart costs only that some tasks are shipped twice.
 */
final class Dispatch {
  private static final int WORK_BYTES = 4 << 20;

  /**
   * After a restart, workers get so long to say which large transfers they are in the middle of.
   */
  private static final Duration GATHERING = Duration.ofSeconds(2);

  final long epoch;
  private final long beganNanos;

  private final Map<Long, RuleQueue> queues = new HashMap<>();

  private final Set<RuleQueue> busy = new LinkedHashSet<>();
  private final Map<String, Long> heardNanos = new HashMap<>();
  private long lastHeardNanos;

  Dispatch(View view, long nowNanos) {
    this.epoch = view.get(Counter.EPOCH);
    this.beganNanos = nowNanos;
    this.lastHeardNanos = nowNanos;
    view.page(Schema.RULES, null, null, Integer.MAX_VALUE)
        .forEach(rule -> stir(view, rule.getKey(), nowNanos));
  }

  /** For a rule whose row or outbox has changed. */
  void stir(View view, long id, long nowNanos) {
    RuleRow rule = view.get(Schema.RULES, id);
    if (rule == null) {
      Optional.ofNullable(queues.remove(id)).ifPresent(busy::remove);
      return;
    }
    RuleQueue queue = queues.computeIfAbsent(id, unused -> new RuleQueue(rule, nowNanos));
    queue.ready.readers().values().forEach(LaneReader::stir);
    busy.add(queue);
  }

  Optional<RuleQueue> queueOf(long rule) {
    return Optional.ofNullable(queues.get(rule));
  }

  void expedite(long rule, long position) {
    queueOf(rule)
        .ifPresent(
            queue -> {
              queue.ready.expedite(position);
              busy.add(queue);
            });
  }

  void forgetAwaited() {
    busy.forEach(queue -> queue.ready.forgetAwaited());
  }

  int workers(long nowNanos) {
    heardNanos.values().removeIf(heard -> nowNanos - heard > RuleQueue.LOAN.toNanos());
    return heardNanos.size();
  }

  /** Not before workers have had time to find this namenode. */
  boolean lacksWorkers(long nowNanos) {
    return nowNanos - lastHeardNanos > RuleQueue.LOAN.toNanos();
  }

  /** Returns the running tasks that are no longer wanted. */
  List<TaskId> hear(View view, WorkRequest request, long nowNanos) {
    String worker = request.getWorker();
    heardNanos.put(worker, nowNanos);
    lastHeardNanos = nowNanos;
    request
        .getBytesSentMap()
        .forEach((rule, bytes) -> queueOf(rule).ifPresent(queue -> queue.sent(bytes, nowNanos)));
    for (TaskResult result : request.getResultsList()) {
      queueOf(result.getId().getRule())
          .ifPresent(queue -> queue.returned(result.getId().getPosition()));
    }

    List<TaskId> dropped = new ArrayList<>();
    for (TaskId task : request.getRunningList()) {
      RuleQueue queue = queues.get(task.getRule());
      if (queue != null && queue.renew(view, worker, task.getPosition(), nowNanos)) {
        busy.add(queue);
      } else {
        dropped.add(task);
      }
    }
    return dropped;
  }

  /** Returns the rules that have something to do. */
  List<RuleRow> prepare(View view, long nowNanos) {
    List<RuleRow> rules = new ArrayList<>();
    for (Iterator<RuleQueue> each = busy.iterator(); each.hasNext(); ) {
      RuleQueue queue = each.next();
      RuleRow rule = view.get(Schema.RULES, queue.id);
      if (rule == null || (queue.isIdle() && !Passes.isWalking(rule))) {
        each.remove();
      } else {
        queue.prepare(view, nowNanos);
        rules.add(rule);
      }
    }

    return rules;
  }

  /** Each rule has an equal part of a worker, and at least one task, whatever the others hold. */
  List<MirrorTask> tasksFor(View view, List<RuleRow> rules, WorkRequest request, long nowNanos) {
    RuleQueue.Borrower borrower =
        new RuleQueue.Borrower(
            request.getWorker(),
            Math.max(1, workers(nowNanos)),
            Math.max(1, request.getCapacity() / Math.max(1, rules.size())),
            nowNanos - beganNanos > GATHERING.toNanos());
    List<MirrorTask> tasks = new ArrayList<>();
    Deque<RuleRow> turns = new ArrayDeque<>(rules);
    for (int bytes = 0; bytes < WORK_BYTES && !turns.isEmpty(); ) {
      RuleRow rule = turns.remove();
      Optional<Long> position =
          queueOf(rule.getId()).orElseThrow().lendNext(view, rule, borrower, nowNanos);
      if (position.isPresent()) {
        MirrorTask task = Tasks.of(view, rule, position.get());
        tasks.add(task);
        bytes += task.getSerializedSize();
        turns.add(rule);
      }
    }
    return tasks;
  }

  /** A worker's share of a limit is its share of the tasks. */
  Map<Long, Work.Link> linksFor(View view, List<RuleRow> rules, String worker) {
    Map<Long, Work.Link> links = new HashMap<>();
    for (RuleRow rule : rules) {
      RuleQueue queue = queueOf(rule.getId()).orElseThrow();
      long own = queue.inFlight(worker::equals);
      if (own > 0) {
        double share = (double) own / queue.inFlight(any -> true);
        links.put(
            rule.getId(),
            Work.Link.newBuilder()
                .setPeer(view.require(Schema.PEERS, rule.getId()))
                .setBytesPerSecond((long) Math.ceil(share * rule.getRule().getPace().getLimit()))
                .build());
      }
    }
    return links;
  }
}
