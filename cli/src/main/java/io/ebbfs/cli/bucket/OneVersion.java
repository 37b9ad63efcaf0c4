package io.ebbfs.cli.bucket;

import com.google.common.base.Ascii;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbBuckets;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.VersionStatus;
import java.io.IOException;
import java.util.function.Function;
import picocli.CommandLine.Parameters;

/** The first two arguments of a command about one version. */
final class OneVersion {
  /** One call, which returns the version as it is afterwards. */
  @FunctionalInterface
  interface Change {
    VersionStatus make(EbbBuckets buckets, EbbPath path, String id) throws EbbException;
  }

  @Parameters(index = "0", paramLabel = "PATH", description = "A file in a bucket.")
  private String path = "";

  @Parameters(index = "1", paramLabel = "VERSION", description = "As 'ebb version list' shows it.")
  private String id = "";

  EbbPath path() throws EbbException {
    return EbbPath.of(path);
  }

  String id() {
    return idIn(id);
  }

  static String idIn(String argument) {
    if (argument.isBlank()) {
      throw new UsageException("An empty argument is not a version");
    }
    return Ascii.toLowerCase(argument.strip());
  }

  /** Prints the sentence for the version that results, or that version in JSON. */
  ExitCode change(Context context, Change change, Function<VersionStatus, String> sentence)
      throws IOException {
    VersionStatus changed;
    try (EbbAdmin admin = context.admin()) {
      changed = change.make(admin.buckets(), path(), id());
    }
    if (context.json()) {
      context.console().printJson(json -> VersionJson.write(json, changed));
    } else {
      context.console().print(sentence.apply(changed));
    }
    return ExitCode.DONE;
  }

  static String name(VersionStatus version) {
    return "The version %s of %s".formatted(version.getVersion().getId(), version.getPath());
  }
}
