package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Config;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Clients that write, sync and delete until they are closed, and remember what was acknowledged.
 * Most small files are deleted again, which keeps compaction busy.
 */
final class Workload {
  private static final int WRITERS = 3;
  private static final int LOG_BYTES = 4 << 20;

  private final Map<EbbPath, Integer> closed = new ConcurrentHashMap<>();
  private final Map<EbbPath, Integer> synced = new ConcurrentHashMap<>();
  private final AtomicLong acknowledged = new AtomicLong();
  private final Config config;

  Workload(Config config) {
    this.config = config;
  }

  private static byte[] content(EbbPath path, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(path.toString().hashCode()).nextBytes(bytes);
    return bytes;
  }

  Run start(long seed) throws IOException {
    return new Run(seed);
  }

  /** Every closed file is as it was written, and every open one has all that was synced. */
  void assertNothingLost() throws IOException {
    assertThat(closed).isNotEmpty();
    assertThat(synced).isNotEmpty();
    try (EbbClient client = EbbClient.connect(config)) {
      for (Map.Entry<EbbPath, Integer> file : closed.entrySet()) {
        assertThat(readChecked(client, file.getKey()))
            .as("%s", file.getKey())
            .isEqualTo(file.getValue());
      }
      for (Map.Entry<EbbPath, Integer> file : synced.entrySet()) {
        assertThat(readChecked(client, file.getKey()))
            .as("%s", file.getKey())
            .isGreaterThanOrEqualTo(file.getValue());
      }
    }
  }

  private static int readChecked(EbbClient client, EbbPath path) throws IOException {
    try (InputStream in = client.open(path)) {
      byte[] bytes = in.readAllBytes();
      assertThat(Arrays.mismatch(bytes, content(path, bytes.length))).as("%s", path).isEqualTo(-1);
      return bytes.length;
    }
  }

  /** One client's threads. Each ends at its first error. */
  final class Run implements AutoCloseable {
    private final EbbClient client = EbbClient.connect(config);
    private final ExecutorService pool = Executors.newCachedThreadPool();
    private final List<Future<?>> threads = new ArrayList<>();

    private Run(long seed) throws IOException {
      for (int i = 0; i < WRITERS; i++) {
        String prefix = "/" + seed + "-" + i + "-";
        threads.add(pool.submit(() -> writeAndDelete(prefix)));
      }
      threads.add(pool.submit(() -> keepLog(EbbPath.of("/" + seed + ".log"))));
    }

    private boolean writeAndDelete(String prefix) throws IOException {
      Random random = new Random(prefix.hashCode());
      List<EbbPath> mine = new ArrayList<>();
      for (int i = 0; !pool.isShutdown(); i++) {
        EbbPath path = EbbPath.of(prefix + i);
        int length = 1 + random.nextInt(60_000) + (random.nextInt(25) == 0 ? 1 << 20 : 0);
        client.write(path, CreateOptions.DEFAULT, new ByteArrayInputStream(content(path, length)));
        closed.put(path, length);
        mine.add(path);
        if (random.nextInt(3) > 0) {
          EbbPath victim = mine.remove(random.nextInt(mine.size()));
          closed.remove(victim);
          client.delete(victim, false);
        }
        acknowledged.incrementAndGet();
      }
      return true;
    }

    /** Never closes its file, and syncs only some of what it flushes. */
    private boolean keepLog(EbbPath path) throws IOException {
      Random random = new Random(path.toString().hashCode());
      byte[] bytes = content(path, LOG_BYTES);
      EbbOutputStream out = client.create(path);
      for (int at = 0; at < LOG_BYTES - 3000 && !pool.isShutdown(); at = (int) out.position()) {
        out.write(bytes, at, 1 + random.nextInt(3000));
        if (random.nextBoolean()) {
          out.hflush();
        } else {
          out.hsync();
          synced.put(path, (int) out.position());
        }
      }
      return true;
    }

    /** Fails if a thread does. */
    void awaitFiles(int count) {
      long target = acknowledged.get() + count;
      awaitMoment(() -> acknowledged.get() >= target && !synced.isEmpty());
    }

    void awaitMoment(Callable<Boolean> moment) {
      await()
          .atMost(Duration.ofSeconds(60))
          .pollInterval(Duration.ofMillis(1))
          .pollInSameThread()
          .until(
              () -> {
                for (Future<?> thread : threads) {
                  if (thread.isDone()) {
                    thread.get();
                  }
                }
                return moment.call();
              });
    }

    @Override
    public void close() {
      pool.shutdown();
      client.close();
      Uninterruptibles.awaitTerminationUninterruptibly(pool);
    }
  }
}
