package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Config;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * A client that writes files, reads them back and keeps a log open, without a break. It retries
 * nothing itself: one failed call fails the test.
 */
final class Traffic implements AutoCloseable {
  private static final String LOG = "/traffic/log";
  private static final int RECORD_BYTES = 700;

  /** Leaves the two cores some time for the cluster and the commands. */
  private static final Duration BETWEEN_CALLS = Duration.ofMillis(40);

  private interface Call {
    void make(int number) throws IOException;
  }

  private record Caller(Future<?> thread, AtomicInteger calls) {}

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Random random = new Random(1);
  private final AtomicInteger files = new AtomicInteger();
  private final AtomicInteger records = new AtomicInteger();
  private final EbbClient client;
  private final EbbOutputStream log;
  private final List<Caller> callers;

  Traffic(Config config) throws IOException {
    client = EbbClient.connect(config);
    log = client.create(EbbPath.of(LOG));
    write(files.getAndIncrement());
    callers =
        List.of(
            repeat(files, this::write),
            repeat(records, this::append),
            repeat(new AtomicInteger(), unused -> check(random.nextInt(files.get()))));
  }

  private Caller repeat(AtomicInteger calls, Call call) {
    Future<?> thread =
        threads.submit(
            () -> {
              while (!threads.isShutdown()) {
                call.make(calls.get());
                calls.incrementAndGet();
                LockSupport.parkNanos(BETWEEN_CALLS.toNanos());
              }
              return true;
            });
    return new Caller(thread, calls);
  }

  private static byte[] bytes(long seed, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  private static byte[] file(int number) {
    return bytes(number, number % 50 == 0 ? 5 << 18 : 1 + number * 7919 % 50_000);
  }

  private static EbbPath pathOf(int number) throws IOException {
    return EbbPath.of("/traffic/" + number);
  }

  /** The rename would fail if it, or the create, took effect twice or not at all. */
  private void write(int number) throws IOException {
    EbbPath first = EbbPath.of(pathOf(number) + ".new");
    client.write(first, CreateOptions.DEFAULT, new ByteArrayInputStream(file(number)));
    client.rename(first, pathOf(number), false);
  }

  private void append(int number) throws IOException {
    log.write(bytes(~number, RECORD_BYTES));
    log.hsync();
  }

  private void check(int number) throws IOException {
    try (InputStream in = client.open(pathOf(number))) {
      assertThat(in.readAllBytes()).as("file %d", number).isEqualTo(file(number));
    }
  }

  /** Returns once every kind of call has been made so many more times. */
  void awaitCalls(int count) {
    for (Caller caller : callers) {
      int target = caller.calls().get() + count;
      await()
          .atMost(Duration.ofMinutes(1))
          .pollInterval(BETWEEN_CALLS)
          .until(() -> caller.thread().isDone() || caller.calls().get() >= target);
      if (caller.thread().isDone()) {
        assertThat(caller.thread()).succeedsWithin(Duration.ZERO);
      }
    }
  }

  /** Stops, and reads back all that was written. */
  void assertNoCallFailedAndNothingIsLost()
      throws IOException, ExecutionException, InterruptedException {
    threads.shutdown();
    for (Caller caller : callers) {
      caller.thread().get();
    }
    log.close();
    for (int number = 0; number < files.get(); number++) {
      check(number);
    }
    try (InputStream in = client.open(EbbPath.of(LOG))) {
      for (int number = 0; number < records.get(); number++) {
        assertThat(in.readNBytes(RECORD_BYTES)).isEqualTo(bytes(~number, RECORD_BYTES));
      }
      assertThat(in.read()).isNegative();
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
    client.close();
  }
}
