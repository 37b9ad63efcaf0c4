package io.ebbfs.cli.admin;

import static io.ebbfs.common.config.Settings.NAMENODE_ADDRESS;
import static io.ebbfs.proto.AdminState.DECOMMISSIONED;
import static io.ebbfs.proto.AdminState.DECOMMISSION_INPROGRESS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.ebbfs.cli.Outcome;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.rpc.Network;
import io.ebbfs.proto.AdminServiceGrpc;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.CheckedFile;
import io.ebbfs.proto.CheckedFiles;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.DrainServiceGrpc;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.DrainsRequest;
import io.ebbfs.proto.DrainsResponse;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.FsckServiceGrpc;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.PathRequest;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands against a scripted namenode, for answers that a real one gives only by chance. */
class AdminCommandsTest {
  private static final String HOSTILE_NAME = "/a\n\033[2J" + (char) 0x9b + "é";

  @TempDir Path dir;
  private final Network network = new Network("test");
  private Server server;

  /** The last is repeated. An empty one is a namenode that is away. */
  private final Queue<Optional<DrainsResponse>> drains = new ConcurrentLinkedQueue<>();

  private final Queue<CheckedFile> tree = new ConcurrentLinkedQueue<>();

  @BeforeEach
  void serve() throws IOException {
    Config anyPort = Config.of(dir, Map.of(NAMENODE_ADDRESS.key(), "127.0.0.1:0"));
    server = network.serve(anyPort, NAMENODE_ADDRESS, new Admin(), new Drains(), new Fsck());
    Files.writeString(
        Files.createDirectory(dir.resolve("conf")).resolve(Config.FILE_NAME),
        NAMENODE_ADDRESS.key() + "=127.0.0.1:" + server.getPort());
  }

  @AfterEach
  void stop() {
    server.shutdownNow();
    network.close();
  }

  @Test
  void waitOutlastsANamenodeThatGoesAwayAndSaysThatTheNodeCanGo() {
    drains.addAll(
        List.of(
            answer(drain(DECOMMISSION_INPROGRESS)),
            Optional.empty(),
            Optional.empty(),
            answer(drain(DECOMMISSIONED))));

    Outcome wait = Outcome.of(dir, "drain", "wait", "dn2");

    assertThat(wait.exitCode()).isZero();
    assertThat(wait.out()).contains("dn2 is decommissioned", "can be removed");
    assertThat(wait.err()).containsOnlyOnce("does not answer").contains("4 of 10 blocks left");
  }

  @Test
  void waitFailsWhenTheDrainIsCancelled() {
    drains.add(answer(drain(DECOMMISSION_INPROGRESS)));
    drains.add(Optional.of(DrainsResponse.newBuilder().addNotDraining("dn2").build()));

    Outcome wait = Outcome.of(dir, "drain", "wait", "dn2");

    assertThat(wait.exitCode()).isEqualTo(1);
    assertThat(wait.out()).isEmpty();
    assertThat(wait.err()).contains("No drain is running for dn2");
  }

  @Test
  void aWaitThatTimesOutSaysWhatHoldsTheDrainUp() {
    drains.add(answer(blockedDrain()));

    Outcome wait = Outcome.of(dir, "drain", "wait", "dn2", "--timeout", "50ms");

    assertThat(wait.exitCode()).isEqualTo(1);
    assertThat(wait.err())
        .contains("NO_SPACE", "Add a disk.", "/a\\u000a\\u001b[2J\\u009bé", "do not remove dn2");
  }

  @Test
  void drainJsonHasNumbersNullsAndNamesAsTheyAre() throws IOException {
    drains.add(answer(blockedDrain()));

    Outcome status = Outcome.of(dir, "drain", "--json", "status");

    JsonNode drain = new ObjectMapper().readTree(status.out()).at("/drains/0");
    assertThat(drain.get("blocksLeft").numberValue()).isEqualTo(4);
    assertThat(drain.get("etaSeconds").isNull()).isTrue();
    assertThat(drain.get("startedBy").asText()).isEqualTo("hosts-file");
    assertThat(drain.get("startedAt").asText()).isEqualTo("1970-01-01T00:00:01Z");
    assertThat(drain.at("/blocked/0/files/0").asText()).isEqualTo(HOSTILE_NAME);
    assertThat(status.out()).doesNotContain("\033", String.valueOf((char) 0x9b));
  }

  @Test
  void aReportShowsEmptySectionsOnlyWhenAsked() throws IOException {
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
    tree.add(entry("/long", CheckedBlock.newBuilder().setId(1).setUnderReplicated(true)));
    tree.add(entry("/long", CheckedBlock.newBuilder().setId(2).setMissing(true)));
    tree.add(entry("/open", CheckedBlock.newBuilder().setId(3).setOpen(true)));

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

  private static CheckedFile entry(String path, CheckedBlock.Builder block) {
    return CheckedFile.newBuilder()
        .setStatus(FileStatus.newBuilder().setPath(path).setLength(10))
        .addBlocks(block)
        .build();
  }

  private static DrainStatus.Builder drain(AdminState state) {
    return DrainStatus.newBuilder()
        .setNode("dn2")
        .setState(state)
        .setStartedMillis(1000)
        .setBlocksTotal(10)
        .setBlocksLeft(state == DECOMMISSIONED ? 0 : 4);
  }

  private static DrainStatus.Builder blockedDrain() {
    return drain(DECOMMISSION_INPROGRESS)
        .addBlocked(
            Blocked.newBuilder()
                .setReason(Blocked.Reason.NO_SPACE)
                .setBlocks(4)
                .addFiles(HOSTILE_NAME)
                .setRemedy("Add a disk."));
  }

  private static Optional<DrainsResponse> answer(DrainStatus.Builder drain) {
    return Optional.of(DrainsResponse.newBuilder().addDrains(drain).build());
  }

  private static <T> void reply(StreamObserver<T> caller, T answer) {
    caller.onNext(answer);
    caller.onCompleted();
  }

  private final class Drains extends DrainServiceGrpc.DrainServiceImplBase {
    @Override
    public void getDrains(DrainsRequest request, StreamObserver<DrainsResponse> caller) {
      (drains.size() > 1 ? drains.remove() : drains.element())
          .ifPresentOrElse(
              answer -> reply(caller, answer),
              () -> caller.onError(Status.UNAVAILABLE.asException()));
    }
  }

  private static final class Admin extends AdminServiceGrpc.AdminServiceImplBase {
    @Override
    public void getReport(Empty request, StreamObserver<ClusterReport> caller) {
      reply(
          caller,
          ClusterReport.newBuilder()
              .addDatanodes(node("dn1", Liveness.STALE))
              .addDatanodes(node("dn2", Liveness.DEAD))
              .build());
    }

    private static DatanodeReport.Builder node(String name, Liveness liveness) {
      return DatanodeReport.newBuilder()
          .setAddress(NodeAddress.newBuilder().setName(name).setHost("127.0.0.1"))
          .setLiveness(liveness);
    }
  }

  private final class Fsck extends FsckServiceGrpc.FsckServiceImplBase {
    @Override
    public void checkTree(PathRequest request, StreamObserver<CheckedFiles> caller) {
      reply(caller, CheckedFiles.newBuilder().addAllFiles(tree).build());
    }
  }
}
