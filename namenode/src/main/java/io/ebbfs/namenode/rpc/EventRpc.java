package io.ebbfs.namenode.rpc;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Replies;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.proto.EventServiceGrpc;
import io.ebbfs.proto.EventsPage;
import io.ebbfs.proto.EventsRequest;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.Executor;

/** Shows the record of admin actions. */
public final class EventRpc extends EventServiceGrpc.EventServiceImplBase {
  private final RowStore store;
  private final Executor threads;

  public EventRpc(RowStore store, Executor threads) {
    this.store = store;
    this.threads = threads;
  }

  @Override
  public void listEvents(EventsRequest request, StreamObserver<EventsPage> call) {
    Replies.on(threads, call, () -> pageAfter(request.getAfter()));
  }

  private EventsPage pageAfter(long id) throws EbbException {
    try (Snapshot rows = store.snapshot()) {
      return EventsPage.newBuilder().addAllEvents(EventLog.pageAfter(rows, id)).build();
    }
  }
}
