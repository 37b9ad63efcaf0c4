package io.ebbfs.common;

import com.codahale.metrics.MetricRegistry;
import com.google.common.net.HostAndPort;
import java.util.concurrent.CompletableFuture;

/** A running server. It never exits the JVM, so that several can share one. */
public interface Daemon extends AutoCloseable {
  /** Where its gRPC services listen. */
  HostAndPort address();

  MetricRegistry metrics();

  /** Completes after {@link #close}, or fails with the reason why the daemon cannot go on. */
  CompletableFuture<Void> ended();

  /** Stops its threads and frees its ports and directories. May be called more than once. */
  @Override
  void close();
}
