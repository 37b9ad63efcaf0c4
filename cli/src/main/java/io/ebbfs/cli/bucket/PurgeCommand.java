package io.ebbfs.cli.bucket;

import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.PERMISSION_DENIED;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.OutcomeJson;
import io.ebbfs.cli.shell.Outcomes;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbBuckets;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.VersionStatus;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "purge",
    description = {
      "Removes a version or a delete marker for good.",
      "If it was the newest, the one before it is the file again."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb version purge /tables/a.csv VERSION",
      "  ebb version purge /tables/scratch --all"
    })
final class PurgeCommand implements Action {

  @Parameters(
      index = "0",
      paramLabel = "PATH",
      description = "A file in a bucket; with --all, also a directory or a bucket.")
  private String path = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "VERSION",
      description = "As 'ebb version list' shows it.")
  private @Nullable String id;

  @Option(
      names = "--all",
      description = "Every version at and below the path, and so the files themselves.")
  private boolean all;

  @Override
  public ExitCode run(Context context) throws IOException {
    String given = id;
    if (all == (given != null)) {
      throw new UsageException("Give either a VERSION or --all");
    }
    EbbPath file = EbbPath.of(path);
    if (given != null) {
      return Outcomes.makeAndPrint(
          context, admin -> admin.buckets().purge(file, OneVersion.idIn(given)));
    }

    try (EbbAdmin admin = context.admin()) {
      Sweep sweep = new Sweep(admin.buckets(), context.console());
      admin.buckets().versions(file, sweep::take);
      sweep.finishPath();
      if (sweep.purged == 0 && !sweep.anyRefused) {
        context.console().warn("There is no version at or below " + file + ".");
      }
      Outcome outcome =
          Outcome.newBuilder()
              .addChanges(
                  "Purged %s at and below %s."
                      .formatted(Units.count(sweep.purged, "version"), file))
              .build();
      Outcomes.print(context, outcome, new OutcomeJson(outcome));
      return ExitCode.doneIf(!sweep.anyRefused);
    }
  }

  /** Purges a path's newest version last, and only if the others went, so that none comes back. */
  private static final class Sweep {
    private final EbbBuckets buckets;
    private final Console console;
    private @Nullable VersionStatus newest;
    private boolean olderStays;
    long purged;
    boolean anyRefused;

    Sweep(EbbBuckets buckets, Console console) {
      this.buckets = buckets;
      this.console = console;
    }

    void take(VersionStatus version) throws EbbException {
      if (version.getPendingPurge()) {
        return;
      }
      if (newest != null && newest.getPath().equals(version.getPath())) {
        olderStays |= !purge(version);
      } else {
        finishPath();
        newest = version;
      }
    }

    void finishPath() throws EbbException {
      if (newest != null && !olderStays) {
        purge(newest);
      }
      olderStays = false;
    }

    private boolean purge(VersionStatus version) throws EbbException {
      try {
        buckets.purge(EbbPath.of(version.getPath()), version.getVersion().getId());
        purged++;
      } catch (EbbException e) {
        if (e.code() == REFUSED || e.code() == PERMISSION_DENIED) {
          console.error(e.getMessage());
          anyRefused = true;
          return false;
        }
        // One that has expired meanwhile is gone as well.
        if (e.code() != NOT_FOUND) {
          throw e;
        }
      }
      return true;
    }
  }
}
