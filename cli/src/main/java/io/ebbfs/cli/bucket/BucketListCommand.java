package io.ebbfs.cli.bucket;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Table;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.text.Lifecycles;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.BucketStatus;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;

@Command(
    name = "list",
    description = "Shows each bucket with its versions, its targets and its lifecycle.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb bucket list", "  ebb bucket list --json | jq '.buckets[].path'"})
final class BucketListCommand implements Action {
  @Override
  public ExitCode run(Context context) throws IOException {

    List<BucketStatus> buckets;
    try (EbbAdmin admin = context.admin()) {
      buckets = admin.buckets().list();
    }

    Console console = context.console();
    if (context.json()) {
      console.printJson(new BucketsJson(buckets));
    } else if (buckets.isEmpty()) {
      console.print("There is no bucket; 'ebb bucket create' makes one.");
    } else {
      try (Table table = new Table(console, "  ", -1, 1, 1, -1)) {
        table.add("BUCKET", "VERSIONS", "SIZE", "TARGETS", "LIFECYCLE");
        for (BucketStatus bucket : buckets) {
          table.add(
              bucket.getSite().getBucket(),
              String.valueOf(bucket.getVersions()),
              Units.size(bucket.getBytes()),
              bucket.getTargetsCount() == 0 ? "-" : String.join(",", bucket.getTargetsList()),
              Lifecycles.describe(bucket.getLifecycle()));
        }
      }
    }
    return ExitCode.DONE;
  }
}
