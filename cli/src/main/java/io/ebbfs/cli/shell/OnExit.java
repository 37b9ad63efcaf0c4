package io.ebbfs.cli.shell;

/** Runs a cleanup exactly once: when closed, or when a signal such as Ctrl-C ends the JVM first. */
public final class OnExit implements AutoCloseable {
  private final Runnable cleanup;
  private final Thread hook = new Thread(this::cleanUp, "on-exit");
  private boolean done;

  private OnExit(Runnable cleanup) {
    this.cleanup = cleanup;
  }

  public static OnExit run(Runnable cleanup) {
    OnExit onExit = new OnExit(cleanup);
    Runtime.getRuntime().addShutdownHook(onExit.hook);
    return onExit;
  }

  /** Synchronized, so that a signal in the middle of the cleanup waits for its end. */
  private synchronized void cleanUp() {
    if (!done) {
      done = true;
      cleanup.run();
    }
  }

  @Override
  public void close() {
    cleanUp();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException e) {
      // The JVM is already on its way out.
    }
  }
}
