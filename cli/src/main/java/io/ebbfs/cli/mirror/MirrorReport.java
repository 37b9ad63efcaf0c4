package io.ebbfs.cli.mirror;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.MirrorList;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that show the mirrors of one bucket, or of all. */
abstract class MirrorReport implements Action {
  @Parameters(
      paramLabel = "BUCKET",
      arity = "0..1",
      description = "Its path (default: all buckets).")
  private @Nullable String bucket;

  @Option(names = "--target", paramLabel = "NAME", description = "Only this one.")
  private @Nullable String target;

  abstract void print(Console console, MirrorList list);

  @Override
  public ExitCode run(Context context) throws IOException {
    if (bucket == null && target != null) {
      throw new UsageException("--target needs a BUCKET");
    }
    MirrorList list;
    try (EbbAdmin admin = context.admin()) {
      list =
          admin
              .mirrors()
              .status(
                  bucket == null ? "" : EbbPath.of(bucket).toString(), Chosen.nameOrAll(target));
    }

    if (context.json()) {
      context.console().printJson(new MirrorsJson(list));
    } else if (list.getMirrorsCount() == 0) {
      context.console().print("There is no mirror; 'ebb mirror add' gives a bucket a target.");
    } else {
      print(context.console(), list);
    }
    return ExitCode.DONE;
  }
}
