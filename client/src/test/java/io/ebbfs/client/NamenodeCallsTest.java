package io.ebbfs.client;

import static io.ebbfs.proto.ErrorCode.IN_PROGRESS;
import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static io.ebbfs.proto.ErrorCode.SAFE_MODE;
import static io.ebbfs.proto.ErrorCode.STRICT_POLICY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.MkdirRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NamenodeCallsTest {
  private StandInCluster cluster;
  private EbbPath path;

  @BeforeEach
  void start() throws IOException {
    cluster = new StandInCluster();
    path = EbbPath.of("/dir");
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  @Test
  void aRetryRepeatsItsCallIdAndTheNextCallHasANewOne() throws IOException {
    AtomicInteger calls = new AtomicInteger();
    cluster.namenode.refusal = request -> calls.incrementAndGet() < 3 ? NOT_READY : null;
    EbbClient client = cluster.client(Map.of());

    client.mkdir(path);
    client.mkdir(path);

    assertThat(cluster.namenode.calls(MkdirRequest.class))
        .extracting(request -> request.getCall().getNumber())
        .containsExactly(1L, 1L, 1L, 2L);
  }

  @Test
  void workInProgressIsWaitedForPastTheRetryTime() throws IOException {
    AtomicInteger calls = new AtomicInteger();
    cluster.namenode.refusal = request -> calls.incrementAndGet() < 6 ? IN_PROGRESS : null;
    EbbClient impatient = cluster.client(Map.of("ebb.client.retry-for", "1ms"));

    impatient.mkdir(path);

    assertThat(cluster.namenode.calls(MkdirRequest.class))
        .hasSize(6)
        .allMatch(request -> request.getCall().getRetryForMillis() == 1);
    cluster.namenode.refusal = request -> NOT_READY;
    assertThatThrownBy(() -> impatient.mkdir(path)).hasMessageContaining("NOT_READY");
  }

  @Test
  void aTimeToRetryIsWaitedForOnlyIfItFits() throws IOException {
    AtomicInteger calls = new AtomicInteger();
    cluster.namenode.refusal = request -> calls.incrementAndGet() == 2 ? null : STRICT_POLICY;
    cluster.namenode.retryAfter = Duration.ofMillis(300);
    EbbClient client = cluster.client(Map.of("ebb.client.retry-for", "1h"));
    long began = System.nanoTime();
    client.mkdir(path);
    assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofMillis(300));

    cluster.namenode.retryAfter = Duration.ofHours(2);
    assertThatThrownBy(() -> client.mkdir(path))
        .isInstanceOfSatisfying(
            EbbException.class, e -> assertThat(e.retryAfter()).contains(Duration.ofHours(2)));
    assertThat(calls).hasValue(3);
  }

  @Test
  void aRefusalIsNotRetried() {
    cluster.namenode.refusal = request -> SAFE_MODE;

    assertThatThrownBy(() -> cluster.client(Map.of()).mkdir(path))
        .hasMessage("The namenode says SAFE_MODE.");
    assertThat(cluster.namenode.calls()).hasSize(1);
  }

  @Test
  void aNamenodeThatWasNeverThereIsNamedWithTheNextStep() throws Exception {
    cluster.stopNamenode();

    assertThatThrownBy(() -> cluster.client(Map.of()).mkdir(path))
        .hasMessageContainingAll("127.0.0.1:" + cluster.namenodePort(), "ebb cluster start");
  }

  @Test
  void aCallOutlastsARestartOfTheNamenode() throws Exception {
    EbbClient client = cluster.client(Map.of());
    client.mkdir(path);
    cluster.stopNamenode();
    FutureTask<Void> call =
        new FutureTask<>(
            () -> {
              client.mkdir(path);
              return null;
            });
    new Thread(call).start();
    // The outage lasts longer than a client waits for a namenode that it has never met.
    assertThatThrownBy(() -> cluster.client(Map.of("ebb.client.retry-for", "2s")).mkdir(path))
        .hasMessageContaining("Cannot reach");

    cluster.startNamenode();

    call.get();
    assertThat(cluster.namenode.calls()).hasSize(2);
  }

  @Test
  void anInterruptEndsTheRetries() throws IOException {
    cluster.namenode.refusal = request -> NOT_READY;
    EbbClient client = cluster.client(Map.of("ebb.client.retry-for", "1h"));
    Thread.currentThread().interrupt();

    assertThatThrownBy(() -> client.mkdir(path)).hasMessageContaining("interrupted");
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aListingFetchesAPageOnlyWhenItNeedsIt() throws IOException {
    Listing listing = cluster.client(Map.of()).list(path);
    List<String> seen = new ArrayList<>();

    while (listing.hasNext()) {
      seen.add(listing.next().getPath() + " " + cluster.namenode.calls().size());
    }

    assertThat(seen).containsExactly("/dir/a 1", "/dir/b 1", "/dir/c 2", "/dir/d 2", "/dir/e 3");
  }
}
