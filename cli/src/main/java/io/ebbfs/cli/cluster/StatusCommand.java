package io.ebbfs.cli.cluster;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Json;
import java.io.IOException;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "status",
    description = "Lists the cluster's processes.",
    footerHeading = "%nExamples:%n",
    footer = {"  ebb cluster status", "  ebb cluster status --json | jq '.processes[].pid'"})
final class StatusCommand implements Action {
  @ParentCommand private ClusterCommand parent = new ClusterCommand();

  @Override
  public ExitCode run(Context context) throws IOException {
    print(context, parent.dir(context).existing());
    return ExitCode.DONE;
  }

  /** For a command that has changed the cluster: {@code sentence}, or the status in JSON. */
  static void printOutcome(Context context, ClusterDir cluster, String sentence)
      throws IOException {
    if (context.json()) {
      print(context, cluster);
    } else {
      context.console().print(sentence);
    }
  }

  static void print(Context context, ClusterDir cluster) throws IOException {
    Console console = context.console();
    String uri = "ebb://" + cluster.namenode().address();
    if (context.json()) {
      console.printJson(json -> write(json, uri, cluster));
      return;
    }
    console.printf("Cluster %s in %s", uri, cluster.root());
    printRow(console, "NAME", "STATE", "PID", "ADDRESS", "HTTP");
    for (Member member : cluster.members()) {
      Optional<ProcessId> running = member.process().filter(ProcessId::isRunning);
      printRow(
          console,
          member.name(),
          running.isPresent() ? "running" : "stopped",
          running.map(process -> String.valueOf(process.pid())).orElse("-"),
          member.address(),
          member.httpAddress());
    }
  }

  private static void printRow(
      Console console, String name, String state, String pid, Object address, Object http) {
    console.printf("%-8s %-8s %-8s %-16s %s", name, state, pid, address, http);
  }

  private static void write(JsonGenerator json, String uri, ClusterDir cluster) throws IOException {
    json.writeStringField("uri", uri);
    json.writeStringField("conf", cluster.conf().toString());
    Json.writeObjects(json, "processes", cluster.members(), StatusCommand::writeProcess);
  }

  private static void writeProcess(JsonGenerator json, Member member) throws IOException {
    // A pid that has ended may be another program's by now, so it is not handed to scripts.
    Optional<ProcessId> running = member.process().filter(ProcessId::isRunning);
    json.writeStringField("name", member.name());
    json.writeStringField("role", member.role().command());
    json.writeObjectField("pid", running.map(ProcessId::pid).orElse(null));
    json.writeBooleanField("running", running.isPresent());
    json.writeStringField("address", member.address().toString());
    json.writeStringField("http", member.httpAddress().toString());
    json.writeStringField("dir", member.dataDir().toString());
    json.writeStringField("log", member.log().toString());
  }
}
