package io.ebbfs.cli.admin;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.shell.Action;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.cli.shell.ExitCode;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.Liveness;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Command;

@Command(
    name = "-printTopology",
    description = "Lists each rack with those of its datanodes that are not dead.",
    footerHeading = "%nExamples:%n",
    footer = "  ebb dfsadmin -printTopology")
final class TopologyCommand implements Action {
  @Override
  public ExitCode run(Context context) throws IOException {
    Map<String, List<DatanodeReport>> racks;
    try (EbbAdmin admin = context.admin()) {
      racks =
          admin.report().getDatanodesList().stream()
              .filter(node -> node.getLiveness() != Liveness.DEAD)
              .collect(groupingBy(node -> node.getAddress().getRack(), TreeMap::new, toList()));
    }
    Console console = context.console();
    if (context.json()) {
      console.printJson(
          json -> Json.writeObjects(json, "racks", racks.entrySet(), TopologyCommand::writeRack));
    } else {
      racks.forEach((rack, nodes) -> print(console, rack, nodes));
    }
    return ExitCode.DONE;
  }

  private static void print(Console console, String rack, List<DatanodeReport> nodes) {
    console.print("Rack: " + rack);
    for (DatanodeReport node : nodes) {
      AdminState state = node.getAdminState();
      console.printf(
          "   %s (%s) %s",
          Labels.address(node.getAddress()),
          node.getAddress().getName(),
          state == AdminState.NORMAL ? "In Service" : Labels.state(state));
    }
    console.print("");
  }

  private static void writeRack(JsonGenerator json, Map.Entry<String, List<DatanodeReport>> rack)
      throws IOException {
    json.writeStringField("rack", rack.getKey());
    Json.writeObjects(json, "datanodes", rack.getValue(), TopologyCommand::writeNode);
  }

  private static void writeNode(JsonGenerator json, DatanodeReport node) throws IOException {
    json.writeStringField("name", node.getAddress().getName());
    json.writeStringField("address", Labels.address(node.getAddress()));
    json.writeStringField("adminState", node.getAdminState().name());
  }
}
