package io.ebbfs.datanode;

import static io.ebbfs.datanode.TestData.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.EbbException;
import io.ebbfs.proto.DiskStatus;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class DiskFailureTest extends Rig {
  @Test
  void anIdleNodeReportsEachDiskThatGoesAndStopsAfterTheLast() throws Exception {
    Node node = start("a", "dfs.datanode.data.dir=a1,a2");

    Files.move(dir.resolve("a1"), dir.resolve("away"));
    eventually().until(() -> failedDisks(node).equals(List.of(true, false)));
    node.write(1, 100);
    node.write(2, 100);
    node.assertHolds(1, 100);

    Files.delete(dir.resolve("a2/replicas"));
    eventually().until(node.daemon().ended()::isDone);
    eventually().until(() -> failedDisks(node).equals(List.of(true, true)));
    assertThatThrownBy(node.daemon().ended()::join)
        .cause()
        .isInstanceOf(EbbException.class)
        .hasMessageContaining("has no disk left");
  }

  @Test
  void aNodeStartsWithoutTheDisksThatItCannotOpen() throws Exception {
    String disks = "dfs.datanode.data.dir=a1,a2,a3";
    Node first = start("a", disks);
    first.daemon().close();
    Files.writeString(dir.resolve("a1/identity"), "nonsense");
    Files.delete(dir.resolve("a2/segments"));
    Files.createFile(dir.resolve("a2/segments"));

    Node node = start("a", disks);
    node.write(1, 100);

    assertThat(node.daemon().id()).isEqualTo(first.daemon().id());
    assertThat(failedDisks(node)).containsExactly(false, true, true);
    assertThat(dir.resolve("a1/identity")).hasContent("nonsense");
  }

  private static List<Boolean> failedDisks(Node node) {
    return node.session().lastBeat().getDisksList().stream().map(DiskStatus::getFailed).toList();
  }
}
