package io.ebbfs.testcluster;

import static io.ebbfs.testcluster.MiniPair.until;
import static io.ebbfs.testcluster.MiniSite.bytes;
import static io.ebbfs.testcluster.MiniSite.path;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbClient;
import io.ebbfs.common.security.Credential;
import io.ebbfs.proto.MirrorPace;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two clusters of real processes, which are killed in the middle of transfers. */
class MirrorIT {
  private static final int FILES = 40;

  @TempDir Path dir;

  @Test
  void everyVersionArrivesOnceWhoeverIsKilled() throws Exception {
    EbbLauncher launcher = Workbench.launcher(dir);
    try (ProcessCluster a = ProcessCluster.start(launcher, dir.resolve("a"), "--datanodes", "1");
        ProcessCluster b = ProcessCluster.start(launcher, dir.resolve("b"), "--datanodes", "1");
        EbbClient source = EbbClient.connect(a.config());
        EbbClient target = EbbClient.connect(b.config());
        EbbAdmin admin = EbbAdmin.connect(a.config())) {
      source.buckets().create(path("/b"));
      target.buckets().create(path("/copy"));
      a.ebb()
          .run(
              "mirror",
              "add",
              "/b",
              "--target",
              "dr",
              "--target-conf",
              b.confDir().toString(),
              "--target-bucket",
              "/copy",
              "--limit",
              "300k",
              "--workers",
              "4");
      for (int i = 0; i < FILES; i++) {
        source.write(
            path("/b/" + i / 2),
            CreateOptions.DEFAULT.withOverwrite(true),
            new ByteArrayInputStream(bytes(i % 2 == 0 ? 2_000_000 + i : i)));
      }

      for (Map.Entry<ProcessCluster, String> victim :
          List.of(Map.entry(a, "mirror1"), Map.entry(a, "nn1"), Map.entry(b, "nn1"))) {
        double sent = sentBytes(a);
        until("bytes are on their way", () -> sentBytes(a) > sent + 100_000);
        until(
            "the namenode knows of a transfer",
            () -> admin.mirrors().status("/b", "dr").getMirrors(0).getInFlight() > 0);
        victim.getKey().kill(victim.getValue());
        victim
            .getKey()
            .ebb()
            .run(
                "cluster",
                "restart",
                "--dir",
                victim.getKey().confDir().getParent().toString(),
                victim.getValue());
      }
      admin.mirrors().setPace(path("/b"), "dr", MirrorPace.newBuilder().setLimit(0).build());
      a.ebb().run("mirror", "wait", "/b", "--timeout", "2m");

      assertThat(contents(target, "/copy")).hasSize(FILES).isEqualTo(contents(source, "/b"));
      assertThat(a.status("mirror1").path("role").asText()).isEqualTo("mirror-worker");
      MetricsTest.assertDocumented(scrape(a, "nn1"), scrape(a, "mirror1"));
    }
  }

  private static Scrape scrape(ProcessCluster cluster, String name) throws IOException {
    return new Scrape(cluster.page(name, "/metrics", Credential.ofUser(cluster.config()).token()));
  }

  private static double sentBytes(ProcessCluster cluster) throws IOException {
    return scrape(cluster, "mirror1").sum("ebb_mirror_sent_bytes_total");
  }

  private static List<String> contents(EbbClient client, String bucket) throws IOException {
    List<String> lines = new ArrayList<>();
    client
        .buckets()
        .versions(
            path(bucket),
            status -> {
              try (InputStream in =
                  client.open(path(status.getPath()), status.getVersion().getId())) {
                lines.add(
                    status.getVersion() + " " + Hashing.sha256().hashBytes(in.readAllBytes()));
              }
            });
    return lines;
  }
}
