package io.ebbfs.cli.bucket;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.cli.shell.Table;
import io.ebbfs.client.EbbClient;
import io.ebbfs.common.Checksums;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.VersionMetadata;
import io.ebbfs.proto.VersionStatus;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "list",
    description =
        "Shows the versions and delete markers at and below a path, newest first for each file.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  ebb version list /tables/a.csv",
      "  ebb version list /tables --json | jq '.versions[].status'"
    })
final class VersionListCommand implements Action {

  @Parameters(paramLabel = "PATH", description = "A file, a directory or a whole bucket.")
  private String path = "";

  @Option(
      names = "--no-read",
      description =
          "With --json, leaves a checksum null rather than read a version whose writer gave none.")
  private boolean noRead;

  @Override
  public ExitCode run(Context context) throws IOException {
    EbbPath listed = EbbPath.of(path);
    try (EbbClient client = context.client()) {
      if (context.json()) {
        context.console().printJson(json -> write(json, context.console(), client, listed));
      } else {
        print(context.console(), client, listed);
      }
    }
    return ExitCode.DONE;
  }

  private void write(JsonGenerator json, Console console, EbbClient client, EbbPath listed)
      throws IOException {
    json.writeArrayFieldStart("versions");
    client
        .buckets()
        .versions(
            listed,
            version -> {
              json.writeStartObject();
              VersionJson.write(json, withChecksum(console, client, version));
              json.writeEndObject();
            });
    json.writeEndArray();
  }

  private static void print(Console console, EbbClient client, EbbPath listed) throws IOException {
    AtomicBoolean any = new AtomicBoolean();
    try (Table table = new Table(console, "  ", -1, -1, 1, -1, -1)) {
      client
          .buckets()
          .versions(
              listed,
              status -> {
                if (!any.getAndSet(true)) {
                  table.add("VERSION", "MODIFIED", "SIZE", "STATUS", "PATH", "NOTES");
                }
                Version version = status.getVersion();
                table.add(
                    version.getId(),
                    Labels.time(version.getMetadata().getModifiedMillis()),
                    version.getKind() == Version.Kind.DELETE_MARKER
                        ? "deleted"
                        : Units.size(version.getLength()),
                    status.getState() == VersionStatus.State.NOT_MIRRORED
                        ? "-"
                        : status.getState().name(),
                    status.getPath(),
                    String.join("; ", notes(status)));
              });
    }
    if (!any.get()) {
      console.note("There is no version at or below " + listed + ".");
    }
  }

  private static List<String> notes(VersionStatus status) {
    VersionMetadata metadata = status.getVersion().getMetadata();
    List<String> notes = new ArrayList<>();
    if (status.getPendingPurge()) {
      notes.add("pending purge");
    }
    if (metadata.getLegalHold()) {
      notes.add("legal hold");
    }
    if (metadata.getRetainUntilMillis() > 0) {
      notes.add("retained until " + Labels.time(metadata.getRetainUntilMillis()));
    }
    new TreeMap<>(metadata.getTagsMap()).forEach((key, value) -> notes.add(key + "=" + value));

    for (VersionStatus.AtTarget target : status.getTargetsList()) {
      if (target.getState() != status.getState() || !target.getFailure().isEmpty()) {
        notes.add(
            target.getName()
                + " "
                + target.getState()
                + (target.getFailure().isEmpty() ? "" : ": " + target.getFailure()));
      }
      if (!target.getResetId().isEmpty()) {
        notes.add(
            "resync %s to %s at %s"
                .formatted(
                    target.getResetId(),
                    target.getName(),
                    Labels.time(target.getResyncedMillis())));
      }
    }
    return notes;
  }

  /** A first version, a truncated one or one whose writer died has none stored. */
  private VersionStatus withChecksum(Console console, EbbClient client, VersionStatus status)
      throws IOException {
    Version version = status.getVersion();
    if (noRead
        || version.hasChecksum()
        || version.getKind() != Version.Kind.FILE
        || status.getPendingPurge()) {
      return status;
    }
    try (InputStream in = client.open(EbbPath.of(status.getPath()), version.getId())) {
      return status.toBuilder()
          .setVersion(version.toBuilder().setChecksum(Checksums.of(in)))
          .build();
    } catch (EbbException e) {
      if (e.isRetryable()) {
        throw e;
      }
      console.warn("No checksum for the version %s: %s".formatted(version.getId(), e.getMessage()));
      return status;
    }
  }
}
