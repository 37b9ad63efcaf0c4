package io.ebbfs.datanode;

import static io.ebbfs.datanode.TestData.MIB;
import static io.ebbfs.datanode.TestData.eventually;
import static io.ebbfs.datanode.TestData.filesIn;
import static io.ebbfs.proto.Command.Action.DNA_INVALIDATE;
import static io.ebbfs.proto.Command.Action.DNA_RECOVERBLOCK;
import static io.ebbfs.proto.WriteBlockRequest.Durability.BUFFER;
import static io.ebbfs.proto.WriteBlockRequest.Durability.CLOSE;
import static io.ebbfs.proto.WriteBlockRequest.Durability.FLUSH;
import static io.ebbfs.proto.WriteBlockRequest.Durability.SYNC;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.proto.DataServiceGrpc;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.Packet;
import io.ebbfs.proto.WriteAck;
import io.ebbfs.proto.WriteBlockRequest;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class PipelineTest extends Rig {
  @Test
  void everyMemberStoresAndReportsABlockBeforeItsLastAck() throws Exception {
    List<Node> nodes = List.of(start("a"), start("b"), start("c"));
    int[] lengths = {1, 4096, 70_000, MIB, MIB + 1, 20 * MIB + 5};
    for (int i = 0; i < lengths.length; i++) {
      nodes.get(0).write(i + 1, lengths[i], nodes.get(1), nodes.get(2));
      for (Node node : nodes) {
        node.session().challenge();
        assertThat(node.session().story()).endsWith("STORED " + (i + 1) + " " + lengths[i]);
        node.assertHolds(i + 1, lengths[i]);
      }
    }
    assertThat(filesIn(dir.resolve("c/segments"))).hasSize(1);
    assertThat(filesIn(dir.resolve("c/replicas"))).hasSize(2);
  }

  @Test
  void anOpenReplicaIsReadableUpToItsLastFlush() throws Exception {
    Node node = start("a");
    Writer writer = node.open(1, BLOCK_BYTES);
    assertThat(writer.growTo(100, BUFFER).getLength()).isEqualTo(100);
    assertThat(node.reader(1).getReplicaLength(node.ref(1)).getLength()).isZero();
    writer.growTo(200, FLUSH);
    writer.growTo(5000, BUFFER);
    node.assertHolds(1, 200);
    assertThat(writer.growTo(5000, SYNC).getLength()).isEqualTo(5000);
    node.assertHolds(1, 5000);
    writer.send(Packet.getDefaultInstance(), CLOSE);
    assertThat(writer.ack()).isEqualTo(WriteAck.newBuilder().setLength(5000).build());
    node.session().await("STORED 1 5000");
  }

  @Test
  void shortPacketsAreJoinedInMemory() throws Exception {
    Node node = start("a");
    Writer writer = node.open(1, BLOCK_BYTES);
    for (int length : new int[] {10, 20, 4096, 4100, 9000}) {
      writer.growTo(length, length == 9000 ? CLOSE : BUFFER);
    }
    node.assertHolds(1, 9000);
    assertThat(filesIn(node.dir().resolve("replicas"))).isEmpty();
  }

  @Test
  void aStreamThatEndsEarlyLeavesWhatWasWrittenAndNoReservation() throws Exception {
    Node first = start("a", "ebb.datanode.capacity=100m");
    Node second = start("b");
    Writer cancelled = first.open(1, BLOCK_BYTES, second.address());
    cancelled.growTo(300, BUFFER);
    assertThat(first.remainingBytes()).isEqualTo(36 * MIB);
    cancelled.requests.onError(new IOException("the writer died"));
    first.session().await("STORED 1 300");
    second.session().await("STORED 1 300");

    Writer empty = first.open(2, BLOCK_BYTES, second.address());
    empty.growTo(0, SYNC);
    empty.requests.onCompleted();
    first.session().await("ABSENT 2 0");
    second.session().await("ABSENT 2 0");
    assertThat(first.remainingBytes()).isEqualTo(100 * MIB - 300);
  }

  @Test
  void aBlockIsWrittenOnlyOnce() throws Exception {
    Node node = start("a");
    node.write(1, 100);
    node.open(2, BLOCK_BYTES).growTo(100, FLUSH);
    node.session().command(DNA_RECOVERBLOCK, 3L);
    node.session().await("ABSENT 3 0");
    for (long block = 1; block <= 3; block++) {
      assertBlames(
          node.open(block, BLOCK_BYTES).growTo(7, CLOSE), node.address(), ErrorCode.REPLICA_CLOSED);
    }
    node.assertHolds(1, 100);
    node.assertHolds(2, 100);
  }

  @Test
  void recoveryClosesAnOpenReplicaTellsItsIdleWriterAndAlwaysReports() throws Exception {
    Node first = start("a");
    Node second = start("b");
    Writer writer = first.open(1, BLOCK_BYTES, second.address());
    writer.growTo(6000, BUFFER);
    second.session().command(DNA_RECOVERBLOCK, 1L, 1L);
    assertBlames(writer.ack(), second.address(), ErrorCode.REPLICA_CLOSED);
    eventually().until(() -> second.session().story().size() == 2);
    assertThat(second.session().story()).containsOnly("STORED 1 6000");
    first.session().await("STORED 1 6000");
  }

  @Test
  void recoveryOfABusyWriterReportsAtLeastWhatWasAcknowledged() throws Exception {
    Node node = start("a");
    byte[] bytes = TestData.bytes(1, 4 * MIB);
    Writer writer = node.open(1, BLOCK_BYTES);
    for (int from = 0; from < 4_000_000; from += 5000) {
      writer.send(TestData.packet(bytes, from, from + 5000), BUFFER);
    }
    long acked = writer.ack().getLength();
    node.session().command(DNA_RECOVERBLOCK, 1L);
    for (WriteAck ack = writer.ack(); !ack.hasFailure(); ack = writer.ack()) {
      acked = ack.getLength();
    }
    eventually().until(() -> !node.session().changes().isEmpty());
    long reported = node.session().changes().get(0).getLength();
    assertThat(reported).isGreaterThanOrEqualTo(acked);
    node.assertHolds(1, (int) reported);
  }

  @Test
  void deletingAnOpenReplicaClosesItAndRemovesItsFile() throws Exception {
    Node node = start("a");
    Writer writer = node.open(1, BLOCK_BYTES);
    writer.growTo(100, SYNC);
    node.session().command(DNA_INVALIDATE, 1L);
    assertBlames(writer.ack(), node.address(), ErrorCode.REPLICA_CLOSED);
    node.session().await("ABSENT 1 0");
    assertThat(node.session().story()).endsWith("ABSENT 1 0");
    assertThat(filesIn(node.dir().resolve("replicas"))).isEmpty();
  }

  @Test
  void badPacketsAreRefusedAndTheBytesBeforeThemKept() throws Exception {
    Node node = start("a");
    byte[] other = TestData.bytes(99, 2 * MIB);
    Packet foreign = TestData.packet(other, 0, 200);
    assertRefused(
        node,
        1,
        TestData.packet(TestData.bytes(1, 200), 0, 200).toBuilder()
            .setData(foreign.getData())
            .build(),
        ErrorCode.CHECKSUM_MISMATCH);
    assertRefused(node, 2, foreign, ErrorCode.INVALID_ARGUMENT);
    assertRefused(node, 3, TestData.packet(other, 4096, 5000), ErrorCode.INVALID_ARGUMENT);
    assertRefused(node, 4, TestData.packet(other, 0, MIB + 1), ErrorCode.INVALID_ARGUMENT);
    assertRefused(
        node, 5, TestData.packet(TestData.bytes(5, 8193), 0, 8193), ErrorCode.INVALID_ARGUMENT);
  }

  private static void assertRefused(Node node, long block, Packet packet, ErrorCode code)
      throws InterruptedException {
    Writer writer = node.open(block, 8192);
    writer.growTo(100, BUFFER);
    writer.send(packet, CLOSE);
    assertBlames(writer.ack(), node.address(), code);
    node.session().await("STORED " + block + " 100");
    node.assertHolds(block, 100);
  }

  @Test
  void noSingleDiskWithRoomMeansNoSpace() throws Exception {
    Node first = start("a");
    Node full = start("b", "dfs.datanode.data.dir=b1,b2", "ebb.datanode.capacity=40m");
    assertBlames(
        first.open(1, BLOCK_BYTES, full.address()).growTo(1, CLOSE),
        full.address(),
        ErrorCode.NO_SPACE);
  }

  @Test
  void aDeadMemberIsBlamedAndUsedAgainAsSoonAsItIsBack() throws Exception {
    Node first = start("a");
    Node second = start("b");
    Node third = start("c");
    Writer writer = first.open(1, BLOCK_BYTES, second.address(), third.address());
    writer.growTo(100, FLUSH);
    third.daemon().close();
    assertBlames(writer.ack(), third.address(), ErrorCode.UNREACHABLE);
    assertBlames(
        first.open(2, BLOCK_BYTES, second.address(), third.address()).growTo(1, CLOSE),
        third.address(),
        ErrorCode.UNREACHABLE);

    Node back = start("c", "dfs.datanode.address=" + third.daemon().address());
    first.write(3, 100, second, back);
    back.assertHolds(1, 100);
  }

  @Test
  void aSilentMemberIsBlamedButAnIdleWriterIsNot() throws Exception {
    Node first = start("a");
    Node second = start("b");
    Writer idle = first.open(1, BLOCK_BYTES, second.address());
    idle.growTo(100, FLUSH);

    NodeAddress silent =
        second.address().toBuilder()
            .setId("silent")
            .setPort(serve(new SilentNode(), 0).getPort())
            .build();
    assertBlames(
        first.open(2, BLOCK_BYTES, second.address(), silent).growTo(1, BUFFER),
        silent,
        ErrorCode.UNREACHABLE);
    assertThat(idle.growTo(200, CLOSE)).isEqualTo(WriteAck.newBuilder().setLength(200).build());
  }

  @Test
  void aStuckPipelineTakesOnlyAWindowFromItsWriter() throws Exception {
    Node node = start("a", "dfs.client.socket-timeout=4s");
    NodeAddress silent =
        node.address().toBuilder().setPort(serve(new SilentNode(), 0).getPort()).build();
    byte[] bytes = TestData.bytes(1, 20 * MIB);
    Writer writer = node.open(1, BLOCK_BYTES, silent);
    for (int from = 0; from < bytes.length; from += MIB) {
      writer.send(TestData.packet(bytes, from, from + MIB), BUFFER);
    }
    assertThat(writer.ack().hasFailure()).isTrue();
    assertThat(node.count("written.bytes")).isBetween(1L, 8L * MIB);
  }

  @Test
  void aMemberWithAnotherIdRefuses() throws Exception {
    Node first = start("a");
    NodeAddress gone = start("b").address().toBuilder().setId("wiped").build();
    assertThat(first.open(1, BLOCK_BYTES, gone).growTo(1, CLOSE).getFailure().getNodeId())
        .isEqualTo("wiped");
  }

  private static void assertBlames(WriteAck ack, NodeAddress member, ErrorCode code) {
    assertThat(ack.getFailure().getCause().getCode()).isEqualTo(code);
    assertThat(ack.getFailure().getNodeId()).isEqualTo(member.getId());
  }

  private static final class SilentNode extends DataServiceGrpc.DataServiceImplBase {
    @Override
    public StreamObserver<WriteBlockRequest> writeBlock(StreamObserver<WriteAck> acks) {
      return new StreamObserver<>() {
        @Override
        public void onNext(WriteBlockRequest request) {}

        @Override
        public void onError(Throwable failure) {}

        @Override
        public void onCompleted() {}
      };
    }
  }
}
