package io.ebbfs.namenode.ha;

import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.MetricRegistry;
import com.google.common.net.HostAndPort;
import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.monitor.JournalingOutbox;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.monitor.ReplicationMonitor;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.namenode.rpc.HaRpc;
import io.ebbfs.proto.HaServiceGrpc;
import io.ebbfs.proto.RoleStatus;
import io.ebbfs.proto.ZkfcStatus;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class HealthCheckTest {
  private final CountDownLatch blocked = new CountDownLatch(2);
  private final CountDownLatch released = new CountDownLatch(1);

  private boolean block() {
    blocked.countDown();
    Uninterruptibles.awaitUninterruptibly(released);
    return true;
  }

  @Test
  void theRoleIsToldWhileTheMonitorAndTheWriterAreBlocked()
      throws EbbException, InterruptedException {
    Config config = Config.of(Path.of(""), Map.of(Settings.NAMENODE_ADDRESS.key(), "127.0.0.1:0"));
    MonitorInbox inbox = new MonitorInbox();
    try (RowStore store = RowStore.inMemory("cluster", tx -> {});
        NamespaceWriter writer =
            new NamespaceWriter(store, InstantSource.system(), edit -> {}, new MetricRegistry());
        Network network = new Network("test", Config.defaults())) {
      MonitorCore core =
          new MonitorCore(
              config, new Random(1), new JournalingOutbox(writer, proof -> {}), System.nanoTime());
      ReplicationMonitor monitor = new ReplicationMonitor(core, inbox);
      RoleKeeper keeper =
          new RoleKeeper(
              "nn1",
              new MemoryLog(),
              new RoleKeeper.Parts(
                  store, writer, inbox, edit -> {}, null, System::nanoTime, () -> {}));
      RoleReporter reporter = new RoleReporter(store, core.safeMode(), monitor);
      reporter.follow(keeper);
      Server server =
          network.serve(
              Endpoint.of(config, Settings.NAMENODE_ADDRESS), new HaRpc(reporter, keeper));
      ManagedChannel channel =
          network.channel(HostAndPort.fromParts("127.0.0.1", server.getPort()));
      try {
        monitor.start();
        inbox.tell(unused -> block());
        var unused = writer.submit(tx -> block());
        blocked.await();

        RoleStatus status =
            HaServiceGrpc.newBlockingStub(channel)
                .withDeadlineAfter(Duration.ofSeconds(20))
                .checkHealth(ZkfcStatus.getDefaultInstance());

        assertThat(status.getId()).isEqualTo("nn1");
        assertThat(status.getUnhealthy()).isEmpty();
        assertThat(status.getOutOfElection()).isFalse();

        reporter.watch(news -> {});
        assertThat(reporter.status().getOutOfElection()).isTrue();
        reporter.checkedBy(ZkfcStatus.newBuilder().setInElection(true).build());
        assertThat(reporter.status().getOutOfElection()).isFalse();
      } finally {
        released.countDown();
        channel.shutdownNow();
        server.shutdownNow();
        monitor.close();
      }
    }
  }
}
