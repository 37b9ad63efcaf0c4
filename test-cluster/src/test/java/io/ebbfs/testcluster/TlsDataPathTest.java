package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.client.EbbInputStream;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.metrics.Readings;
import io.ebbfs.proto.AdminState;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsDataPathTest {
  @TempDir Path dir;

  @Test
  void filesAreWrittenDrainedAndReadOverTls() throws Exception {
    byte[] bytes = new byte[(20 << 20) + 5];
    new Random(1).nextBytes(bytes);
    Map<String, String> settings =
        Map.of("ebb.tls", "always", "dfs.replication", "2", "dfs.blocksize", "10m");
    try (MiniCluster cluster = MiniCluster.start(dir, 2, 1, settings)) {
      try (OutputStream out = cluster.client().create(EbbPath.of("/file"))) {
        out.write(bytes);
      }
      for (String host : new String[] {"localhost", "127.0.0.1"}) {
        cluster.addDatanode(
            "/r1",
            Map.of(
                "dfs.datanode.address", host + ":0", "ebb.datanode.transfer.address", host + ":0"));
      }
      assertThat(grpcMethodsCalled(cluster, "dn1", "dn2")).contains("DataService/WriteBlock");
      cluster.exclude("dn1", "dn2");
      cluster.awaitReport(
          "drained",
          report ->
              report.getDatanodesList().stream()
                      .filter(node -> node.getAdminState() == AdminState.DECOMMISSIONED)
                      .count()
                  == 2);
      cluster.stopDatanode("dn1");
      cluster.stopDatanode("dn2");
      try (InputStream in = cluster.client().open(EbbPath.of("/file"))) {
        assertThat(in.readAllBytes()).isEqualTo(bytes);
      }
      try (EbbInputStream in = cluster.client().open(EbbPath.of("/file"))) {
        Random random = new Random(2);
        for (int start : random.ints(40, 0, bytes.length - 300_000).toArray()) {
          int length = 1 + random.nextInt(1 << random.nextInt(18));
          in.seek(start);
          assertThat(in.readNBytes(length))
              .isEqualTo(Arrays.copyOfRange(bytes, start, start + length));
        }
      }
      // A read that the transfer port had failed would have gone to gRPC in silence.
      assertThat(grpcMethodsCalled(cluster, "dn3", "dn4")).doesNotContain("DataService/ReadBlock");
    }
  }

  private static List<String> grpcMethodsCalled(MiniCluster cluster, String... nodes) {
    return Stream.of(nodes)
        .map(node -> (Readings) cluster.datanode(node).metrics().getGauges().get("rpc").getValue())
        .flatMap(readings -> readings.latencies().values().stream())
        .flatMap(byLabels -> byLabels.keySet().stream())
        .map(labels -> labels.get("method"))
        .toList();
  }
}
