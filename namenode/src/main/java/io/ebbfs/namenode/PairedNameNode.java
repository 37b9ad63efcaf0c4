package io.ebbfs.namenode;

import static io.ebbfs.namenode.editlog.Answers.await;

import com.codahale.metrics.MetricRegistry;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.common.Daemon;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import io.ebbfs.common.EditLog.Identity;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.Authenticator;
import io.ebbfs.common.security.Principal;
import io.ebbfs.namenode.editlog.NameDirectory;
import io.ebbfs.namenode.ha.Bootstrap;
import io.ebbfs.namenode.ha.PairedDirectory;
import io.ebbfs.namenode.hosts.Resolver;
import io.ebbfs.namenode.status.Observatory;
import io.ebbfs.namenode.status.Observed;
import io.ebbfs.proto.ErrorCode;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs a namenode of a pair, and gives it the active's rows whenever the log cannot. */
final class PairedNameNode implements Daemon, Authenticator, Observed {
  private static final Logger LOG = LoggerFactory.getLogger(NameNode.class);

  private final MetricRegistry metrics = new MetricRegistry();
  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
  private final CountDownLatch stopping = new CountDownLatch(1);
  private final Thread supervisor = new Thread(this::supervise, "NameNode");
  private final Config config;
  private final EditLog log;
  private final Resolver resolver;
  private final Identity identity;
  private volatile NameNode running;

  PairedNameNode(Config config, EditLog log, Resolver resolver) throws EbbException {
    this.config = config;
    this.log = log;
    this.resolver = resolver;
    identity = PairedDirectory.requireLog(log);
    metrics.registerAll(log.metrics());
    if (!NameNode.isFormatted(config)) {
      NameDirectory.requireBlank(config.get(Settings.NAME_DIR), "bootstrap");
      Bootstrap.run(config, identity, stopping);
    }
    running = new NameNode(config, resolver, InstantSource.system(), log, metrics);
    supervisor.start();
  }

  private void supervise() {
    try {
      while (fellBehind() && bootstrap()) {
        running = new NameNode(config, resolver, InstantSource.system(), log, metrics);
        if (stopping.getCount() == 0) {
          running.close();
        }
      }
    } catch (EbbException | RuntimeException | Error e) {
      ended.completeExceptionally(e);
    }
  }

  /** Waits for the namenode's end. Returns false if it was closed. */
  private boolean fellBehind() throws EbbException {
    try {
      await(running.ended());
      return false;
    } catch (EbbException e) {
      if (e.code() != ErrorCode.NOT_FOUND) {
        throw e;
      }
      LOG.warn("This namenode is too far behind for the log. {}", e.getMessage());
      return true;
    }
  }

  private boolean bootstrap() throws EbbException {
    // The log outlives the restart, and so do its gauges.
    metrics.removeMatching((name, metric) -> !log.metrics().getNames().contains(name));
    running.close();
    return Bootstrap.run(config, identity, stopping);
  }

  @Override
  public HostAndPort address() {
    return running.address();
  }

  @Override
  public Principal authenticate(String token) throws EbbException {
    return running.authenticate(token);
  }

  @Override
  public Observatory observatory() {
    return running.observatory();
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
  public void close() {
    stopping.countDown();
    running.close();
    Uninterruptibles.joinUninterruptibly(supervisor);
    log.close();
    ended.complete(null);
  }
}
