package io.ebbfs.cli.bucket;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;

import io.ebbfs.cli.dfs.LocalPlace;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbInputStream;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.Causes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "get",
    description = "Copies one version to the local disk, whole or not at all.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb version get /tables/a.csv VERSION old.csv",
      "  ebb version get /tables/a.csv VERSION - | head"
    })
final class VersionGetCommand implements Action {

  @Mixin private OneVersion version = new OneVersion();

  @Parameters(
      index = "2",
      paramLabel = "LOCAL",
      description = "A file, a directory to put it in, or - for standard output.")
  private String local = "";

  @Option(
      names = {"-f", "--force"},
      description = "Replaces a file that exists.")
  private boolean overwrite;

  @Override
  public ExitCode run(Context context) throws IOException {
    try (EbbClient client = context.client();
        EbbInputStream in = client.open(version.path(), version.id())) {
      if (local.equals("-")) {
        in.transferTo(context.console().bytes());
        return ExitCode.DONE;
      }

      Path named = context.localPath(local);
      LocalPlace target =
          Files.isDirectory(named)
              ? new LocalPlace(named).child(version.path().name())
              : new LocalPlace(named);
      store(in, target);
      if (context.json()) {
        context
            .console()
            .printJson(
                json -> {
                  json.writeStringField("file", target.toString());
                  json.writeNumberField("bytes", in.length());
                });
      }
      return ExitCode.DONE;
    }
  }

  private void store(EbbInputStream in, LocalPlace target) throws EbbException {
    try {
      target.store(in, in.length(), overwrite);
    } catch (EbbException e) {
      throw e.code() == ALREADY_EXISTS
          ? e.reworded("%s: File exists; use -f to replace it.", target)
          : e;
    } catch (IOException e) {
      throw new EbbException(IO_ERROR, "Cannot write %s: %s.", target, Causes.of(e)).causedBy(e);
    }
  }
}
