package io.ebbfs.namenode.events;

import static io.ebbfs.namenode.editlog.Answers.await;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import com.google.common.collect.Comparators;
import com.google.common.hash.Hashing;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.Worker;
import io.ebbfs.common.config.WebhookUrl;
import io.ebbfs.common.text.Printable;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.proto.PastDrain;
import io.ebbfs.proto.rows.WebhookRow;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells one URL of finished drains, on a thread of its own. Each is tried at once. Those that fail
 * take turns at being retried, so one that the receiver cannot digest holds up no other.
 */
final class Webhook {
  private static final Logger LOG = LoggerFactory.getLogger(Webhook.class);
  private static final Duration FIRST_BACKOFF = Duration.ofMillis(250);
  private static final Duration LONGEST_BACKOFF = Duration.ofSeconds(30);

  /** Long enough for someone to mend a receiver that rejects everything. */
  private static final Duration REJECTED_FOR_GOOD = Duration.ofDays(3);

  private final WebhookUrl url;
  private final RowStore store;
  private final NamespaceWriter writer;
  private final Courier courier;
  private final Worker worker;
  private final Counter delivered;
  private final Counter failed;
  private final Counter abandoned;

  private final Deque<Long> owed;
  private long triedThrough;
  private @Nullable WebhookRow saved;
  private Duration backoff = FIRST_BACKOFF;
  private long retryAtNanos = System.nanoTime();

  Webhook(
      WebhookUrl url,
      WebhookRow from,
      RowStore store,
      NamespaceWriter writer,
      Duration timeout,
      MetricRegistry metrics) {
    this.url = url;
    this.store = store;
    this.writer = writer;
    this.courier = new Courier(url, timeout);
    this.worker = new Worker("Webhook " + url, metrics, this::step);
    this.delivered = metrics.counter("webhooks.delivered");
    this.failed = metrics.counter("webhooks.failed-tries");
    this.abandoned = metrics.counter("webhooks.abandoned");
    this.owed = new ArrayDeque<>(from.getOwedList());
    this.triedThrough = from.getTriedThrough();
  }

  static String keyOf(WebhookUrl url) {
    return Hashing.sha256().hashString(url.uri().toString(), UTF_8).toString();
  }

  /** Returns once a restart would find the URL's place, unless the disk is full. */
  void start() {
    save();
    worker.start();
  }

  void wake() {
    worker.wake();
  }

  /** Begins to stop, so that {@link #close} takes a moment at most. */
  void dismiss() {
    worker.stop();
    courier.dismiss();
  }

  void close() {
    worker.close();
  }

  private Duration step() throws IOException {
    Duration rest = deliverNext();
    return save() ? rest : Comparators.min(rest, Duration.ofSeconds(1));
  }

  private Duration deliverNext() throws IOException {
    Completion fresh = firstFrom(triedThrough + 1);
    if (fresh != null) {
      if (fresh.drain().getEnding() == PastDrain.Ending.FINISHED && !settle(fresh)) {
        owed.add(fresh.drain().getId());
      }
      triedThrough = fresh.drain().getId();
      return Duration.ZERO;
    }
    if (owed.isEmpty()) {
      return Worker.UNTIL_WOKEN;
    }
    Duration early = Duration.ofNanos(retryAtNanos - System.nanoTime());
    if (!early.isNegative()) {
      return early;
    }
    retryNext();
    return Duration.ZERO;
  }

  private void retryNext() throws IOException {
    Completion again;
    try (Snapshot rows = store.snapshot()) {
      long oldest = rows.page(Schema.PAST_DRAINS, null, null, 1).get(0).getKey();
      int before = owed.size();
      if (owed.removeIf(id -> id < oldest)) {
        abandoned.inc(before - owed.size());
        LOG.error("Gave up telling {} of drains that have left the history", url);
        return;
      }
      again = Completion.of(rows, rows.require(Schema.PAST_DRAINS, owed.element()));
    }
    if (!settle(again)) {
      owed.add(again.drain().getId());
    }
    owed.remove();
  }

  /** Makes one try, and returns whether it was the last. */
  private boolean settle(Completion completion) throws IOException {
    Courier.Receipt receipt = courier.post(completion.json());
    String node = Printable.of(completion.drain().getNode().getName());
    if (receipt.isAcknowledged()) {
      delivered.inc();
      backoff = FIRST_BACKOFF;
      retryAtNanos = System.nanoTime();
      LOG.info("Told {} that {} is drained", url, node);
      return true;
    }
    failed.inc();
    long ageMillis = System.currentTimeMillis() - completion.drain().getEndedMillis();
    if (receipt.isRejected() && ageMillis > REJECTED_FOR_GOOD.toMillis()) {
      abandoned.inc();
      LOG.error("Gave up telling {} that {} is drained: {}", url, node, receipt.words());
      return true;
    }
    LOG.warn(
        "Cannot tell {} that {} is drained ({}); it will be retried", url, node, receipt.words());
    retryAtNanos = System.nanoTime() + backoff.toNanos();
    backoff = Comparators.min(backoff.multipliedBy(2), LONGEST_BACKOFF);
    return false;
  }

  private @Nullable Completion firstFrom(long id) throws EbbException {
    try (Snapshot rows = store.snapshot()) {
      List<Map.Entry<Long, PastDrain>> first = rows.page(Schema.PAST_DRAINS, id, null, 1);
      return first.isEmpty() ? null : Completion.of(rows, first.get(0).getValue());
    }
  }

  /** Returns false if the writer refused. What was acknowledged is then remembered in memory. */
  private boolean save() {
    // Sorted, so that a retry that fails makes no edit.
    WebhookRow row =
        WebhookRow.newBuilder()
            .setTriedThrough(triedThrough)
            .addAllOwed(owed.stream().sorted().toList())
            .build();
    if (row.equals(saved)) {
      return true;
    }
    try {
      saved =
          await(
              writer.submit(
                  tx -> {
                    tx.put(Schema.WEBHOOKS, keyOf(url), row);
                    return row;
                  }));
      return true;
    } catch (EbbException e) {
      return false;
    }
  }
}
