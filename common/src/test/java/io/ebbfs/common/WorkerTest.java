package io.ebbfs.common;

import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.MetricRegistry;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class WorkerTest {
  private final MetricRegistry metrics = new MetricRegistry();
  private final Semaphore steps = new Semaphore(0);

  @Test
  void aStepThatThrowsIsCountedAndRunAgainAfterGrowingPauses() throws Exception {
    List<Long> starts = new CopyOnWriteArrayList<>();
    Worker.Step failingThrice =
        () -> {
          starts.add(System.nanoTime());
          switch (starts.size()) {
            case 1 -> throw new IOException("a disk");
            case 2 -> throw new IllegalStateException("a bug");
            case 3 -> throw new StackOverflowError();
            default -> steps.release();
          }
          return Worker.UNTIL_WOKEN;
        };
    try (Worker worker = new Worker("test", metrics, failingThrice)) {
      worker.start();
      worker.wake();
      steps.acquire();
    }

    assertThat(metrics.counter("workers.restarts").getCount()).isEqualTo(3);
    assertThat(starts.get(1) - starts.get(0)).isGreaterThanOrEqualTo(100_000_000);
    assertThat(starts.get(3) - starts.get(2)).isGreaterThanOrEqualTo(400_000_000);
  }

  @Test
  void aRestEndsWhenTheWorkerIsWokenOrClosed() throws Exception {
    Worker.Step once =
        () -> {
          steps.release();
          return Worker.UNTIL_WOKEN;
        };
    try (Worker worker = new Worker("test", metrics, once)) {
      worker.start();
      steps.acquire();
      worker.wake();
      steps.acquire();
    }

    assertThat(steps.availablePermits()).isZero();
  }
}
