package io.ebbfs.cli.mirror;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.proto.MirrorStatus;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "status",
    description = "Shows how far the last resync has come.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb mirror resync status /tables --target dr"})
final class ResyncStatusCommand implements Action {

  @Mixin private Chosen chosen = new Chosen();

  @Override
  public ExitCode run(Context context) throws IOException {
    List<MirrorStatus> resynced;
    try (EbbAdmin admin = context.admin()) {
      resynced =
          chosen.status(admin).getMirrorsList().stream().filter(MirrorStatus::hasResync).toList();
    }

    Console console = context.console();
    if (context.json()) {
      console.printJson(
          json -> Json.writeObjects(json, "resyncs", resynced, ResyncStatusCommand::write));
    } else if (resynced.isEmpty()) {
      console.print("No resync has been started.");
    } else {
      for (MirrorStatus mirror : resynced) {
        console.print(MirrorText.headline(mirror));
        MirrorText.resync(mirror).ifPresent(line -> console.print("  " + line));
        MirrorText.troubles(mirror).forEach(line -> console.print("  " + line));
      }
    }
    return ExitCode.DONE;
  }

  private static void write(JsonGenerator json, MirrorStatus mirror) throws IOException {
    json.writeStringField("bucket", mirror.getBucket());
    json.writeStringField("target", mirror.getRule().getName());
    MirrorsJson.write(json, mirror.getResync());
  }
}
