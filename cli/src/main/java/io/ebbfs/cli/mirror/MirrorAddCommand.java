package io.ebbfs.cli.mirror;

import static io.ebbfs.proto.ErrorCode.NOT_FOUND;

import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Outcomes;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.proto.MirrorRule;
import io.ebbfs.proto.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "add",
    description = {
      "Gives a bucket a target, to which each new version is shipped.",
      "With the name of a target that it has, replaces that rule and its credentials, and keeps its"
          + " backlog."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb mirror add /tables --target dr --target-conf dr-conf \\",
      "      --target-bucket /tables",
      "  ebb mirror add /logs --target b --target-conf b-conf --target-bucket /logs \\",
      "      --existing --limit 50m"
    })
final class MirrorAddCommand implements Action {

  @Parameters(paramLabel = "BUCKET", description = "Its path.")
  private String bucket = "";

  @Option(
      names = "--target",
      required = true,
      paramLabel = "NAME",
      description = "What to call the other site.")
  private String name = "";

  @Option(
      names = "--target-conf",
      required = true,
      paramLabel = "DIR",
      description =
          "A conf directory of that cluster, with an admin's token. It is read once, and that token"
              + " is not kept.")
  private String targetConf = "";

  @Option(
      names = "--target-bucket",
      required = true,
      paramLabel = "PATH",
      description = "A bucket there.")
  private String targetBucket = "";

  @Option(
      names = "--prefix",
      paramLabel = "P",
      description = "Ships only paths in the bucket that begin so, such as logs/.")
  private String prefix = "";

  @Option(names = "--sync", description = "Has a close wait for the target, unless that is down.")
  private boolean sync;

  @Option(names = "--existing", description = "Ships what the bucket holds already, too.")
  private boolean existing;

  @Option(names = "--purges", description = "Has a version that is purged here purged there.")
  private boolean purges;

  @Option(
      names = "--no-delete-markers",
      description =
          "Does not ship deletes: a file that is deleted or renamed here stays at the target.")
  private boolean noDeleteMarkers;

  @Option(
      names = "--replica-metadata",
      description = "Ships changes to the tags, retention, holds and attributes of replicas.")
  private boolean replicaMetadata;

  @Mixin private PaceOptions pace = new PaceOptions();

  @Override
  public ExitCode run(Context context) throws IOException {
    EbbPath source = EbbPath.of(bucket);
    MirrorRule rule =
        MirrorRule.newBuilder()
            .setName(name)
            .setTarget(Site.newBuilder().setBucket(EbbPath.of(targetBucket).toString()))
            .setPrefix(prefix)
            .setSync(sync)
            .setPurges(purges)
            .setDeleteMarkers(!noDeleteMarkers)
            .setReplicaMetadata(replicaMetadata)
            .setPace(pace.pace())
            .build();
    Config target = targetConfig(context.localPath(targetConf));
    // Never EBB_TOKEN_FILE, which is this cluster's and must not be shown to another.
    Credential targetAdmin = Credential.in(Secrets.of(target).token());
    return Outcomes.makeAndPrint(
        context, admin -> admin.mirrors().add(source, rule, existing, target, targetAdmin));
  }

  private static Config targetConfig(Path dir) throws EbbException {
    if (Files.notExists(dir.resolve(Config.FILE_NAME))) {
      throw new EbbException(
          NOT_FOUND,
          "There is no %s in %s; give --target-conf the other cluster's conf directory.",
          Config.FILE_NAME,
          dir);
    }
    return Config.load(dir, Map.of());
  }
}
