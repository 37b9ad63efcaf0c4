package io.ebbfs.datanode.heartbeat;

import com.codahale.metrics.MetricRegistry;
import com.google.common.base.Strings;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.security.BlockVerifier;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.datanode.store.NodeIdentity;
import io.ebbfs.datanode.store.ReplicaStore;
import io.ebbfs.datanode.transfer.Transfers;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.Registration;
import io.ebbfs.proto.ReplicaChange;
import java.io.Closeable;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/** A datanode's sessions: one with each namenode, on a thread of its own. */
public final class Heartbeats implements Closeable {
  /** How long a node with no disk left waits for a second namenode to hear of it. */
  private static final long LAST_WORD_SECONDS = 3;

  private final Config config;
  private final NodeAddress address;
  private final String hostname;
  private final ReplicaStore store;
  private final String runId = UUID.randomUUID().toString();
  private final Endpoint http;
  private final List<Reporter> reporters;

  public Heartbeats(
      Config config,
      NodeAddress address,
      String hostname,
      Network network,
      ReplicaStore store,
      Transfers transfers,
      BlockVerifier tokens,
      MetricRegistry metrics)
      throws EbbException {
    this.config = config;
    this.address = address;
    this.hostname = hostname;
    this.store = store;
    this.http = Endpoint.of(config, Settings.DATANODE_HTTP_ADDRESS);
    List<NamenodeAddress> namenodes = NamenodeAddress.all(config);
    NodeIdentity identity = store.disks().identity();
    Epochs epochs = new Epochs(identity, transfers, NamenodeAddress.isPair(config));
    Refusals refusals = new Refusals(namenodes.size(), identity, epochs);
    NodeParts node =
        new NodeParts(
            config,
            network,
            Credential.in(Secrets.require(Secrets.of(config).datanodeToken(), "datanode")),
            store,
            transfers,
            tokens,
            epochs,
            refusals,
            this::registration,
            metrics.counter("heartbeats"),
            metrics.counter("transfer.failures"),
            metrics.counter("commands.refused"));
    this.reporters = namenodes.stream().map(namenode -> new Reporter(namenode, node)).toList();
  }

  /** The result completes with the reason if the node cannot go on. */
  public CompletionStage<Throwable> start() {
    store.reportTo(this::report);
    CompletableFuture<Throwable> fatal = new CompletableFuture<>();
    for (Reporter reporter : reporters) {
      var unused = reporter.fatal.thenCompose(this::afterLastWords).thenAccept(fatal::complete);
      reporter.start();
    }
    return fatal;
  }

  /** Synchronized, so that both namenodes hear of the changes in one order. */
  private synchronized void report(ReplicaChange change) {
    for (Reporter reporter : reporters) {
      reporter.report(change);
    }
  }

  private CompletionStage<Throwable> afterLastWords(Throwable cause) {
    if (store.disks().noneLeft().isEmpty()) {
      return CompletableFuture.completedFuture(cause);
    }
    return CompletableFuture.allOf(
            reporters.stream().map(each -> each.fatal).toArray(CompletableFuture<?>[]::new))
        .thenApply(told -> cause)
        .completeOnTimeout(cause, LAST_WORD_SECONDS, TimeUnit.SECONDS);
  }

  private Registration registration() {
    NodeIdentity identity = store.disks().identity();
    return Registration.newBuilder()
        .setAddress(address)
        .setHostname(hostname)
        .setClusterId(identity.clusterId())
        .setRunId(runId)
        .setHighestEpoch(identity.epoch())
        .setHighestTxid(identity.txid())
        .setPoolPending(config.get(Settings.POOL_PENDING))
        .setHttpPort(http.bind().getPort())
        .setHttpTls(http.usesTls())
        .setVersion(Strings.nullToEmpty(Heartbeats.class.getPackage().getImplementationVersion()))
        .build();
  }

  @Override
  public void close() {
    reporters.forEach(Reporter::stop);
    reporters.forEach(Reporter::awaitStop);
  }
}
