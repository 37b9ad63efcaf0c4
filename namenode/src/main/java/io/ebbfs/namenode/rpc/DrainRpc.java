package io.ebbfs.namenode.rpc;

import io.ebbfs.common.rpc.Replies;
import io.ebbfs.namenode.commands.DrainCommands;
import io.ebbfs.namenode.commands.NodeCommands;
import io.ebbfs.namenode.explain.Explainer;
import io.ebbfs.namenode.forecast.Forecaster;
import io.ebbfs.namenode.status.ClusterStatus;
import io.ebbfs.proto.ControlDrainRequest;
import io.ebbfs.proto.DrainHistory;
import io.ebbfs.proto.DrainServiceGrpc;
import io.ebbfs.proto.DrainsRequest;
import io.ebbfs.proto.DrainsResponse;
import io.ebbfs.proto.ExplainRequest;
import io.ebbfs.proto.Explanation;
import io.ebbfs.proto.Forecast;
import io.ebbfs.proto.JudgeRequest;
import io.ebbfs.proto.LimitRequest;
import io.ebbfs.proto.MaintenanceRequest;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.Removal;
import io.ebbfs.proto.RemoveNodesRequest;
import io.ebbfs.proto.StartDrainRequest;
import io.ebbfs.proto.Verdict;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;

/** Operators' calls about drains. They run on threads of their own, off the path of clients. */
public final class DrainRpc extends DrainServiceGrpc.DrainServiceImplBase {
  private final ClusterStatus status;
  private final DrainCommands drains;
  private final NodeCommands nodes;
  private final Forecaster forecaster;
  private final Explainer explainer;
  private final Executor threads;
  private final Executor slowThreads;

  /** Calls that wait for blocks to be judged get the slow threads, and so delay no cancel. */
  public DrainRpc(
      ClusterStatus status,
      DrainCommands drains,
      NodeCommands nodes,
      Forecaster forecaster,
      Explainer explainer,
      Executor threads,
      Executor slowThreads) {
    this.status = status;
    this.drains = drains;
    this.nodes = nodes;
    this.forecaster = forecaster;
    this.explainer = explainer;
    this.threads = threads;
    this.slowThreads = slowThreads;
  }

  @Override
  public void planDrain(StartDrainRequest request, StreamObserver<Forecast> call) {
    BooleanSupplier gone = Caller.hasGone();
    Replies.on(slowThreads, call, () -> forecaster.plan(request, gone));
  }

  @Override
  public void startDrain(StartDrainRequest request, StreamObserver<Outcome> call) {
    String who = Caller.who();
    Replies.on(threads, call, () -> drains.start(request, who));
  }

  @Override
  public void controlDrain(ControlDrainRequest request, StreamObserver<Outcome> call) {
    String who = Caller.who();
    Replies.on(threads, call, () -> drains.control(request, who));
  }

  @Override
  public void setLimit(LimitRequest request, StreamObserver<Outcome> call) {
    String who = Caller.who();
    Replies.on(threads, call, () -> drains.limit(request, who));
  }

  @Override
  public void getDrains(DrainsRequest request, StreamObserver<DrainsResponse> call) {
    Replies.on(threads, call, () -> status.drains(request.getTargetsList()));
  }

  @Override
  public void getDrainHistory(DrainsRequest request, StreamObserver<DrainHistory> call) {
    Replies.on(threads, call, () -> status.history(request.getTargetsList()));
  }

  @Override
  public void explain(ExplainRequest request, StreamObserver<Explanation> call) {
    BooleanSupplier gone = Caller.hasGone();
    Replies.on(slowThreads, call, () -> explainer.explain(request.getSubject(), gone));
  }

  @Override
  public void startMaintenance(MaintenanceRequest request, StreamObserver<Outcome> call) {
    String who = Caller.who();
    Replies.on(threads, call, () -> drains.maintenance(request, who));
  }

  @Override
  public void judge(JudgeRequest request, StreamObserver<Verdict> call) {
    Replies.on(slowThreads, call, () -> nodes.judge(request));
  }

  @Override
  public void removeNodes(RemoveNodesRequest request, StreamObserver<Removal> call) {
    String who = Caller.who();
    Replies.on(slowThreads, call, () -> nodes.remove(request, who));
  }
}
