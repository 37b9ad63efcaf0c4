package io.ebbfs.namenode.replication;

import io.ebbfs.proto.Failure;
import io.ebbfs.proto.HeartbeatReply;

/** The namenode's end of one heartbeat stream. No method blocks or calls back into the core. */
public interface Link {
  void send(HeartbeatReply reply);

  void close(Failure reason);
}
