package io.ebbfs.cli.mirror;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Outcomes;
import io.ebbfs.cli.shell.Quantities;
import io.ebbfs.client.EbbMirrors;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.Outcome;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands that make one change to a bucket's mirrors. */
abstract class MirrorChange implements Action {
  @Mixin private Chosen chosen = new Chosen();

  abstract Outcome make(EbbMirrors mirrors, EbbPath bucket, String target) throws EbbException;

  @Override
  public ExitCode run(Context context) throws IOException {
    return Outcomes.makeAndPrint(
        context, admin -> make(admin.mirrors(), chosen.bucket(), chosen.target()));
  }

  @Command(
      name = "pause",
      description = "Starts no more transfers. What changes meanwhile is shipped on resume.",
      footerHeading = "%nExamples:%n",
      footer = {"  ebb mirror pause /tables --target dr"})
  static final class Pause extends MirrorChange {

    @Override
    Outcome make(EbbMirrors mirrors, EbbPath bucket, String target) throws EbbException {
      return mirrors.setPaused(bucket, target, true);
    }
  }

  @Command(
      name = "resume",
      description = "Goes on after a pause.",
      footerHeading = "%nExamples:%n",
      footer = {"  ebb mirror resume /tables --target dr"})
  static final class Resume extends MirrorChange {

    @Override
    Outcome make(EbbMirrors mirrors, EbbPath bucket, String target) throws EbbException {
      return mirrors.setPaused(bucket, target, false);
    }
  }

  @Command(
      name = "remove",
      description = "Ends a mirror, and gives up its backlog. The target keeps what it has.",
      footerHeading = "%nExamples:%n",
      footer = {"  ebb mirror remove /tables --target dr"})
  static final class Remove extends MirrorChange {

    @Override
    Outcome make(EbbMirrors mirrors, EbbPath bucket, String target) throws EbbException {
      return mirrors.remove(bucket, target);
    }
  }

  @Command(
      name = "start",
      description =
          "Sends a target every version that it lacks, replicas too. New changes go first.",
      footerHeading = "%nExamples:%n",
      footer = {
        "  ebb mirror resync start /tables --target dr",
        "  ebb mirror resync start /tables --target dr --older-than 7d"
      })
  static final class StartResync extends MirrorChange {

    @Option(
        names = "--older-than",
        paramLabel = "TIME",
        description = "Only versions that were modified at least so long ago.")
    private String olderThan = "0";

    @Override
    Outcome make(EbbMirrors mirrors, EbbPath bucket, String target) throws EbbException {
      return mirrors.startResync(
          bucket, target, Quantities.timeWithUnit("--older-than", olderThan));
    }
  }

  @Command(
      name = "cancel",
      description = "Ends a resync. What it has shipped stays.",
      footerHeading = "%nExamples:%n",
      footer = {"  ebb mirror resync cancel /tables --target dr"})
  static final class CancelResync extends MirrorChange {

    @Override
    Outcome make(EbbMirrors mirrors, EbbPath bucket, String target) throws EbbException {
      return mirrors.cancelResync(bucket, target);
    }
  }
}
