package io.ebbfs.namenode.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.google.common.base.Joiner;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.PastDrain;
import java.time.Instant;
import java.util.UUID;

/** What webhooks are told of a finished drain. */
record Completion(String clusterId, PastDrain drain) {
  static Completion of(View view, PastDrain drain) {
    return new Completion(view.require(Schema.FACTS, Schema.Fact.CLUSTER_ID), drain);
  }

  /** The row's own id is not enough, as a restored backup gives that out again. */
  UUID id() {
    String facts =
        Joiner.on('/')
            .join(clusterId, drain.getId(), drain.getNode().getId(), drain.getEndedMillis());
    return UUID.nameUUIDFromBytes(facts.getBytes(UTF_8));
  }

  String json() {
    long millis = Math.max(0, drain.getEndedMillis() - drain.getStartedMillis());
    return JsonNodeFactory.instance
        .objectNode()
        .put("id", id().toString())
        .put("clusterId", clusterId)
        .put("event", "DRAIN_COMPLETED")
        .put("target", drain.getNode().getName())
        .put("nodeId", drain.getNode().getId())
        .put("bytesMoved", drain.getBytesMoved())
        .put("blocksMoved", drain.getBlocksMoved())
        .put("startedAt", Instant.ofEpochMilli(drain.getStartedMillis()).toString())
        .put("finishedAt", Instant.ofEpochMilli(drain.getEndedMillis()).toString())
        .put("seconds", millis / 1000.0)
        .toString();
  }
}
