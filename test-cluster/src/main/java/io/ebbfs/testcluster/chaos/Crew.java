package io.ebbfs.testcluster.chaos;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Runs actors until it is told to stop. One that throws has found the cluster stuck. */
final class Crew {
  private final Findings findings;
  private final List<Thread> threads = new ArrayList<>();
  private volatile boolean stopping;
  private volatile boolean abandoned;

  Crew(Findings findings) {
    this.findings = findings;
  }

  void start(String name, Duration pause, Actor actor) {
    Thread thread = new Thread(() -> run(name, pause, actor), name);
    thread.setDaemon(true);
    threads.add(thread);
    thread.start();
  }

  private void run(String name, Duration pause, Actor actor) {
    try {
      while (!stopping) {
        actor.step();
        Thread.sleep(pause.toMillis());
      }
      actor.finish();
    } catch (IOException | InterruptedException | RuntimeException e) {
      if (abandoned) {
        return;
      }
      findings.broke(
          Findings.Check.RECOVERS,
          "%s cannot go on: %s",
          name,
          e instanceof IOException ? e.getMessage() : Throwables.getStackTraceAsString(e));
    }
  }

  /** What befalls the actors from now on is no finding. */
  void abandon() {
    abandoned = true;
    stopping = true;
  }

  /** Lets each end its step. */
  void stop() throws InterruptedException {
    stopping = true;
    for (Thread thread : threads) {
      thread.join();
    }
  }
}
