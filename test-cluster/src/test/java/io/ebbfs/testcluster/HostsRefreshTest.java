package io.ebbfs.testcluster;

import static io.ebbfs.proto.AdminState.DECOMMISSIONED;
import static io.ebbfs.proto.AdminState.NORMAL;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.datanode.DataNode;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.RefreshNodesResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class HostsRefreshTest extends ClusterTest {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private RefreshNodesResponse refresh(Path file, String content) throws IOException {
    Files.writeString(file, content);
    return cluster.admin().refreshNodes(false, false);
  }

  private List<String> draining() throws IOException {
    return cluster.admin().drains(List.of()).getDrainsList().stream()
        .map(DrainStatus::getNode)
        .toList();
  }

  @Test
  void aFileDrainsTheSameNodesHoweverItWasSaved() throws IOException {
    start(4);
    int port = cluster.datanode("dn2").address().getPort();
    for (String saved :
        List.of(
            "node2.example.com\r\nnode3.example.com\r\n",
            "\uFEFFNODE2.Example.COM., dn3#bad disk",
            "# old racks\n\n  node2.example.com:" + port + ";\u00a0node3.example.com\t\n#dn1\n",
            "127.0.0.1:" + port + " dn3")) {
      assertThat(refresh(cluster.excludeFile(), saved).getWarningsList()).isEmpty();
      assertThat(draining()).as(saved).containsExactly("dn2", "dn3");

      assertThat(refresh(cluster.excludeFile(), "").getChangesList())
          .hasSize(2)
          .allMatch(change -> change.contains("goes back to NORMAL"));
      assertThat(draining()).isEmpty();
    }
  }

  @Test
  void aFileThatCannotBeReadWholeChangesNothingAndCancelsNoDrain() throws IOException {
    start(3);
    cluster.exclude("dn2");

    assertThatThrownBy(() -> cluster.exclude("dn3", "node2.example.com:98x6"))
        .hasMessageContainingAll("dfs.exclude", "line 2");
    Files.writeString(cluster.excludeFile(), "dn3", UTF_16);
    assertThatThrownBy(() -> cluster.admin().refreshNodes(true, false))
        .hasMessageContainingAll("dfs.exclude", "UTF-8");
    Files.delete(cluster.excludeFile());
    assertThatThrownBy(() -> cluster.admin().refreshNodes(true, false))
        .hasMessageContaining("dfs.exclude");
    Files.delete(cluster.includeFile());
    assertThatThrownBy(() -> cluster.exclude("dn3")).hasMessageContaining("dfs.include");

    assertThat(draining()).containsExactly("dn2");
  }

  @Test
  void aJsonFileAppliesWholeOrNotAtAllAndShowsItsChanges() throws IOException {
    start(2);
    Path json = cluster.confDir().resolve("hosts.json");
    cluster.configure(Map.of(Settings.HOSTS.key(), "hosts.json"));
    String first = "{\"hostName\": \"dn1\"}";

    RefreshNodesResponse applied =
        refresh(json, first + "\n{\"hostName\": \"dn2\", \"adminState\": \"decommissioned\"}");
    assertThatThrownBy(
            () ->
                refresh(
                    json, "[" + first + ",\n{\"hostName\": \"dn2\", \"adminStat\": \"NORMAL\"}]"))
        .hasMessageContainingAll("hosts.json", "line 2", "column");

    assertThat(applied.getChangesList())
        .singleElement()
        .asString()
        .startsWith("dn2: decommissioning");
    assertThat(draining()).containsExactly("dn2");
  }

  @Test
  void anEntryThatMatchesNothingIsAWarningInAFileAndAnErrorAsATarget() throws IOException {
    start(2);

    assertThat(cluster.exclude("node2.exmaple.com", "dn1:1").getWarningsList())
        .satisfiesExactly(
            misspelt -> assertThat(misspelt).contains("line 1", "node2.example.com"),
            wrongPort -> assertThat(wrongPort).contains("line 2", "dn1:1"));
    assertThatThrownBy(() -> cluster.admin().drains(List.of("dn1", "dn7")))
        .hasMessageContaining("dn7");

    assertThat(draining()).isEmpty();
  }

  @Test
  void aHundredThousandEntriesWork() throws IOException {
    start(2);
    Stream<String> longGone = IntStream.range(0, 100_000).mapToObj(i -> "old" + i + ".example.com");

    cluster.exclude(Stream.concat(longGone, Stream.of("dn2")).toArray(String[]::new));

    awaitDecommissioned("dn2");
  }

  @Test
  void aDryRunShowsTheChangesAndMakesNone() throws IOException {
    start(2);
    Files.writeString(cluster.excludeFile(), "dn2");

    assertThat(cluster.admin().refreshNodes(false, true).getChangesList()).hasSize(1);

    assertThat(draining()).isEmpty();
  }

  @Test
  void nodesThatAreIncludedByNameAreStillAdmittedAfterARestartWithNoDns() throws IOException {
    start(2);
    refresh(cluster.includeFile(), "NODE1.example.com\ndn2\n");

    cluster.stopNamenode();
    cluster.startNamenode();

    assertThat(cluster.admin().report().getDatanodesList())
        .hasSize(2)
        .allMatch(node -> node.getLiveness() == Liveness.LIVE);
  }

  @Test
  void anIncludeListThatIsAllMisspeltIsRefused() throws IOException {
    start(2);

    assertThatThrownBy(() -> refresh(cluster.includeFile(), "node1.exmaple.com\nnode2.exmaple.com"))
        .hasMessageContainingAll("cut off dn1, dn2", "node2.example.com");
  }

  @Test
  void aNodeWithNeededReplicasIsCutOffOnlyByForce() throws IOException {
    start(4);
    files.small(20);

    assertThatThrownBy(() -> refresh(cluster.includeFile(), "dn1 dn2 dn3"))
        .hasMessageContainingAll("cut off dn4", "Exclude a node first");
    cluster.admin().refreshNodes(true, false);

    assertThat(cluster.datanode("dn4").ended())
        .failsWithin(PATIENCE)
        .withThrowableThat()
        .withMessageContaining("include list");
    try (DataNode again = DataNode.start(cluster.datanodeConfig("dn4"))) {
      assertThat(again.ended())
          .failsWithin(PATIENCE)
          .withThrowableThat()
          .withMessageContaining("does not admit dn4");
    }
    cluster.awaitSettled();
    files.assertCopies(3);
  }

  @Test
  void aDrainedNodeCanLeaveBothFilesAndAnEmptiedIncludeListIsPointedOut() throws IOException {
    start(4);
    files.small(20);
    cluster.exclude("dn4");
    awaitDecommissioned("dn4");

    Files.writeString(cluster.excludeFile(), "");
    refresh(cluster.includeFile(), "dn1 dn2 dn3");

    assertThat(stateOf("dn4")).isEqualTo(DECOMMISSIONED);
    assertThat(refresh(cluster.includeFile(), "").getWarningsList())
        .singleElement()
        .asString()
        .contains("every datanode is admitted");
  }

  @Test
  void aNewNodeThatIsAlreadyExcludedGetsNoReplica() throws IOException {
    start(3);
    cluster.exclude("dn4");

    cluster.addDatanode("/r1", Map.of());
    files.small(20);

    awaitDecommissioned("dn4");
    assertThat(cluster.reportOf("dn4").getBlocks()).isZero();
  }

  @Test
  void aNodeThatReturnsWithNoRackKeepsItsLastOne() throws IOException {
    start(2, 2, Map.of());
    cluster.stopDatanode("dn2");

    try (DataNode rackless =
        DataNode.start(cluster.datanodeConfig("dn2").with(Map.of(Settings.RACK.key(), "")))) {
      cluster.awaitReport("dn2 back", report -> report.getDatanodes(1).getReported());
      assertThat(cluster.reportOf("dn2").getAddress().getRack()).isEqualTo("/r2");
    }
  }

  @Test
  void aSecondProcessWithALiveNodesIdIsRefused() throws IOException {
    start(1);
    cluster.stopDatanode("dn1");
    copyDataDir("dn1", "copy");
    cluster.startDatanode("dn1");
    Config twin =
        cluster
            .datanodeConfig("dn1")
            .with(
                Map.of(
                    Settings.DATA_DIRS.key(), "../copy",
                    Settings.DATANODE_ADDRESS.key(), "127.0.0.1:0",
                    Settings.TRANSFER_ADDRESS.key(), "127.0.0.1:0"));

    try (DataNode second = DataNode.start(twin)) {
      assertThat(second.ended())
          .failsWithin(PATIENCE)
          .withThrowableThat()
          .withMessageContaining("has the id of dn1");
    }

    assertThat(cluster.reportOf("dn1").getLiveness()).isEqualTo(Liveness.LIVE);
    assertThat(stateOf("dn1")).isEqualTo(NORMAL);
  }
}
