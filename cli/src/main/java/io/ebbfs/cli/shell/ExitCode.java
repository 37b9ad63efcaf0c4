package io.ebbfs.cli.shell;

/** How a command ends. */
public enum ExitCode {
  DONE(0),
  /** Failed or refused; also the "no" of a command that answers yes or no. */
  FAILED(1),
  USAGE(2);

  private final int value;

  ExitCode(int value) {
    this.value = value;
  }

  public static ExitCode doneIf(boolean done) {
    return done ? DONE : FAILED;
  }

  public int value() {
    return value;
  }
}
