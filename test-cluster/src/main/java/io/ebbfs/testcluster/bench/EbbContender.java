package io.ebbfs.testcluster.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbClient;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.testcluster.EbbLauncher;
import io.ebbfs.testcluster.ProcessCluster;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Ebb as {@code ebb cluster start} makes it, with no setting changed. */
final class EbbContender implements Contender {

  private final ProcessCluster cluster;
  private final EbbClient client;
  private final EbbAdmin admin;
  private final List<ProcessHandle> daemons = new ArrayList<>();

  EbbContender(Path home, Path dir, String... nodes) throws IOException, InterruptedException {
    cluster = ProcessCluster.start(EbbLauncher.of(home, dir), dir.resolve("ebb"), nodes);
    client = EbbClient.connect(cluster.config());
    admin = EbbAdmin.connect(cluster.config());
    for (JsonNode process :
        cluster.ebb().run("cluster", "status", "--json").json().path("processes")) {
      ProcessHandle.of(process.path("pid").asLong()).ifPresent(daemons::add);
    }
  }

  EbbAdmin admin() {
    return admin;
  }

  @Override
  public OutputStream create(String path) throws IOException {
    return client.create(EbbPath.of(path));
  }

  @Override
  public InputStream open(String path) throws IOException {
    return client.open(EbbPath.of(path));
  }

  @Override
  public List<Long> replicas() throws IOException {
    return admin.report().getDatanodesList().stream().map(DatanodeReport::getBlocks).toList();
  }

  @Override
  public void startDrain(int node) throws IOException {
    cluster.exclude(nameOf(node));
    admin.refreshNodes(false, false);
  }

  @Override
  public boolean isDecommissioned(int node) throws IOException {
    return admin.drains(List.of(nameOf(node))).getDrains(0).getState() == AdminState.DECOMMISSIONED;
  }

  @Override
  public void kill(int node) throws IOException {
    cluster.kill(nameOf(node));
  }

  private static String nameOf(int node) {
    return "dn" + (node + 1);
  }

  @Override
  public List<ProcessHandle> daemons() {
    return daemons;
  }

  @Override
  public void close() throws IOException {
    client.close();
    admin.close();
    cluster.close();
  }
}
