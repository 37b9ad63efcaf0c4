package io.ebbfs.datanode;

import static io.ebbfs.datanode.TestData.MIB;
import static io.ebbfs.datanode.TestData.eventually;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.PERMISSION_DENIED;
import static io.ebbfs.proto.ErrorCode.STALE_TOKEN;
import static io.ebbfs.proto.ErrorCode.UNAUTHENTICATED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.common.security.BlockGrants;
import io.ebbfs.proto.BlockGrant;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.ReadBlockRequest;
import io.ebbfs.proto.Transfer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What is particular to reads on the transfer port. {@link ReadTest} has the rest. */
class FramedReadTest extends Rig {
  private Node node;

  @BeforeEach
  void storeABlock() throws Exception {
    node = start("a");
    node.write(1, 100);
  }

  @Test
  void theFirstReadAndEveryLaterOneNeedALiveTokenForTheirBytes() throws Exception {
    String expired = sign(BlockGrants.read(1, 100));
    namenode.skippedNanos.addAndGet(Duration.ofMinutes(10).toNanos());
    node.session().challenge();
    Map<String, ErrorCode> refusals =
        Map.ofEntries(
            Map.entry("", UNAUTHENTICATED),
            Map.entry(expired, STALE_TOKEN),
            Map.entry(sign(BlockGrants.read(2, 100)), PERMISSION_DENIED),
            Map.entry(sign(BlockGrants.read(1, 99)), PERMISSION_DENIED),
            Map.entry(sign(BlockGrants.connect(node.address().getId())), PERMISSION_DENIED),
            Map.entry(sign(BlockGrants.write(1, 100, List.of(node.address()))), PERMISSION_DENIED));
    for (var refusal : refusals.entrySet()) {
      for (Socket socket : List.of(connectToTransferPort(node), admitted())) {
        assertRefused(socket, node.request(1, 0, 100), refusal.getKey(), refusal.getValue());
      }
    }
    assertThat(node.count("read.bytes")).isEqualTo(100L * refusals.size());
  }

  @Test
  void aReadThatIsMeantForAnotherNodeIsRefused() throws Exception {
    ReadBlockRequest.Builder request = node.request(1, 0, 100).toBuilder();
    request.getReplicaBuilder().setNodeId("wiped");
    assertRefused(admitted(), request.build(), sign(BlockGrants.read(1, 100)), NOT_FOUND);
  }

  @Test
  void readersAreBoundedAndCannotKeepCopiesOut() throws Exception {
    Socket oldest = admitted();
    for (int i = 1; i < 512; i++) {
      admitted();
    }
    assertThatThrownBy(this::admitted).isInstanceOf(UncheckedIOException.class);

    Node source = start("b");
    source.write(2, 10);
    source
        .session()
        .transfer(
            node.address(), Transfer.newBuilder().setId(1).setBlockId(2).setLength(10).build());
    node.session().await("STORED 2 10");
    oldest.close();
    eventually().ignoreExceptions().until(() -> admitted().isConnected());
  }

  @Test
  void aReaderThatHangsUpLeavesNoFileOpenAndRaisesNoSuspicion() throws Exception {
    node.write(2, 24 * MIB);
    Path file = TestData.filesIn(node.dir().resolve("replicas")).get(0);
    // Any re-read would now find the replica bad.
    TestData.flipByte(file, -1);
    for (int i = 0; i < 20; i++) {
      try (Socket socket = connectToTransferPort(node)) {
        new FramedPackets(socket, node.request(2, 0, 24 * MIB), sign(BlockGrants.read(2, 0)))
            .next();
        assertThat(isOpen(file)).isTrue();
      }
    }
    eventually().ignoreExceptions().until(() -> !isOpen(file));
    node.session().challenge();
    assertThat(node.session().story()).noneMatch(change -> change.startsWith("CORRUPT"));
  }

  private static boolean isOpen(Path file) throws IOException {
    try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
      return open.anyMatch(descriptor -> leadsTo(descriptor, file));
    }
  }

  private static boolean leadsTo(Path descriptor, Path file) {
    try {
      return Files.isSameFile(descriptor, file);
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }

  /** A connection on which a read has succeeded. */
  private Socket admitted() throws IOException {
    Socket socket = connectToTransferPort(node);
    var packets =
        new FramedPackets(socket, node.request(1, 0, 100), sign(BlockGrants.read(1, 100)));
    assertThat(Node.join(packets, 0)).isEqualTo(TestData.bytes(1, 100));
    return socket;
  }

  private static void assertRefused(
      Socket socket, ReadBlockRequest request, String token, ErrorCode code) throws IOException {
    Throwable refusal = catchThrowable(new FramedPackets(socket, request, token)::next);
    assertThat(RpcErrors.fromStatus(refusal, "the datanode").code()).isEqualTo(code);
    assertThat(socket.getInputStream().read()).isEqualTo(-1);
  }

  private String sign(BlockGrant.Builder grant) {
    return node.session().sign(grant);
  }
}
