package io.ebbfs.cli.rest;

import com.google.common.base.Ascii;
import com.google.common.base.Stopwatch;
import io.ebbfs.cli.drain.DrainJson;
import io.ebbfs.cli.drain.ExplanationJson;
import io.ebbfs.cli.drain.ForecastJson;
import io.ebbfs.cli.drain.HistoryJson;
import io.ebbfs.cli.drain.Wait;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.OutcomeJson;
import io.ebbfs.cli.shell.Quantities;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.common.EbbException;
import io.ebbfs.proto.ControlDrainRequest;
import io.ebbfs.proto.DrainsResponse;
import io.ebbfs.proto.StartDrainRequest;
import java.time.Duration;
import java.util.List;

/** Plans, starts, steers and follows drains. */
final class DrainRoutes {
  static final List<Route> ALL =
      List.of(
          Route.get("/drains", DrainRoutes::status).query("target"),
          Route.get("/drains/history", DrainRoutes::history).query("target"),
          Route.get("/drains/wait", DrainRoutes::waitFor)
              .query("target", "timeout")
              .as(Route.Kind.WAIT),
          Route.get("/drains/explain", DrainRoutes::explain).query("subject").as(Route.Kind.SURVEY),
          Route.post("/drains/plan", DrainRoutes::plan)
              .body("targets", "mode", "limit", "verify")
              .as(Route.Kind.SURVEY),
          Route.post("/drains", DrainRoutes::start)
              .body("targets", "mode", "limit", "verify", "force"),
          Route.post("/drains/pause", control(ControlDrainRequest.Action.PAUSE)).body("targets"),
          Route.post("/drains/resume", control(ControlDrainRequest.Action.RESUME)).body("targets"),
          Route.post("/drains/cancel", control(ControlDrainRequest.Action.CANCEL)).body("targets"),
          Route.put("/drains/limit", DrainRoutes::limit).body("limit", "targets"));

  private static final String USUAL_WAIT = "30s";

  /** So that the threads for waits come free. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(60);

  private static final Duration PAUSE = Duration.ofMillis(100);

  private DrainRoutes() {}

  private static Json.Document status(Input input, Cluster cluster) throws EbbException {
    return new DrainJson(cluster.admin().drains(input.parameters("target")));
  }

  private static Json.Document history(Input input, Cluster cluster) throws EbbException {
    return new HistoryJson(
        cluster.admin().drainHistory(input.parameters("target")).getDrainsList());
  }

  private static Json.Document waitFor(Input input, Cluster cluster)
      throws EbbException, InterruptedException {
    List<String> targets = input.parameters("target");
    Duration patience =
        Quantities.time("The parameter 'timeout'", input.parameter("timeout").orElse(USUAL_WAIT));
    if (targets.isEmpty()) {
      throw new UsageException("The parameter 'target' is missing");
    } else if (patience.compareTo(LONGEST_WAIT) > 0) {
      throw new UsageException(
          "The parameter 'timeout' can be at most %ds; ask again to wait longer",
          LONGEST_WAIT.toSeconds());
    }
    Stopwatch waited = Stopwatch.createStarted();
    DrainsResponse status = cluster.admin().drains(targets);
    while (Wait.Goal.EVACUATION.isAwaited(status) && waited.elapsed().compareTo(patience) < 0) {
      Thread.sleep(PAUSE.toMillis());
      status = cluster.admin().drains(targets);
    }
    return new DrainJson(status);
  }

  private static Json.Document explain(Input input, Cluster cluster) throws EbbException {
    return new ExplanationJson(cluster.admin().explain(input.requiredParameter("subject")));
  }

  private static Json.Document plan(Input input, Cluster cluster) throws EbbException {
    return new ForecastJson(cluster.admin().planDrain(request(input)));
  }

  private static Json.Document start(Input input, Cluster cluster) throws EbbException {
    return new OutcomeJson(cluster.admin().startDrain(request(input)));
  }

  private static StartDrainRequest request(Input input) {
    StartDrainRequest.Builder request =
        StartDrainRequest.newBuilder()
            .addAllTargets(input.targets())
            .setMode(input.has("mode") ? mode(input.text("mode")) : StartDrainRequest.Mode.EVACUATE)
            .setVerify(input.flag("verify"))
            .setForce(input.flag("force"));
    if (input.has("limit")) {
      request.setLimit(input.rate("limit"));
    }
    if (request.getMode() == StartDrainRequest.Mode.READ_ONLY
        && (request.getLimit() > 0 || request.getVerify())) {
      throw new UsageException(
          "The mode readonly moves nothing, so it takes no 'limit' or 'verify'");
    }
    return request.build();
  }

  private static StartDrainRequest.Mode mode(String name) {
    return switch (Ascii.toLowerCase(name)) {
      case "evacuate" -> StartDrainRequest.Mode.EVACUATE;
      case "readonly" -> StartDrainRequest.Mode.READ_ONLY;
      default -> throw new UsageException("The field 'mode' must be evacuate or readonly");
    };
  }

  private static Route.Operation control(ControlDrainRequest.Action action) {
    return (input, cluster) ->
        new OutcomeJson(cluster.admin().controlDrain(action, input.targets()));
  }

  private static Json.Document limit(Input input, Cluster cluster) throws EbbException {
    List<String> targets = input.has("targets") ? input.targets() : List.of();
    return new OutcomeJson(cluster.admin().setLimit(input.rate("limit"), targets));
  }
}
