package io.ebbfs.cli.mirror;

import io.ebbfs.cli.shell.Quantities;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.common.Limits;
import io.ebbfs.proto.MirrorPace;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How fast a target is shipped to. What is not given stays as it is. */
final class PaceOptions {
  @Option(
      names = "--limit",
      paramLabel = "RATE|off",
      description = "Bytes a second to this target, such as 50m (at first: off).")
  private @Nullable String limit;

  @Option(
      names = "--workers",
      paramLabel = "N",
      description = "How many versions under 128 MiB travel at a time (at first: 16).")
  private @Nullable Integer workers;

  @Option(
      names = "--large-workers",
      paramLabel = "N",
      description = "How many versions of 128 MiB and more travel at a time (at first: 2).")
  private @Nullable Integer largeWorkers;

  MirrorPace pace() {
    MirrorPace.Builder pace = MirrorPace.newBuilder();
    if (limit != null) {
      pace.setLimit(Quantities.limit(limit, "mirror"));
    }
    if (workers != null) {
      pace.setWorkers(inRange("--workers", workers));
    }
    if (largeWorkers != null) {
      pace.setLargeWorkers(inRange("--large-workers", largeWorkers));
    }
    return pace.build();
  }

  private static int inRange(String option, int count) {
    if (count < 1 || count > Limits.MAX_MIRROR_WORKERS) {
      throw new UsageException(
          "%s must be from 1 to %d, not %d", option, Limits.MAX_MIRROR_WORKERS, count);
    }
    return count;
  }
}
