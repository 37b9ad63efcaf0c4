package io.ebbfs.cli.admin;

import static io.ebbfs.common.config.Settings.HA_NAMENODES;
import static io.ebbfs.common.config.Settings.NAMENODE_ADDRESS;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.UNREACHABLE;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.common.base.Strings;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.proto.ReconfigureResponse;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "-reconfig",
    customSynopsis = "ebb dfsadmin -reconfig [namenode HOST:PORT start|status|properties]",
    description = "Has each namenode read its ebb.properties again, and apply what it can at once.",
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
      config = config.with(Map.of(HA_NAMENODES.key(), "", NAMENODE_ADDRESS.key(), words.get(1)));
    }
    if (NamenodeAddress.isPair(config)) {
      return reconfigureBoth(context, config);
    }
    ReconfigureResponse outcome = reconfigure(context, config, !verb.equals("start"));
    Console console = context.console();
    outcome.getWarningsList().forEach(console::warn);
    if (context.json()) {
      console.printJson(json -> write(json, outcome));
    } else if (verb.equals("properties")) {
      outcome.getLiveKeysList().forEach(console::print);
    } else {
      print(console, outcome);
    }
    return ExitCode.DONE;
  }

  /** One that is down reads the file when it starts, so it fails the command only if both are. */
  private static ExitCode reconfigureBoth(Context context, Config config) throws IOException {
    Console console = context.console();
    Map<String, ReconfigureResponse> outcomes = new LinkedHashMap<>();
    boolean refused = false;
    for (NamenodeAddress namenode : NamenodeAddress.all(config)) {
      try {
        ReconfigureResponse outcome = reconfigure(context, namenode.alone(config), false);
        outcome.getWarningsList().forEach(warning -> console.warn(namenode.id() + ": " + warning));
        outcomes.put(namenode.id(), outcome);
      } catch (EbbException e) {
        if (e.code() == UNREACHABLE) {
          console.warn(
              "%s at %s does not answer, so it is not reconfigured."
                  .formatted(namenode.id(), namenode.address()));
        } else {
          console.error(namenode.id() + ": " + e.getMessage());
          refused = true;
        }
      }
    }
    if (outcomes.isEmpty()) {
      throw new EbbException(IO_ERROR, "Neither namenode was reconfigured.");
    }
    if (context.json()) {
      console.printJson(
          json -> {
            write(json, outcomes.values().iterator().next());
            Json.writeObjects(
                json,
                "namenodes",
                outcomes.entrySet(),
                (out, each) -> {
                  out.writeStringField("id", each.getKey());
                  write(out, each.getValue());
                });
          });
    } else {
      outcomes.forEach(
          (id, outcome) -> {
            console.print(id + ":");
            print(console, outcome);
          });
    }
    return ExitCode.doneIf(!refused);
  }

  private static ReconfigureResponse reconfigure(Context context, Config config, boolean statusOnly)
      throws EbbException {
    try (EbbAdmin admin = EbbAdmin.connect(config, context.credential())) {
      return admin.reconfigure(statusOnly);
    }
  }

  private static void print(Console console, ReconfigureResponse outcome) {
    outcome.getChangesList().forEach(change -> print(console, change));
    console.print(
        outcome.getChangesCount() == 0 ? "No setting has changed." : "Reconfiguring finished.");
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
    Json.writeObjects(json, "changes", outcome.getChangesList(), ReconfigCommand::writeChange);
    Json.writeStrings(json, "liveKeys", outcome.getLiveKeysList());
    Json.writeStrings(json, "warnings", outcome.getWarningsList());
  }

  private static void writeChange(JsonGenerator json, ReconfigureResponse.Change change)
      throws IOException {
    json.writeStringField("key", change.getKey());
    json.writeStringField("from", Strings.emptyToNull(change.getFrom()));
    json.writeStringField("to", Strings.emptyToNull(change.getTo()));
    json.writeBooleanField("applied", change.getApplied());
  }
}
