package io.ebbfs.namenode.rpc;

import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.rpc.Replies;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.namespace.BlockLayer;
import io.ebbfs.namenode.namespace.OpenFileList;
import io.ebbfs.namenode.status.BacklogList;
import io.ebbfs.proto.BacklogPage;
import io.ebbfs.proto.DemandReportRequest;
import io.ebbfs.proto.DiagnosticServiceGrpc;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.OpenFilesPage;
import io.ebbfs.proto.OpenFilesRequest;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Shows operators what the namenode is waiting for. */
public final class DiagnosticRpc extends DiagnosticServiceGrpc.DiagnosticServiceImplBase {
  private final RowStore store;
  private final BlockLayer blocks;
  private final MonitorInbox monitor;
  private final Executor slowReads;

  public DiagnosticRpc(
      RowStore store, BlockLayer blocks, MonitorInbox monitor, Executor slowReads) {
    this.store = store;
    this.blocks = blocks;
    this.monitor = monitor;
    this.slowReads = slowReads;
  }

  @Override
  public void listOpenFiles(OpenFilesRequest request, StreamObserver<OpenFilesPage> call) {
    SlicedReply.start(store, slowReads, call, () -> new OpenFileList(request));
  }

  @Override
  public void listBacklog(Empty request, StreamObserver<BacklogPage> call) {
    SlicedReply.start(store, slowReads, call, () -> new BacklogList(monitor, blocks));
  }

  @Override
  public void demandReport(DemandReportRequest request, StreamObserver<Empty> call) {
    NodeId node = new NodeId(request.getNodeId());
    Replies.later(
        call,
        () ->
            monitor.ask(core -> core.demandReport(node)).thenCompose(DiagnosticRpc::refuseUnless));
  }

  private static CompletableFuture<Empty> refuseUnless(boolean live) {
    return live
        ? CompletableFuture.completedFuture(Empty.getDefaultInstance())
        : CompletableFuture.failedFuture(
            new EbbException(
                REFUSED, "That datanode is not live; start it, and it reports by itself."));
  }
}
