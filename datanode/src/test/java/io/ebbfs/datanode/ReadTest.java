package io.ebbfs.datanode;

import static io.ebbfs.datanode.TestData.MIB;
import static io.ebbfs.datanode.TestData.filesIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.protobuf.ByteString;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.common.security.BlockGrants;
import io.ebbfs.proto.Command;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Packet;
import io.ebbfs.proto.ReplicaRef;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "in frames: {0}")
@ValueSource(booleans = {false, true})
class ReadTest extends Rig {
  @Parameter boolean inFrames;

  @Test
  void aRangeIsServedAsTheChunksThatCoverIt() throws Exception {
    Node node = start("a");
    node.write(1, 10_000);
    byte[] bytes = TestData.bytes(1, 10_000);
    assertThat(read(node, 1, 4100, 10)).isEqualTo(Arrays.copyOfRange(bytes, 4096, 8192));
    assertThat(read(node, 1, 8191, 2)).isEqualTo(Arrays.copyOfRange(bytes, 4096, 10_000));
    assertThat(read(node, 1, 10_000, 0)).isEmpty();
  }

  @Test
  void impossibleReadsAreRefused() throws Exception {
    Node node = start("a");
    node.write(1, 100);
    assertFails(() -> read(node, 2, 0, 1), ErrorCode.NOT_FOUND);
    assertFails(() -> read(node, 1, 50, 51), ErrorCode.INVALID_ARGUMENT);
    assertFails(() -> read(node, 1, -1, 1), ErrorCode.INVALID_ARGUMENT);
    assertFails(() -> read(node, 1, 1, Long.MAX_VALUE), ErrorCode.INVALID_ARGUMENT);
    ReplicaRef elsewhere = node.ref(1).toBuilder().setNodeId("wiped").build();
    assertFails(
        () -> node.reader(elsewhere.getBlockId()).getReplicaLength(elsewhere), ErrorCode.NOT_FOUND);
  }

  @Test
  void aSlowReaderHoldsTheNodeBackAndOutlivesADelete() throws Exception {
    Node node = start("a");
    node.write(1, 24 * MIB);
    Iterator<Packet> slow = packets(node, 1, 0, 24 * MIB);
    ByteString bytes = slow.next().getData();
    node.assertHolds(1, 24 * MIB);
    assertThat(node.count("read.bytes") - 24 * MIB).isLessThan(8 * MIB);

    node.session().command(Command.Action.DNA_INVALIDATE, 1L);
    node.session().await("ABSENT 1 0");
    while (slow.hasNext()) {
      bytes = bytes.concat(slow.next().getData());
    }
    assertThat(bytes).isEqualTo(ByteString.copyFrom(TestData.bytes(1, 24 * MIB)));
  }

  @Test
  void onlyASuspectThatIsReallyBadIsReportedAndItStaysOnDisk() throws Exception {
    Node node = start("a");
    for (long block = 1; block <= 4; block++) {
      node.write(block, 2 * MIB);
    }
    node.write(5, 100);
    node.write(6, 100);
    List<Path> files = filesIn(node.dir().resolve("replicas"));
    TestData.flipByte(files.get(1), -1);
    TestData.cutOff(files.get(2), 1);
    Files.delete(files.get(3));
    TestData.flipByte(node.dir().resolve("segments/1"), -1);

    for (long block = 1; block <= 7; block++) {
      assertThat(node.reader(block).suspectReplica(node.ref(block)))
          .isEqualTo(Empty.getDefaultInstance());
    }
    node.session().challenge();
    assertThat(node.session().story().stream().skip(6))
        .containsExactly(
            "CORRUPT 2 2097152", "CORRUPT 3 2097152", "CORRUPT 4 2097152", "CORRUPT 6 100");
    assertThat(filesIn(node.dir().resolve("replicas"))).hasSize(3);
  }

  @Test
  void aReadThatFindsItsFileCutShortReportsTheReplica() throws Exception {
    Node node = start("a");
    node.write(1, 10_000);
    TestData.cutOff(node.dir().resolve("segments/1"), 1);
    assertFails(() -> read(node, 1, 0, 10_000), ErrorCode.IO_ERROR);
    node.session().await("CORRUPT 1 10000");
  }

  @Test
  void aLargeReplicaThatIsCutShortGivesWhatComesBeforeAndIsReported() throws Exception {
    Node node = start("a");
    node.write(1, 3 * MIB);
    TestData.cutOff(filesIn(node.dir().resolve("replicas")).get(0), 1);
    assertThat(read(node, 1, 5, 2 * MIB - 5))
        .isEqualTo(Arrays.copyOf(TestData.bytes(1, 3 * MIB), 2 * MIB));
    assertFails(() -> read(node, 1, 0, 3 * MIB), ErrorCode.IO_ERROR);
    node.session().await("CORRUPT 1 " + 3 * MIB);
  }

  private Iterator<Packet> packets(Node node, long block, long offset, long length)
      throws IOException {
    return inFrames
        ? new FramedPackets(
            connectToTransferPort(node),
            node.request(block, offset, length),
            node.session().sign(BlockGrants.read(block, 0)))
        : node.packets(block, offset, length);
  }

  private byte[] read(Node node, long block, long offset, long length) throws IOException {
    return Node.join(packets(node, block, offset, length), offset);
  }

  private static void assertFails(ThrowingCallable call, ErrorCode code) {
    assertThat(RpcErrors.fromStatus(catchThrowable(call), "the datanode").code()).isEqualTo(code);
  }
}
