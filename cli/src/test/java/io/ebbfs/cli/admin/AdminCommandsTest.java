package io.ebbfs.cli.admin;

import static io.ebbfs.proto.AdminServiceGrpc.getGetReportMethod;
import static io.ebbfs.proto.AdminServiceGrpc.getRefreshNodesMethod;
import static io.ebbfs.proto.FsckServiceGrpc.getCheckTreeMethod;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.ebbfs.cli.Outcome;
import io.ebbfs.cli.ScriptedNamenode;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.CheckedFile;
import io.ebbfs.proto.CheckedFiles;
import io.ebbfs.proto.CheckedReplica;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.Forecast;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.RefreshNodesResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code dfsadmin} and {@code fsck} against a scripted namenode. */
class AdminCommandsTest {
  @TempDir Path dir;
  private ScriptedNamenode namenode;

  @BeforeEach
  void serve() throws IOException {
    namenode = new ScriptedNamenode(dir);
  }

  @AfterEach
  void stop() {
    namenode.close();
  }

  @Test
  void aReportShowsEmptySectionsOnlyWhenAsked() throws IOException {
    namenode.answer(
        getGetReportMethod(),
        ClusterReport.newBuilder()
            .addDatanodes(node("dn1", Liveness.STALE))
            .addDatanodes(node("dn2", Liveness.DEAD)));

    assertThat(Outcome.of(dir, "dfsadmin", "-report").out())
        .contains("Live datanodes (1):", "Dead datanodes (1):", "Decommission Status : Normal")
        .doesNotContain("Decommissioning datanodes");
    assertThat(Outcome.of(dir, "dfsadmin", "-report", "-decommissioning").out())
        .contains("Decommissioning datanodes (0):")
        .doesNotContain("Live datanodes");
    String dead = Outcome.of(dir, "dfsadmin", "-report", "-dead", "--json").out();
    assertThat(new ObjectMapper().readTree(dead).findValuesAsText("name")).containsExactly("dn2");
  }

  @Test
  void fsckCountsAFileThatSpansEntriesOnceAndFailsOnAMissingBlock() throws IOException {
    namenode.answer(
        getCheckTreeMethod(),
        CheckedFiles.newBuilder()
            .addFiles(entry("/long", CheckedBlock.newBuilder().setId(1).setUnderReplicated(true)))
            .addFiles(entry("/long", CheckedBlock.newBuilder().setId(2).setMissing(true)))
            .addFiles(entry("/open", CheckedBlock.newBuilder().setId(3).setOpen(true))));

    Outcome json = Outcome.of(dir, "fsck", "/", "-locations", "--json");

    JsonNode found = new ObjectMapper().readTree(json.out());
    assertThat(json.exitCode()).isEqualTo(1);
    assertThat(found.get("status").asText()).isEqualTo("CORRUPT");
    assertThat(List.of("files", "blocks", "missingBlocks", "underReplicatedBlocks", "bytes"))
        .map(field -> found.get(field).intValue())
        .containsExactly(2, 2, 1, 1, 20);
    assertThat(found.findValuesAsText("id")).containsExactly("blk_1", "blk_2", "blk_3");
    assertThat(Outcome.of(dir, "fsck", "/").out()).endsWith("path '/' is CORRUPT\n");
    assertThat(Outcome.of(dir, "fsck", "/", "-list-corruptfileblocks").out())
        .isEqualTo("blk_2\t/long\nThe filesystem under path '/' has 1 CORRUPT files\n");
  }

  @Test
  void aReportPicksNodesInMaintenanceAndShowsTheirPoolAndWindow() throws IOException {
    namenode.answer(
        getGetReportMethod(),
        ClusterReport.newBuilder()
            .addDatanodes(node("dn1", Liveness.LIVE).setAdminState(AdminState.ENTERING_MAINTENANCE))
            .addDatanodes(
                node("dn2", Liveness.DEAD)
                    .setAdminState(AdminState.IN_MAINTENANCE)
                    .setMaintenanceEndsMillis(60_000)));

    assertThat(namenode.ebb("dfsadmin -report -inmaintenance").out())
        .contains(
            "In maintenance datanodes (1):", "Pool: old", "Maintenance ends: 1970-01-01T00:01:00Z")
        .doesNotContain("dn1");
    JsonNode entering = namenode.ebb("dfsadmin -report -enteringmaintenance --json").json();
    assertThat(entering.findValuesAsText("name")).containsExactly("dn1");
    assertThat(entering.findValuesAsText("pool")).containsExactly("old");
  }

  @Test
  void fsckDoesNotCallACopyInMaintenanceMissing() {
    CheckedBlock.Builder block =
        CheckedBlock.newBuilder()
            .setId(1)
            .setRequiredCopies(3)
            .setStayingCopies(2)
            .setMaintenanceCopies(1)
            .addReplicas(CheckedReplica.newBuilder().setAdminState(AdminState.IN_MAINTENANCE));
    namenode.answer(getCheckTreeMethod(), CheckedFiles.newBuilder().addFiles(entry("/a", block)));

    assertThat(namenode.ebb("fsck /").out())
        .contains(
            "Missing replicas:\t0", "EnteringMaintenanceReplicas:\t0", "InMaintenanceReplicas:\t1");
  }

  @Test
  void aDryRunShowsTheForecastAndFailsIfTheRefreshWould() throws IOException {
    Forecast.Builder forecast =
        Forecast.newBuilder().addNodes("dn2").setBlocksToMove(7).setRefusal("Too few.");
    namenode.answer(
        getRefreshNodesMethod(), RefreshNodesResponse.newBuilder().setForecast(forecast));

    Outcome refused = namenode.ebb("dfsadmin -refreshNodes -dryRun");
    Outcome forced = namenode.ebb("dfsadmin -refreshNodes -dryRun -force --json");

    assertThat(refused.exitCode()).isEqualTo(1);
    assertThat(refused.out())
        .contains("dn2 would move 7 blocks", "Too few.", "nothing was changed");
    assertThat(forced.exitCode()).isZero();
    assertThat(forced.json().at("/forecast/blocksToMove").intValue()).isEqualTo(7);
  }

  private static CheckedFile entry(String path, CheckedBlock.Builder block) {
    return CheckedFile.newBuilder()
        .setStatus(FileStatus.newBuilder().setPath(path).setLength(10))
        .addBlocks(block)
        .build();
  }

  private static DatanodeReport.Builder node(String name, Liveness liveness) {
    return DatanodeReport.newBuilder()
        .setAddress(NodeAddress.newBuilder().setName(name).setHost("127.0.0.1").setPool("old"))
        .setLiveness(liveness);
  }
}
