package io.ebbfs.testcluster.sim;

import java.util.ArrayDeque;
import java.util.Queue;

/** One run of a process. What it has planned waits while it is paused, and ends with it. */
final class Actor {
  private final Events events;
  private final Queue<Runnable> overdue = new ArrayDeque<>();
  private boolean running = true;
  private boolean paused;

  Actor(Events events) {
    this.events = events;
  }

  void after(long delay, Runnable action) {
    events.after(
        delay,
        () -> {
          if (running && (paused || !overdue.isEmpty())) {
            overdue.add(action);
          } else if (running) {
            action.run();
          }
        });
  }

  void every(long period, Runnable action) {
    after(
        period,
        () -> {
          every(period, action);
          action.run();
        });
  }

  void atRandom(long meanGap, Runnable action) {
    after(
        (long) (events.random().nextExponential() * meanGap),
        () -> {
          action.run();
          atRandom(meanGap, action);
        });
  }

  boolean isRunning() {
    return running;
  }

  boolean isPaused() {
    return paused;
  }

  void stop() {
    running = false;
  }

  void pause() {
    paused = true;
  }

  void resume() {
    paused = false;
    events.after(
        0,
        () -> {
          while (running && !paused && !overdue.isEmpty()) {
            overdue.remove().run();
          }
        });
  }
}
