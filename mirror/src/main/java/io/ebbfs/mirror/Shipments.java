package io.ebbfs.mirror;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.client.EbbClient;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.Limits;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.common.text.Printable;
import io.ebbfs.proto.MirrorTask;
import io.ebbfs.proto.TaskId;
import io.ebbfs.proto.TaskResult;
import io.ebbfs.proto.Work;
import io.ebbfs.proto.WorkRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** The tasks that a worker has, and what it has yet to tell the namenode of them. Thread-safe. */
final class Shipments implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Shipments.class);

  /** Each may hold a few MiB that its target has not acknowledged. */
  private static final int CAPACITY = 2 * Limits.MAX_MIRROR_WORKERS;

  /** A report costs as much as a small file, so under load results wait for each other. */
  static final Duration GATHERING = Duration.ofMillis(25);

  private record Running(Shipment shipment, Links.Link link) {}

  private final String worker = UUID.randomUUID().toString();
  private final EbbClient source;
  private final Runnable onResult;
  private final Links links = new Links();
  private final ExecutorService threads =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setNameFormat("shipment-%d").setDaemon(true).build());

  private final Map<TaskId, Running> running = new HashMap<>();

  /** By shipments that were dropped too, until they have cleaned up at the target. */
  private final Multiset<Links.Link> linksInUse = HashMultiset.create();

  private final List<TaskResult> results = new ArrayList<>();
  private final Map<Long, Long> bytesSent = new HashMap<>();
  private long firstResultNanos;
  private final Counter done;
  private final Counter failed;
  private final Counter sent;

  Shipments(EbbClient source, MetricRegistry metrics, Runnable onResult) {
    this.source = source;
    this.onResult = onResult;
    this.done = metrics.counter("mirror.tasks.done");
    this.failed = metrics.counter("mirror.tasks.failed");
    this.sent = metrics.counter("mirror.sent.bytes");
  }

  synchronized int count() {
    return running.size();
  }

  /** A request that the namenode may hold. */
  synchronized WorkRequest poll() {
    links.closeIdle(linksInUse.elementSet());
    return request().addAllRunning(running.keySet()).build();
  }

  /** Whether the results so far are recent, and few beside the tasks that still run. */
  synchronized boolean isGathering() {
    return !results.isEmpty()
        && 2 * results.size() < running.size()
        && System.nanoTime() - firstResultNanos < GATHERING.toNanos();
  }

  /**
   * A request with the results so far, if there are any. One that is lost is made again by a later
   * try.
   */
  synchronized Optional<WorkRequest> report() {
    if (results.isEmpty()) {
      return Optional.empty();
    }
    WorkRequest request = request().addAllResults(results).build();
    results.clear();
    return Optional.of(request);
  }

  private WorkRequest.Builder request() {
    WorkRequest.Builder request =
        WorkRequest.newBuilder().setWorker(worker).setCapacity(CAPACITY).putAllBytesSent(bytesSent);
    bytesSent.clear();
    return request;
  }

  synchronized void take(Work work) throws EbbException {
    for (TaskId id : work.getDroppedList()) {
      Optional.ofNullable(running.remove(id))
          .ifPresent(
              task -> {
                task.shipment().giveUp();
                links.retire(task.link());
              });
    }
    // Before any of them begins, so that none runs ahead of its limit.
    Map<Long, Links.Link> ways = new HashMap<>();
    for (Map.Entry<Long, Work.Link> link : work.getLinksMap().entrySet()) {
      ways.put(link.getKey(), links.to(link.getKey(), link.getValue()));
    }

    for (MirrorTask task : work.getTasksList()) {
      Links.Link link = requireNonNull(ways.get(task.getId().getRule()));
      running.computeIfAbsent(task.getId(), id -> start(task, link));
    }
  }

  private Running start(MirrorTask task, Links.Link link) {
    Shipment shipment =
        new Shipment(task, source, link, bytes -> countSent(task.getId().getRule(), bytes));
    Running started = new Running(shipment, link);
    linksInUse.add(link);
    threads.execute(() -> ship(task, started));
    return started;
  }

  private void ship(MirrorTask task, Running started) {
    TaskResult result;
    try {
      result = started.shipment().run();
    } catch (RuntimeException | Error e) {
      result =
          TaskResult.newBuilder().setId(task.getId()).setFailure(RpcErrors.toFailure(e)).build();
    }
    finish(task, started, result);
  }

  private synchronized void countSent(long rule, long bytes) {
    bytesSent.merge(rule, bytes, Long::sum);
    sent.inc(bytes);
  }

  /** What a try that was dropped has to say is of no use, and the task may have a new one. */
  private synchronized void finish(MirrorTask task, Running ended, TaskResult result) {
    linksInUse.remove(ended.link());
    if (!running.remove(task.getId(), ended)) {
      return;
    }
    if (result.hasFailure()) {
      LOG.atLevel(result.getOutage() ? Level.DEBUG : Level.WARN)
          .log(
              "Cannot ship {}: {}",
              Printable.of(task.getPath()),
              Printable.of(result.getFailure().getMessage()));
    }
    if (result.getOutage()) {
      links.retire(ended.link());
    }
    (result.hasFailure() ? failed : done).inc();
    if (results.isEmpty()) {
      firstResultNanos = System.nanoTime();
    }
    results.add(result);
    onResult.run();
  }

  @Override
  public void close() {
    synchronized (this) {
      running.clear();
    }
    threads.shutdownNow();
    boolean unused =
        Uninterruptibles.awaitTerminationUninterruptibly(threads, Duration.ofSeconds(5));
    links.close();
  }
}
