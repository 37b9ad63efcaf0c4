package io.ebbfs.cli.rest;

import io.ebbfs.cli.events.EventsJson;
import io.ebbfs.cli.shell.Json;
import io.ebbfs.cli.shell.UsageException;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.proto.EventsRequest;
import java.util.List;
import java.util.Optional;

/** The record of admin actions, a page at a time. */
final class EventRoutes {
  static final List<Route> ALL =
      List.of(Route.get("/events", EventRoutes::page).query("after", "before", "limit"));

  private static final long USUAL_PAGE = 100;

  private EventRoutes() {}

  private static Json.Document page(Input input, Cluster cluster) throws EbbException {
    Optional<Long> after = input.wholeParameter("after", 0, Long.MAX_VALUE);
    Optional<Long> before = input.wholeParameter("before", 0, Long.MAX_VALUE);
    long limit = input.wholeParameter("limit", 1, EventLog.LONGEST_PAGE).orElse(USUAL_PAGE);
    EventsRequest.Builder request = EventsRequest.newBuilder().setLimit((int) limit);
    if (after.isEmpty()) {
      request.setBefore(before.orElse(Long.MAX_VALUE));
    } else if (before.isEmpty()) {
      request.setAfter(after.get());
    } else {
      throw new UsageException("Give only one of the parameters 'after' and 'before'");
    }
    return new EventsJson(cluster.admin().events(request.build()).getEventsList());
  }
}
