package io.ebbfs.datanode.heartbeat;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.text.Causes;
import io.ebbfs.common.text.Printable;
import io.ebbfs.datanode.store.NodeIdentity;
import io.ebbfs.datanode.store.ReplicaStore;
import io.ebbfs.datanode.transfer.Transfers;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.Registration;
import io.ebbfs.proto.TransferFailure;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that keeps a session with the namenode open, and opens another when it ends. */
public final class Heartbeats implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Heartbeats.class);
  private static final int QUICK_TRIES = 100;
  private static final Duration QUICK_PAUSE = Duration.ofMillis(100);
  private static final Duration SLOW_PAUSE = Duration.ofSeconds(1);

  private final Config config;
  private final NodeAddress address;
  private final Network network;
  private final ReplicaStore store;
  private final Transfers transfers;
  private final Counter beats;
  private final Counter failedTransfers;
  private final String runId = UUID.randomUUID().toString();
  private final Thread thread = new Thread(this::run, "datanode-heartbeat");
  private final CountDownLatch stopped = new CountDownLatch(1);
  private final CompletableFuture<Throwable> fatal = new CompletableFuture<>();
  private Duration interval;
  private long failedTries;

  public Heartbeats(
      Config config,
      NodeAddress address,
      Network network,
      ReplicaStore store,
      Transfers transfers,
      MetricRegistry metrics) {
    this.config = config;
    this.address = address;
    this.network = network;
    this.store = store;
    this.transfers = transfers;
    this.beats = metrics.counter("heartbeats");
    this.failedTransfers = metrics.counter("transfer.failures");
    this.interval = config.get(Settings.HEARTBEAT_INTERVAL);
  }

  /** The result completes, on the heartbeat thread, with the reason if the node cannot go on. */
  public CompletionStage<Throwable> start() {
    store.disks().onFailure(() -> LockSupport.unpark(thread));
    thread.setDaemon(true);
    thread.start();
    return fatal;
  }

  private void run() {
    try {
      do {
        // With no disk left, there is one more try to tell the namenode, so that repair starts.
        Optional<EbbException> noDiskLeft = store.disks().noneLeft();
        runSession();
        if (noDiskLeft.isPresent()) {
          throw noDiskLeft.get();
        }
      } while (!Uninterruptibles.awaitUninterruptibly(stopped, pause()));
    } catch (EbbException | RuntimeException | Error e) {
      fatal.complete(e);
    }
  }

  private Duration pause() {
    return Comparators.min(failedTries < QUICK_TRIES ? QUICK_PAUSE : SLOW_PAUSE, interval);
  }

  /** Throws only what ends the datanode's run. */
  private void runSession() throws EbbException {
    Runnable wake = () -> LockSupport.unpark(thread);
    Outbox outbox = new Outbox(() -> store.wakeups().request(wake));
    Commands commands = new Commands(store, transfers, failure -> report(outbox, failure));
    store.reportTo(outbox::add);
    try (HeartbeatCall call =
        new HeartbeatCall(network, config.get(Settings.NAMENODE_ADDRESS), wake)) {
      Session session =
          new Session(config, call, registration(), store.disks(), outbox, commands, beats);
      try {
        session.run(this::isStopped);
      } catch (IOException e) {
        ended(session, e);
      }
    } finally {
      outbox.close();
      commands.end().join();
    }
  }

  private void report(Outbox outbox, TransferFailure failure) {
    failedTransfers.inc();
    outbox.add(failure);
  }

  private void ended(Session session, IOException cause) throws EbbException {
    if (cause instanceof EbbException refusal && refusal.code() == ErrorCode.REFUSED) {
      throw refusal;
    }
    interval = session.interval();
    failedTries = session.wasWelcomed() ? 1 : failedTries + 1;
    if (failedTries % QUICK_TRIES == 1) {
      String reason = cause instanceof EbbException ? cause.getMessage() : Causes.of(cause);
      LOG.warn("{} The datanode keeps trying.", Printable.of(String.valueOf(reason)));
    }
  }

  private Registration registration() {
    NodeIdentity identity = store.disks().identity();
    return Registration.newBuilder()
        .setAddress(address)
        .setHostname(config.get(Settings.DATANODE_HOSTNAME))
        .setClusterId(identity.clusterId())
        .setRunId(runId)
        .setHighestEpoch(identity.epoch())
        .setHighestTxid(identity.txid())
        .setPoolPending(config.get(Settings.POOL_PENDING))
        .build();
  }

  private boolean isStopped() {
    return stopped.getCount() == 0;
  }

  @Override
  public void close() {
    stopped.countDown();
    LockSupport.unpark(thread);
    Uninterruptibles.joinUninterruptibly(thread);
  }
}
