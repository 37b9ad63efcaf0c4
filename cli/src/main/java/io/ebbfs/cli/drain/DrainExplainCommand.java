package io.ebbfs.cli.drain;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Replicas;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.ExplainedBlock;
import io.ebbfs.proto.Explanation;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "explain",
    description =
        "Says where the copies are, why each other node cannot take one, and what would fix it.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb drain explain dn2",
      "  ebb drain explain /logs/today",
      "  ebb drain explain blk_17"
    })
final class DrainExplainCommand implements Action {
  @Parameters(paramLabel = "TARGET|PATH|BLOCK", description = "Datanodes, a file or a block.")
  private String subject = "";

  @Override
  public ExitCode run(Context context) throws IOException {
    Explanation explanation;
    try (EbbAdmin admin = context.admin()) {
      explanation = admin.explain(subject);
    }
    Console console = context.console();
    if (context.json()) {
      console.printJson(new ExplanationJson(explanation));
      return ExitCode.DONE;
    }
    explanation.getSummaryList().forEach(console::print);
    explanation.getBlocksList().forEach(block -> print(console, block));
    if (explanation.getBlocksLeftOut() > 0) {
      console.print("");
      console.print(
          "Not listed: " + Units.count(explanation.getBlocksLeftOut(), "other block") + ".");
    }
    return ExitCode.DONE;
  }

  private static void print(Console console, ExplainedBlock explained) {
    CheckedBlock block = explained.getBlock();
    console.print("");
    console.printf(
        "%s of %s (%s): %s",
        new BlockId(block.getId()),
        explained.getPath(),
        Units.size(block.getLength()),
        explained.getState());
    if (explained.hasBlocked()) {
      console.print("  Blocked: " + explained.getBlocked());
    }
    block
        .getReplicasList()
        .forEach(copy -> console.print("  Copy on " + Replicas.text(copy, true)));
    for (ExplainedBlock.Candidate node : explained.getCandidatesList()) {
      console.printf(
          "  %s %s take one%s",
          node.getNode(),
          node.getCouldTake() ? "could" : "cannot",
          node.getWhy().isEmpty() ? "." : ": " + node.getWhy());
    }
    if (!explained.getRemedy().isEmpty()) {
      console.print("  Remedy: " + explained.getRemedy());
    }
  }
}
