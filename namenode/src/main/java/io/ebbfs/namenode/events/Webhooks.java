package io.ebbfs.namenode.events;

import static io.ebbfs.namenode.editlog.Answers.await;
import static java.util.Objects.requireNonNullElse;

import com.codahale.metrics.MetricRegistry;
import com.google.common.collect.Maps;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.WebhookUrl;
import io.ebbfs.namenode.editlog.Edit;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.proto.rows.WebhookRow;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a {@link Webhook} for each configured URL. They read the history of drains, so a drain
 * neither knows of them nor waits for them.
 */
public final class Webhooks implements AutoCloseable {
  public static final Duration TIMEOUT = Duration.ofSeconds(10);

  private static final Logger LOG = LoggerFactory.getLogger(Webhooks.class);

  private final RowStore store;
  private final NamespaceWriter writer;
  private final Duration timeout;
  private final MetricRegistry metrics;
  private final Map<String, Webhook> byKey = new ConcurrentHashMap<>();
  private List<WebhookUrl> urls = List.of();
  private boolean suspended;

  /** The timeout is that of one try. */
  public Webhooks(
      RowStore store, NamespaceWriter writer, Duration timeout, MetricRegistry metrics) {
    this.store = store;
    this.writer = writer;
    this.timeout = timeout;
    this.metrics = metrics;
  }

  /** Must be told of every edit. */
  public void applied(Edit edit) {
    for (Edit.RowChange<?, ?> change : edit.changes()) {
      change.ifIn(Schema.PAST_DRAINS, (id, drain) -> byKey.values().forEach(Webhook::wake));
    }
  }

  /** A new URL gets every drain that finishes after this call, and none from before it. */
  public synchronized void configure(List<WebhookUrl> configured) throws EbbException {
    urls = configured;
    if (!suspended) {
      resume();
    }
  }

  /** For a standby. The next active goes on from each URL's place. */
  public synchronized void suspend() {
    suspended = true;
    stopAllBut(Set.of());
  }

  public synchronized void resume() throws EbbException {
    suspended = false;
    Map<String, WebhookUrl> wanted = Maps.uniqueIndex(urls, Webhook::keyOf);
    for (Map.Entry<String, WebhookUrl> url : wanted.entrySet()) {
      if (!byKey.containsKey(url.getKey())) {
        Webhook hook =
            new Webhook(url.getValue(), placeOf(url.getKey()), store, writer, timeout, metrics);
        byKey.put(url.getKey(), hook);
        hook.start();
      }
    }
    stopAllBut(wanted.keySet());
    try {
      await(writer.submit(tx -> forgetAllBut(tx, wanted.keySet())));
    } catch (EbbException e) {
      LOG.warn(
          "Dropped webhooks stay on record until the next -reconfig or start: {}", e.getMessage());
    }
  }

  private WebhookRow placeOf(String key) throws EbbException {
    try (Snapshot rows = store.snapshot()) {
      return requireNonNullElse(
          rows.get(Schema.WEBHOOKS, key),
          WebhookRow.newBuilder().setTriedThrough(rows.get(Counter.LAST_PAST_DRAIN_ID)).build());
    }
  }

  private void stopAllBut(Set<String> kept) {
    Map<String, Webhook> dropped = Maps.filterKeys(byKey, key -> !kept.contains(key));
    dropped.values().forEach(Webhook::dismiss);
    dropped.values().forEach(Webhook::close);
    byKey.keySet().retainAll(kept);
  }

  private static boolean forgetAllBut(Transaction tx, Set<String> kept) {
    for (Map.Entry<String, WebhookRow> row :
        tx.page(Schema.WEBHOOKS, null, null, Integer.MAX_VALUE)) {
      if (!kept.contains(row.getKey())) {
        tx.delete(Schema.WEBHOOKS, row.getKey());
      }
    }
    return true;
  }

  @Override
  public void close() {
    suspend();
  }
}
