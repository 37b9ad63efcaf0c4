package io.ebbfs.cli.bucket;

import com.google.common.base.Ascii;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Outcomes;
import io.ebbfs.cli.shell.Quantities;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.Limits;
import io.ebbfs.proto.Lifecycle;
import java.io.IOException;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "lifecycle",
    description = {
      "Lets old versions expire, in place of any earlier rule.",
      "The newest of a path never does, nor one that is on hold, retained or yet to be shipped."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb bucket lifecycle /tables --expire-noncurrent 30d --keep 3",
      "  ebb bucket lifecycle /tables --expire-noncurrent off"
    })
final class LifecycleCommand implements Action {

  @Parameters(paramLabel = "PATH", description = "A bucket.")
  private String path = "";

  @Option(
      names = "--expire-noncurrent",
      required = true,
      paramLabel = "TIME|off",
      description = "How long a version stays after a newer one or a delete, such as 30d.")
  private String after = "";

  @Option(
      names = "--keep",
      paramLabel = "N",
      description = "Keeps so many of each path's newest noncurrent versions, however old.")
  private int keep;

  @Override
  public ExitCode run(Context context) throws IOException {
    EbbPath bucket = EbbPath.of(path);
    Optional<Lifecycle> lifecycle = lifecycle();
    return Outcomes.makeAndPrint(context, admin -> admin.buckets().setLifecycle(bucket, lifecycle));
  }

  private Optional<Lifecycle> lifecycle() {
    if (keep < 0 || keep > Limits.MAX_KEPT_VERSIONS) {
      throw new UsageException(
          "--keep must be from 0 to %d, not %d", Limits.MAX_KEPT_VERSIONS, keep);
    }
    if (Ascii.equalsIgnoreCase(after.strip(), "off")) {
      return Optional.empty();
    }
    long millis = Quantities.timeWithUnit("--expire-noncurrent", after).toMillis();
    if (millis == 0) {
      throw new UsageException("--expire-noncurrent cannot be 0; give a time such as 1s, or off");
    }
    return Optional.of(
        Lifecycle.newBuilder().setExpireNoncurrentMillis(millis).setKeep(keep).build());
  }
}
