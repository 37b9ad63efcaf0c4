package io.ebbfs.testcluster.sim;

/**
 * The real time that monitors take, without that of the models and checks which they call. It is
 * only ever printed, so it cannot make a seed run differently.
 */
final class MonitorMeter {
  private long nanos;
  private boolean running;

  void count(Runnable work) {
    run(work, true);
  }

  void leaveOut(Runnable work) {
    run(work, false);
  }

  private void run(Runnable work, boolean counted) {
    boolean outer = running;
    switchTo(counted);
    try {
      work.run();
    } finally {
      switchTo(outer);
    }
  }

  private void switchTo(boolean on) {
    if (on != running) {
      running = on;
      nanos += on ? -System.nanoTime() : System.nanoTime();
    }
  }

  void reset() {
    nanos = 0;
  }

  long nanos() {
    return nanos;
  }
}
