package io.ebbfs.cli.admin;

import static io.ebbfs.common.config.Settings.NAMENODE_ADDRESS;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.base.Strings;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.config.Config;
import io.ebbfs.proto.ReconfigureResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "-reconfig",
    customSynopsis = "ebb dfsadmin -reconfig [namenode HOST:PORT start|status|properties]",
    description = "Has the namenode read its ebb.properties again, and apply what it can at once.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  echo dfs.namenode.replication.max-streams=2 >> .ebb/conf/ebb.properties",
      "  ebb dfsadmin -reconfig",
      "  ebb dfsadmin -reconfig namenode 127.0.0.1:8020 properties"
    })
final class ReconfigCommand implements Action {
  private static final List<String> VERBS = List.of("start", "status", "properties");

  @Parameters(
      paramLabel = "HDFS_FORM",
      description =
          "start applies the file, status shows what the last start did, and properties lists"
              + " the keys that change without a restart.")
  private List<String> words = List.of();

  @Override
  public ExitCode run(Context context) throws IOException {
    if (!words.isEmpty()
        && !(words.size() == 3
            && words.get(0).equals("namenode")
            && VERBS.contains(words.get(2)))) {
      throw new UsageException(
          "Expected no arguments, or 'namenode HOST:PORT start|status|properties' (a datanode"
              + " takes new settings when it restarts)");
    }
    String verb = words.isEmpty() ? "start" : words.get(2);
    Config config = context.config();
    if (!words.isEmpty()) {
      config = config.with(Map.of(NAMENODE_ADDRESS.key(), words.get(1)));
    }
    ReconfigureResponse outcome;
    try (EbbAdmin admin = EbbAdmin.connect(config)) {
      outcome = admin.reconfigure(!verb.equals("start"));
    }
    Console console = context.console();
    outcome.getWarningsList().forEach(console::warn);
    if (context.json()) {
      console.printJson(json -> write(json, outcome));
    } else if (verb.equals("properties")) {
      outcome.getLiveKeysList().forEach(console::print);
    } else {
      outcome.getChangesList().forEach(change -> print(console, change));
      console.print(
          outcome.getChangesCount() == 0 ? "No setting has changed." : "Reconfiguring finished.");
    }
    return ExitCode.DONE;
  }

  private static void print(Console console, ReconfigureResponse.Change change) {
    console.printf(
        change.getApplied()
            ? "SUCCESS: Changed property %s from %s to %s"
            : "NOT APPLIED: Changing property %s from %s to %s takes a restart",
        change.getKey(),
        quote(change.getFrom()),
        quote(change.getTo()));
  }

  private static String quote(String value) {
    return value.isEmpty() ? "unset" : '"' + value + '"';
  }

  private static void write(JsonGenerator json, ReconfigureResponse outcome) throws IOException {
    json.writeArrayFieldStart("changes");
    for (ReconfigureResponse.Change change : outcome.getChangesList()) {
      json.writeStartObject();
      json.writeStringField("key", change.getKey());
      json.writeStringField("from", Strings.emptyToNull(change.getFrom()));
      json.writeStringField("to", Strings.emptyToNull(change.getTo()));
      json.writeBooleanField("applied", change.getApplied());
      json.writeEndObject();
    }
    json.writeEndArray();
    Json.writeStrings(json, "liveKeys", outcome.getLiveKeysList());
    Json.writeStrings(json, "warnings", outcome.getWarningsList());
  }
}
