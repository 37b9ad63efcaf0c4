package io.ebbfs.cli.rest;

import io.ebbfs.cli.balancer.BalancerCommand;
import io.ebbfs.cli.balancer.BalancerRun;
import io.ebbfs.cli.pool.PolicyJson;
import io.ebbfs.cli.pool.PoolsJson;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.OutcomeJson;
import io.ebbfs.common.EbbException;
import io.ebbfs.proto.BalanceRequest;
import io.ebbfs.proto.ChangePoolRequest;
import io.ebbfs.proto.Policy;
import java.util.List;

/** Pools, the policies of directories, and the balancer. */
final class PoolRoutes {
  static final List<Route> ALL =
      List.of(
          Route.get("/pools", PoolRoutes::list),
          Route.post("/pools/:name/activate", PoolRoutes::activate).body("weight"),
          Route.put("/pools/:name/weight", PoolRoutes::weigh).body("weight"),
          Route.get("/policy", PoolRoutes::policy).query("path"),
          Route.put("/policy", PoolRoutes::setPolicy).query("path").body("pools", "strict"),
          Route.delete("/policy", PoolRoutes::unsetPolicy).query("path"),
          Route.get("/balancer", balance(BalanceRequest.Action.GET)),
          Route.put("/balancer", balance(BalanceRequest.Action.START)).body("threshold"),
          Route.delete("/balancer", balance(BalanceRequest.Action.STOP)));

  private PoolRoutes() {}

  private static Json.Document list(Input input, Cluster cluster) throws EbbException {
    return new PoolsJson(cluster.admin().pools().getPoolsList());
  }

  private static Json.Document activate(Input input, Cluster cluster) throws EbbException {
    ChangePoolRequest.Builder request = changeOf(input).setActivate(true);
    if (input.has("weight")) {
      request.setWeight(input.weight("weight"));
    }
    return new OutcomeJson(cluster.admin().changePool(request.build()));
  }

  private static Json.Document weigh(Input input, Cluster cluster) throws EbbException {
    return new OutcomeJson(
        cluster.admin().changePool(changeOf(input).setWeight(input.weight("weight")).build()));
  }

  private static ChangePoolRequest.Builder changeOf(Input input) {
    return ChangePoolRequest.newBuilder().setName(input.inPath("name"));
  }

  private static Json.Document policy(Input input, Cluster cluster) throws EbbException {
    return new PolicyJson(input.filePath(), cluster.admin().policy(input.filePath()));
  }

  private static Json.Document setPolicy(Input input, Cluster cluster) throws EbbException {
    Policy.Builder policy = Policy.newBuilder().setStrict(input.flag("strict"));
    input
        .weights("pools")
        .forEach((pool, weight) -> policy.addSharesBuilder().setPool(pool).setWeight(weight));
    return new OutcomeJson(cluster.admin().setPolicy(input.filePath(), policy.build()));
  }

  private static Json.Document unsetPolicy(Input input, Cluster cluster) throws EbbException {
    return new OutcomeJson(cluster.admin().unsetPolicy(input.filePath()));
  }

  private static Route.Operation balance(BalanceRequest.Action action) {
    return (input, cluster) -> {
      BalanceRequest.Builder request = BalanceRequest.newBuilder().setAction(action);
      if (action == BalanceRequest.Action.START) {
        request.setThreshold(
            input.has("threshold") ? input.number("threshold") : BalancerCommand.USUAL_THRESHOLD);
      }
      return new BalancerRun(cluster.admin().balance(request.build()));
    };
  }
}
