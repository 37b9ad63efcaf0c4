package io.ebbfs.namenode.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.config.Config;
import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.HeartbeatReply;
import io.ebbfs.proto.rows.NodeRow;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class InvalidationsTest implements Link {
  private final List<Long> ordered = new ArrayList<>();

  @Override
  public void send(HeartbeatReply reply) {
    reply.getCommandsList().forEach(command -> ordered.addAll(command.getIdsList()));
  }

  @Override
  public void close(Failure reason) {
    throw new AssertionError(reason);
  }

  @Test
  void aNodeThatDropsADeleteIsNotAskedAgainAtOnce() throws IOException {
    Timing timing = Timing.from(Config.of(Path.of(""), Map.of()));
    Sessions sessions = new Sessions(new MonitorTime(0, Duration.ZERO), timing);
    Datanode node = new NodeTable(3).add(new NodeId("dn1"), NodeRow.getDefaultInstance());
    sessions.open(node, this);
    Invalidations invalidations = new Invalidations(sessions);
    invalidations.limitTo(Long.MAX_VALUE);
    BlockId block = new BlockId(7);
    assertThat(invalidations.sendNow(node, block)).isTrue();

    invalidations.dropped(node, block);
    invalidations.add(node, block);
    invalidations.sendQueued();
    sessions.flush();
    assertThat(ordered).containsExactly(7L);

    invalidations.newIteration();
    invalidations.sendQueued();
    sessions.flush();
    assertThat(ordered).containsExactly(7L, 7L);
  }
}
