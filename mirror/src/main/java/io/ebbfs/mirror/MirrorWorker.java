package io.ebbfs.mirror;

import com.codahale.metrics.MetricRegistry;
import com.google.common.net.HostAndPort;
import io.ebbfs.client.EbbClient;
import io.ebbfs.common.Daemon;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.Worker;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.security.Keyring;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.common.text.Printable;
import io.ebbfs.proto.Access;
import io.ebbfs.proto.Work;
import io.ebbfs.proto.WorkRequest;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes tasks from its cluster's outbox, and moves their bytes to the targets. It stores nothing,
 * so any number can run, and any can be killed.
 */
public final class MirrorWorker implements Daemon {
  private static final Logger LOG = LoggerFactory.getLogger(MirrorWorker.class);
  private static final Duration WHILE_AWAY = Duration.ofMillis(200);

  private final MetricRegistry metrics = new MetricRegistry();
  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
  private final HostAndPort address;
  private final EbbClient source;
  private final EbbClient outbox;
  private final Shipments shipments;

  /** One call waits at the namenode for tasks, so results need another. */
  private final Worker poller = new Worker("OutboxPoller", metrics, this::poll);

  private final Worker reporter = new Worker("OutboxReporter", metrics, this::report);
  private volatile String trouble = "";

  private MirrorWorker(Config config, Credential credential) {
    this.address = config.get(Settings.MIRROR_HTTP_ADDRESS);
    this.source = EbbClient.connect(config, credential);
    this.outbox = EbbClient.connect(config, credential);
    this.shipments = new Shipments(source, metrics, reporter::wake);
    metrics.registerGauge("mirror.tasks.running", shipments::count);
  }

  /** It waits for a namenode that is not there yet. */
  public static MirrorWorker start(Config config) throws EbbException {
    MirrorWorker worker = new MirrorWorker(config, credentialOf(config));
    worker.poller.start();
    worker.reporter.start();
    return worker;
  }

  /** On a namenode's host it signs its own token, as a ZKFC does. */
  private static Credential credentialOf(Config config) throws EbbException {
    Secrets secrets = Secrets.of(config);
    return Files.exists(secrets.keys())
        ? Credential.selfSigned(Keyring.open(config), "mirror-worker", Access.Role.MIRROR_WORKER)
        : Credential.in(Secrets.require(secrets.mirrorWorkerToken(), "mirror-worker"));
  }

  private Duration poll() throws EbbException {
    return exchange(shipments.poll()) ? Duration.ZERO : WHILE_AWAY;
  }

  private Duration report() throws EbbException {
    if (shipments.isGathering()) {
      return Shipments.GATHERING;
    }
    Optional<WorkRequest> results = shipments.report();
    if (results.isPresent()) {
      exchange(results.get());
    }
    return Worker.UNTIL_WOKEN;
  }

  /** Returns whether the namenode answered. */
  private boolean exchange(WorkRequest request) throws EbbException {
    Work work;
    try {
      work = outbox.shipping().takeWork(request);
    } catch (EbbException e) {
      note(e.getMessage());
      return false;
    }
    note("");
    shipments.take(work);
    return true;
  }

  private void note(String news) {
    if (!news.equals(trouble) && !poller.isClosed()) {
      trouble = news;
      LOG.info(
          "{}",
          news.isEmpty() ? "The namenode answers" : "Cannot take work: " + Printable.of(news));
    }
  }

  /** It serves only HTTP. */
  @Override
  public HostAndPort address() {
    return address;
  }

  @Override
  public MetricRegistry metrics() {
    return metrics;
  }

  @Override
  public CompletableFuture<Void> ended() {
    return ended;
  }

  @Override
  public synchronized void close() {
    poller.stop();
    reporter.stop();
    // This ends the call that is being held.
    outbox.close();
    poller.close();
    reporter.close();
    shipments.close();
    source.close();
    ended.complete(null);
  }
}
