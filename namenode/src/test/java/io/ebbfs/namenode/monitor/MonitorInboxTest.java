package io.ebbfs.namenode.monitor;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class MonitorInboxTest {
  private final MonitorInbox inbox = new MonitorInbox();

  @Test
  void aCommandIsAnsweredOnlyOnceTheMonitorHasComeToIt() throws Exception {
    FutureTask<String> command =
        new FutureTask<>(() -> inbox.awaitApplied(completedFuture("done")));
    new Thread(command).start();
    await().until(() -> !inbox.isEmpty());
    assertThat(command).isNotDone();

    inbox.runNext(null);

    assertThat(command.get()).isEqualTo("done");
  }

  @Test
  void aCommittedCommandDoesNotFailBecauseTheMonitorHasStopped() throws Exception {
    inbox.close();
    assertThat(inbox.awaitApplied(completedFuture("done"))).isEqualTo("done");
  }
}
