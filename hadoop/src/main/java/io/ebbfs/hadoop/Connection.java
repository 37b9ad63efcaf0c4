package io.ebbfs.hadoop;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.ebbfs.client.EbbClient;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A client of one cluster, and the threads that read for it in the background. */
final class Connection implements AutoCloseable {
  private static final int READ_THREADS = 16;

  private static final Map<List<Object>, Connection> LASTING = new HashMap<>();

  private final EbbClient client;
  private final ThreadPoolExecutor readers =
      new ThreadPoolExecutor(
          READ_THREADS,
          READ_THREADS,
          1,
          TimeUnit.MINUTES,
          new LinkedBlockingQueue<>(),
          new ThreadFactoryBuilder().setNameFormat("ebb-reader-%d").setDaemon(true).build());

  Connection(Cluster cluster) throws EbbException {
    Config withoutUmask = cluster.config().with(Map.of(Settings.UMASK.key(), "000"));
    this.client = EbbClient.connect(withoutUmask, cluster.credential());
    readers.allowCoreThreadTimeOut(true);
  }

  /** One for each cluster and token, for callers that have no way to close it. */
  static synchronized Connection lasting(Cluster cluster) throws EbbException {
    List<Object> key =
        List.of(
            cluster.clientSettings(),
            cluster.config().get(Settings.TLS_AUTHORITIES),
            cluster.tokenSource());
    Connection connection = LASTING.get(key);
    if (connection == null) {
      connection = new Connection(cluster);
      LASTING.put(key, connection);
    }
    return connection;
  }

  EbbClient client() {
    return client;
  }

  Executor readers() {
    return readers;
  }

  /** Reads that are queued still run, and fail, so that nobody waits for one for ever. */
  @Override
  public void close() {
    client.close();
    readers.shutdown();
  }
}
