package io.ebbfs.cli.rest;

import com.fasterxml.jackson.core.JsonGenerator;
import io.ebbfs.cli.admin.ReportJson;
import io.ebbfs.cli.node.RemovalJson;
import io.ebbfs.cli.node.VerdictJson;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.cli.shell.OutcomeJson;
import io.ebbfs.cli.shell.Quantities;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.client.HaAdmin;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.NamenodeAddress;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.JudgeRequest;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Datanodes and namenodes. */
final class NodeRoutes {
  static final List<Route> ALL =
      List.of(
          Route.get("/nodes", NodeRoutes::report),
          Route.get("/namenodes", NodeRoutes::namenodes),
          Route.post("/nodes/ok-to-stop", judge(JudgeRequest.Question.OK_TO_STOP))
              .body("targets")
              .as(Route.Kind.SURVEY),
          Route.post("/nodes/safe-to-remove", judge(JudgeRequest.Question.SAFE_TO_REMOVE))
              .body("targets")
              .as(Route.Kind.SURVEY),
          Route.post("/nodes/maintenance", NodeRoutes::maintain).body("targets", "for"),
          Route.post("/nodes/remove", NodeRoutes::remove)
              .body("targets", "force")
              .as(Route.Kind.SURVEY));

  private NodeRoutes() {}

  private static Json.Document report(Input input, Cluster cluster) throws EbbException {
    ClusterReport report = cluster.admin().report();
    return new ReportJson(report, report.getDatanodesList());
  }

  private static Route.Operation judge(JudgeRequest.Question question) {
    return (input, cluster) -> new VerdictJson(cluster.admin().judge(question, input.targets()));
  }

  private static Json.Document maintain(Input input, Cluster cluster) throws EbbException {
    Duration window = Quantities.time("The field 'for'", input.text("for"));
    if (window.toMillis() == 0) {
      throw new UsageException("The field 'for' cannot be 0; /drains/cancel ends a window");
    }
    return new OutcomeJson(cluster.admin().startMaintenance(input.targets(), window));
  }

  private static Json.Document remove(Input input, Cluster cluster) throws EbbException {
    return new RemovalJson(cluster.admin().removeNodes(input.targets(), input.flag("force")));
  }

  private static Json.Document namenodes(Input input, Cluster cluster) throws EbbException {
    Map<NamenodeAddress, String> states = new LinkedHashMap<>();
    HaAdmin pair = cluster.pair().orElse(null);
    if (pair == null) {
      states.put(cluster.self(), "active");
    } else {
      for (NamenodeAddress each : pair.namenodes()) {
        states.put(each, pair.statusIfUp(each.id()).map(Labels::role).orElse("unreachable"));
      }
    }
    return json -> {
      json.writeStringField("servedBy", id(cluster.self()));
      Json.writeObjects(json, "namenodes", states.entrySet(), NodeRoutes::writeNamenode);
    };
  }

  private static void writeNamenode(JsonGenerator json, Map.Entry<NamenodeAddress, String> state)
      throws IOException {
    json.writeStringField("id", id(state.getKey()));
    json.writeStringField("address", state.getKey().address().toString());
    json.writeStringField("state", state.getValue());
  }

  private static String id(NamenodeAddress namenode) {
    return namenode.id().isEmpty() ? "namenode" : namenode.id();
  }
}
