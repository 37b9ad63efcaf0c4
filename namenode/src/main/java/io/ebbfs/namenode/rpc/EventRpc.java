package io.ebbfs.namenode.rpc;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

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
    Replies.on(threads, call, () -> page(request));
  }

  private EventsPage page(EventsRequest request) throws EbbException {
    int limit = request.getLimit() == 0 ? EventLog.LONGEST_PAGE : request.getLimit();
    if (limit < 0 || limit > EventLog.LONGEST_PAGE) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "The limit must be from 1 to %d, not %d.",
          EventLog.LONGEST_PAGE,
          limit);
    }
    try (Snapshot rows = store.snapshot()) {
      return EventsPage.newBuilder()
          .addAllEvents(
              request.hasBefore()
                  ? EventLog.pageBefore(rows, request.getBefore(), limit)
                  : EventLog.pageAfter(rows, request.getAfter(), limit))
          .build();
    }
  }
}
