package io.ebbfs.cli.mirror;

import com.google.common.base.Strings;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.MirrorList;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Which mirrors a command is about. */
final class Chosen {
  @Parameters(paramLabel = "BUCKET", description = "Its path.")
  private String bucket = "";

  @Option(
      names = "--target",
      paramLabel = "NAME",
      description = "Only this one (default: all of the bucket's).")
  private @Nullable String target;

  EbbPath bucket() throws EbbException {
    return EbbPath.of(bucket);
  }

  String target() {
    return nameOrAll(target);
  }

  /** An unset shell variable must not stand for every target. */
  static String nameOrAll(@Nullable String target) {
    if (target != null && target.isEmpty()) {
      throw new UsageException("--target needs a name");
    }
    return Strings.nullToEmpty(target);
  }

  MirrorList status(EbbAdmin admin) throws EbbException {
    return admin.mirrors().status(bucket().toString(), target());
  }
}
