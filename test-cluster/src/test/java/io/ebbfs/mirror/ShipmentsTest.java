package io.ebbfs.mirror;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static org.awaitility.Awaitility.await;

import com.codahale.metrics.MetricRegistry;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbClient;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.security.Keyring;
import io.ebbfs.proto.Access;
import io.ebbfs.proto.MirrorPace;
import io.ebbfs.proto.MirrorRule;
import io.ebbfs.proto.Site;
import io.ebbfs.proto.Work;
import io.ebbfs.proto.WorkRequest;
import io.ebbfs.testcluster.MiniCluster;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShipmentsTest {
  private static final int FILE_BYTES = 64 << 10;
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDroppedTryLeavesNoOpenFileAndTheNextIsTheOneReported(boolean underWay, @TempDir Path dir)
      throws Exception {
    MetricRegistry metrics = new MetricRegistry();
    try (MiniCluster cluster =
            MiniCluster.start(dir, 1, 1, Map.of(Settings.REPLICATION.key(), "1"));
        EbbClient worker =
            EbbClient.connect(
                cluster.config(),
                Credential.selfSigned(
                    Keyring.open(cluster.config()), "worker", Access.Role.MIRROR_WORKER));
        Shipments shipments = new Shipments(worker, metrics, () -> {})) {
      queueSlowFile(cluster);
      Work work =
          await()
              .atMost(PATIENCE)
              .until(
                  () -> worker.shipping().takeWork(shipments.poll()),
                  given -> given.getTasksCount() == 1);
      shipments.take(work);
      if (underWay) {
        await().atMost(PATIENCE).until(() -> metrics.counter("mirror.sent.bytes").getCount() > 0);
      }

      shipments.take(work.toBuilder().addDropped(work.getTasks(0).getId()).build());
      // This closes the links that are no longer in use.
      shipments.poll();

      WorkRequest report =
          await().atMost(PATIENCE).until(shipments::report, Optional::isPresent).orElseThrow();
      assertThat(report.getResults(0).getFailure().getMessage()).isEmpty();
      assertThat(cluster.client().status(EbbPath.of("/copy/f")).getLength()).isEqualTo(FILE_BYTES);
      await()
          .atMost(PATIENCE)
          .untilAsserted(
              () ->
                  cluster
                      .admin()
                      .listOpenFiles(EbbPath.of("/"), false, file -> fail("open: " + file)));
    }
  }

  private static void queueSlowFile(MiniCluster cluster) throws IOException {
    EbbPath bucket = EbbPath.of("/b");
    cluster.client().buckets().create(bucket);
    cluster.client().buckets().create(EbbPath.of("/copy"));
    MirrorRule rule =
        MirrorRule.newBuilder()
            .setName("copy")
            .setTarget(Site.newBuilder().setBucket("/copy"))
            .setPace(MirrorPace.newBuilder().setLimit(FILE_BYTES / 2))
            .build();
    cluster
        .admin()
        .mirrors()
        .add(bucket, rule, false, cluster.config(), Credential.ofUser(cluster.config()));
    cluster
        .client()
        .write(
            bucket.resolve("f"),
            CreateOptions.DEFAULT,
            new ByteArrayInputStream(new byte[FILE_BYTES]));
  }
}
