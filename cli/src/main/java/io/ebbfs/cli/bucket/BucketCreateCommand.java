package io.ebbfs.cli.bucket;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.OutcomeJson;
import io.ebbfs.cli.shell.Outcomes;
import io.ebbfs.cli.shell.Poller;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.BucketStatus;
import io.ebbfs.proto.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "create",
    description = {
      "Makes a bucket, or makes a directory into one while it is in use.",
      "Its files become first versions, and the command returns when all have."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  ebb bucket create /tables"})
final class BucketCreateCommand implements Action {

  @Parameters(paramLabel = "PATH", description = "A directory, which is made if it is missing.")
  private String path = "";

  @Override
  public ExitCode run(Context context) throws IOException, InterruptedException {
    EbbPath bucket = EbbPath.of(path);
    Outcome outcome = Outcomes.make(context, admin -> admin.buckets().create(bucket));
    try (Poller<Optional<BucketStatus>> poller =
        new Poller<>(context, admin -> ifCatchingUp(admin, bucket))) {
      for (Optional<BucketStatus> status = poller.first();
          status.isPresent();
          status = poller.nextAnswer()) {
        context
            .console()
            .showLive(
                List.of(
                    "Taking in its files: " + Units.count(status.get().getVersions(), "version")));
      }
    }
    Outcomes.print(context, outcome, new OutcomeJson(outcome));
    return ExitCode.DONE;
  }

  private static Optional<BucketStatus> ifCatchingUp(EbbAdmin admin, EbbPath bucket)
      throws EbbException {
    return admin.buckets().list().stream()
        .filter(
            each -> each.getCatchingUp() && each.getSite().getBucket().equals(bucket.toString()))
        .findAny();
  }
}
