package io.ebbfs.cli.shell;

import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.EbbException;
import io.ebbfs.proto.Outcome;
import java.io.IOException;

/** Shows what an admin call changed. */
public final class Outcomes {
  /** One call to the namenode. */
  @FunctionalInterface
  public interface Change {
    Outcome make(EbbAdmin admin) throws EbbException;
  }

  private Outcomes() {}

  /** For a command that is done once its change is made. */
  public static ExitCode makeAndPrint(Context context, Change change) throws IOException {
    Outcome outcome = make(context, change);
    print(context, outcome, new OutcomeJson(outcome));
    return ExitCode.DONE;
  }

  public static Outcome make(Context context, Change change) throws EbbException {
    try (EbbAdmin admin = context.admin()) {
      return change.make(admin);
    }
  }

  public static void print(Context context, Outcome outcome, Json.Document asJson)
      throws IOException {
    Console console = context.console();
    outcome.getWarningsList().forEach(console::warn);
    if (context.json()) {
      console.printJson(asJson);
    } else if (outcome.getChangesCount() == 0) {
      console.print("Nothing had to change.");
    } else {
      outcome.getChangesList().forEach(console::print);
    }
  }
}
