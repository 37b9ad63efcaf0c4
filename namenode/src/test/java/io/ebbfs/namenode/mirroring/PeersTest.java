package io.ebbfs.namenode.mirroring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Ticker;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Endpoint;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.common.security.Routes;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.HaServiceGrpc;
import io.ebbfs.proto.Peer;
import io.grpc.Server;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PeersTest {
  @TempDir Path dir;
  private long nanos;

  @Test
  void aRouteThatIsNoLongerUsedGivesUpItsThreads() throws IOException {
    Ticker ticker =
        new Ticker() {
          @Override
          public long read() {
            return nanos;
          }
        };
    Config any = at("127.0.0.1:0");
    try (Network network = new Network("test", any);
        Peers peers = new Peers(ticker)) {
      Server site =
          network.serve(
              Endpoint.of(any, Settings.NAMENODE_ADDRESS),
              new HaServiceGrpc.HaServiceImplBase() {});
      ask(peers, "127.0.0.1:" + site.getPort());
      List<Thread> first =
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> thread.getName().startsWith("peer-net"))
              .toList();
      assertThat(first).isNotEmpty();

      nanos += Duration.ofMinutes(2).toNanos();
      ask(peers, "localhost:" + site.getPort());

      await().until(() -> first.stream().noneMatch(Thread::isAlive));
      site.shutdownNow();
    }
  }

  private void ask(Peers peers, String address) throws IOException {
    Peer peer = Peer.newBuilder().setRoute(Routes.to(at(address))).setToken("a.b.c").build();
    var unused =
        peers
            .call(peer, HaServiceGrpc.getGetRoleMethod(), Empty.getDefaultInstance())
            .exceptionally(unimplemented -> null)
            .join();
  }

  private Config at(String address) throws IOException {
    return Config.of(dir, Map.of(Settings.NAMENODE_ADDRESS.key(), address));
  }
}
