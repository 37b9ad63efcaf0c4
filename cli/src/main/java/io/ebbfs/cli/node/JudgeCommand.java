package io.ebbfs.cli.node;

import io.ebbfs.cli.drain.Targets;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.JudgeRequest;
import io.ebbfs.proto.Verdict;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Asks a question about nodes. Only a yes exits 0. */
abstract class JudgeCommand implements Action {
  @Command(
      name = "ok-to-stop",
      description = {
        "Exits 0 if all data stays readable and writable with these nodes off.",
        "Exits 1 if not, or if that cannot be told. Changes nothing."
      },
      footerHeading = "%nExamples:%n",
      footer = {
        "  ebb node ok-to-stop dn2 && ebb cluster restart dn2",
        "  ebb node ok-to-stop rack:/r1 --json"
      })
  static final class OkToStop extends JudgeCommand {
    OkToStop() {
      super(JudgeRequest.Question.OK_TO_STOP, "OK to stop");
    }
  }

  @Command(
      name = "safe-to-remove",
      description = {
        "Exits 0 if every block is proven now to be whole without these nodes.",
        "Exits 1 if not, or if that cannot be told. Changes nothing."
      },
      footerHeading = "%nExamples:%n",
      footer = {"  ebb node safe-to-remove dn2", "  ebb node safe-to-remove pool:old --json"})
  static final class SafeToRemove extends JudgeCommand {
    SafeToRemove() {
      super(JudgeRequest.Question.SAFE_TO_REMOVE, "safe to remove");
    }
  }

  @Parameters(paramLabel = "TARGET", arity = "1..*", description = Targets.HELP)
  private List<String> targets = List.of();

  private final JudgeRequest.Question question;
  private final String claim;

  private JudgeCommand(JudgeRequest.Question question, String claim) {
    this.question = question;
    this.claim = claim;
  }

  @Override
  public ExitCode run(Context context) throws IOException {
    Verdict verdict = judge(context);
    if (context.json()) {
      context.console().printJson(new VerdictJson(verdict));
    } else {
      print(context.console(), verdict);
    }
    return ExitCode.doneIf(verdict.getAnswer() == Verdict.Answer.YES);
  }

  private Verdict judge(Context context) throws EbbException {
    try (EbbAdmin admin = context.admin()) {
      return admin.judge(question, targets);
    } catch (EbbException e) {
      if (!e.isRetryable()) {
        throw e;
      }
      return Verdict.newBuilder()
          .setAnswer(Verdict.Answer.CANNOT_TELL)
          .addReasons(e.getMessage())
          .build();
    }
  }

  private void print(Console console, Verdict verdict) {
    String nodes =
        String.join(", ", verdict.getNodesCount() == 0 ? targets : verdict.getNodesList());
    console.print(
        switch (verdict.getAnswer()) {
          case YES -> "Yes: it is %s %s.".formatted(claim, nodes);
          case NO -> "No: it is not %s %s.".formatted(claim, nodes);
          case CANNOT_TELL, UNRECOGNIZED ->
              "Cannot tell whether it is %s %s.".formatted(claim, nodes);
        });
    verdict.getReasonsList().forEach(reason -> console.print("  " + reason));
    if (verdict.getBlocks() > 0) {
      String files =
          verdict.getFilesCount() == 0
              ? ""
              : " Files: " + String.join(", ", verdict.getFilesList());
      console.printf("  In the way: %s.%s", Units.count(verdict.getBlocks(), "block"), files);
    }
  }
}
