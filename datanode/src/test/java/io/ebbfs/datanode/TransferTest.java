package io.ebbfs.datanode;

import static io.ebbfs.datanode.StandInNamenode.Session.transferCommand;
import static io.ebbfs.datanode.TestData.MIB;
import static io.ebbfs.datanode.TestData.eventually;
import static io.ebbfs.datanode.TestData.filesIn;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import io.ebbfs.common.security.BlockGrants;
import io.ebbfs.proto.Command;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.Packet;
import io.ebbfs.proto.ReplicaChange;
import io.ebbfs.proto.Transfer;
import io.ebbfs.proto.TransferFailure;
import io.ebbfs.proto.TransferFailure.Side;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TransferTest extends Rig {
  static final long PROTOCOL = 0x45626254_00000001L;

  @Test
  void smallCopiesShareSyncsAndOvertakeAHugeOne() throws Exception {
    Node source = start("a");
    Node target = start("b");
    source.write(1000, 40 * MIB + 1);
    for (long block = 1; block <= 300; block++) {
      source.write(block, 5000);
    }
    long syncsBefore = target.count("syncs");
    Transfer[] small =
        LongStream.rangeClosed(1, 300).mapToObj(id -> copy(id, 5000)).toArray(Transfer[]::new);
    source
        .session()
        .transfer(target.address(), ObjectArrays.concat(copy(1000, 40 * MIB + 1), small));

    eventually().until(() -> target.session().changes().size() == 301);
    assertThat(target.session().story()).endsWith("STORED 1000 " + (40 * MIB + 1));
    assertThat(target.count("syncs") - syncsBefore).isLessThan(300);
    assertThat(target.count("transfer.received.bytes")).isEqualTo(40 * MIB + 1 + 300 * 5000);
    target.assertHolds(1000, 40 * MIB + 1);
    LongStream.rangeClosed(1, 300).forEach(block -> target.assertHolds(block, 5000));
    assertThat(source.count("transfer.failures")).isZero();
  }

  @Test
  void moreLargeCopiesThanMayBeOpenAtOnceAllArriveWhole() throws Exception {
    Node source = start("a");
    Node target = start("b");
    for (long block = 1; block <= 12; block++) {
      source.write(block, 2 * MIB + 7);
    }
    // Half are ordered by a sealed length that is less than the replica's.
    source
        .session()
        .transfer(
            target.address(),
            LongStream.rangeClosed(1, 12)
                .mapToObj(block -> copy(block, block % 2 == 0 ? 10 : 2 * MIB))
                .toArray(Transfer[]::new));
    eventually().until(() -> target.session().changes().size() == 12);
    LongStream.rangeClosed(1, 12).forEach(block -> target.assertHolds(block, 2 * MIB + 7));
  }

  @Test
  void aCopyGoesToTheChargedDiskAndReplacesTheReplicaOnAnother() throws Exception {
    Node source = start("a");
    Node target = start("b", "dfs.datanode.data.dir=b1,b2");
    source.write(1, 2 * MIB);
    target.write(1, 100);
    String secondDisk = target.session().lastBeat().getDisks(1).getId();
    source
        .session()
        .transfer(
            target.address(), copy(1, 2 * MIB).toBuilder().setTargetDiskId(secondDisk).build());
    target.session().await("STORED 1 2097152");
    assertThat(target.session().changes()).map(ReplicaChange::getDisk).containsExactly(0, 1);
    assertThat(target.session().permit(1, 0).getReplicasList()).isEmpty();
    target.assertHolds(1, 2 * MIB);
  }

  @Test
  void aCorruptSourceIsFoundOutAndTheTargetKeepsWhatItHad() throws Exception {
    Node source = start("a");
    Node target = start("b", "ebb.datanode.capacity=100m");
    source.write(1, 5 * MIB);
    source.write(2, 9000);
    source.write(3, 9000);
    target.write(1, 100);
    TestData.flipByte(filesIn(source.dir().resolve("replicas")).get(0), -4 * MIB);
    TestData.flipByte(source.dir().resolve("segments/1"), 5000);

    source.session().transfer(target.address(), copy(1, 5 * MIB), copy(2, 9000), copy(3, 9000));
    assertFails(source, 1, Side.SOURCE, ErrorCode.CHECKSUM_MISMATCH);
    assertFails(source, 2, Side.SOURCE, ErrorCode.CHECKSUM_MISMATCH);
    assertThat(source.session().story()).contains("CORRUPT 1 5242880", "CORRUPT 2 9000");
    target.session().await("STORED 3 9000");
    target.assertHolds(1, 100);
    assertThat(target.remainingBytes()).isEqualTo(100 * MIB - 9100);
    eventually().until(() -> filesIn(target.dir().resolve("scratch")).isEmpty());
  }

  @Test
  void aMissingShortOrTruncatedReplicaIsTheSourcesFault() throws Exception {
    Node source = start("a");
    Node target = start("b");
    source.write(2, 100);
    source.write(3, 100);
    TestData.cutOff(source.dir().resolve("segments/1"), 1);
    source.session().transfer(target.address(), copy(1, 1), copy(2, 101), copy(3, 100));
    assertFails(source, 1, Side.SOURCE, ErrorCode.NOT_FOUND);
    assertFails(source, 2, Side.SOURCE, ErrorCode.NOT_FOUND);
    assertFails(source, 3, Side.SOURCE, ErrorCode.IO_ERROR);
    assertThat(source.session().story()).endsWith("CORRUPT 3 100");
  }

  @Test
  void aFullWrongOrDeadTargetIsTheTargetsFaultUntilItIsBack() throws Exception {
    Node source = start("a");
    Node target = start("b", "ebb.datanode.capacity=1m");
    for (long block = 1; block <= 3; block++) {
      source.write(block, 3 * MIB);
    }
    source.session().transfer(target.address(), copy(1, MIB * 3));
    assertFails(source, 1, Side.TARGET, ErrorCode.NO_SPACE);
    source.session().transfer(target.address().toBuilder().setId("wiped").build(), copy(2, 1));
    assertFails(source, 2, Side.TARGET, ErrorCode.NOT_FOUND);

    target.daemon().close();
    // The old link may take this copy with it, and is gone once that has failed.
    source.session().transfer(target.address(), copy(3, 1).toBuilder().setId(4).build());
    source.session().awaitFailure(4);
    source.session().transfer(target.address().toBuilder().setName("down").build(), copy(3, 1));
    assertFails(source, 3, Side.TARGET, ErrorCode.UNREACHABLE);
    Node back =
        start("b", "ebb.datanode.transfer.address=127.0.0.1:" + target.address().getTransferPort());
    source.session().transfer(target.address(), copy(1, 3 * MIB));
    back.session().await("STORED 1 3145728");
  }

  @Test
  void copiesToASilentTargetCanBeWithdrawnAndElseTimeOut() throws Exception {
    Node source = start("a", "dfs.client.socket-timeout=1s");
    source.write(1, 100);
    source.write(2, 100);
    Command withdraw =
        Command.newBuilder().setAction(Command.Action.DNA_WITHDRAW).addIds(1).build();
    Command transfer = transferCommand(listening(listen()), copy(1, 100), copy(2, 100));
    source.session().reply(reply -> reply.addCommands(transfer).addCommands(withdraw));
    assertFails(source, 1, Side.UNKNOWN, ErrorCode.REFUSED);
    assertFails(source, 2, Side.TARGET, ErrorCode.UNREACHABLE);
  }

  @Test
  void aTargetThatStopsReadingHoldsTheSourceBackAndABrokenConnectionIsNobodysFault()
      throws Exception {
    Node source = start("a");
    source.write(1, 40 * MIB);
    ServerSocket server = listen();
    source.session().transfer(listening(server), copy(1, 40 * MIB));
    try (Socket target = server.accept()) {
      target.getOutputStream().write(frame(5, PROTOCOL, new byte[0], 0));
      assertThat(target.getInputStream().readNBytes(MIB)).hasSize(MIB);
    }
    assertFails(source, 1, Side.UNKNOWN, ErrorCode.UNREACHABLE);
    assertThat(source.count("transfer.sent.bytes")).isLessThan(40 * MIB);
    assertThat(source.session().story()).containsExactly("STORED 1 41943040");
  }

  @Test
  void aHalfReceivedCopyOfASilentSourceIsDiscarded() throws Exception {
    Node target = start("b", "dfs.client.socket-timeout=1s", "ebb.datanode.capacity=10m");
    Packet piece = TestData.packet(TestData.bytes(1, 4096), 0, 4096);
    Socket source = connect(target, PROTOCOL);
    byte[] begin = beginning(1, 2 * MIB, copyToken(target, 1, 2 * MIB));
    source.getOutputStream().write(frame(2, 1, begin, 0));
    source.getOutputStream().write(frame(3, 1, piece.getChecksums().toByteArray(), 4096));
    piece.getData().writeTo(source.getOutputStream());

    assertThat(source.getInputStream().readAllBytes()).startsWith(5);
    assertThat(target.count("transfer.received.bytes")).isEqualTo(4096);
    Path scratch = target.dir().resolve("scratch");
    eventually().until(() -> target.remainingBytes() == 10 * MIB && filesIn(scratch).isEmpty());
    assertThat(target.session().changes()).isEmpty();
  }

  @Test
  void anotherProtocolVersionAndOversizedFramesAreRefused() throws Exception {
    Node target = start("b");
    assertThat(new String(connect(target, PROTOCOL + 1).getInputStream().readAllBytes(), UTF_8))
        .contains("different transfer protocols");
    Socket source = connect(target, PROTOCOL);
    source.getOutputStream().write(frame(3, 1, new byte[0], MIB + 1));
    assertThat(source.getInputStream().readAllBytes()).startsWith(5);
  }

  private ServerSocket listen() throws IOException {
    return closer.register(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
  }

  private static NodeAddress listening(ServerSocket server) {
    return NodeAddress.newBuilder()
        .setHost("127.0.0.1")
        .setTransferPort(server.getLocalPort())
        .build();
  }

  private Socket connect(Node target, long protocol) throws IOException {
    NodeAddress address = target.address();
    Socket socket =
        closer.register(new Socket(InetAddress.getLoopbackAddress(), address.getTransferPort()));
    socket.setSoTimeout(60_000);
    String token = target.session().sign(BlockGrants.connect(address.getId()));
    socket.getOutputStream().write(frame(1, protocol, token.getBytes(UTF_8), 0));
    return socket;
  }

  static String copyToken(Node target, long block, long length) {
    return target.session().sign(BlockGrants.copy(block, length, target.address().getId()));
  }

  static byte[] beginning(long block, long length, String token) {
    return ByteBuffer.allocate(26 + token.length())
        .putLong(block)
        .putLong(length)
        .putDouble(0)
        .putShort((short) token.length())
        .put(token.getBytes(UTF_8))
        .array();
  }

  static byte[] frame(int type, long id, byte[] body, int dataBytes) {
    ByteBuffer frame = ByteBuffer.allocate(17 + body.length);
    return frame
        .put((byte) type)
        .putLong(id)
        .putInt(body.length)
        .putInt(dataBytes)
        .put(body)
        .array();
  }

  static Transfer copy(long block, long length) {
    return Transfer.newBuilder().setId(block).setBlockId(block).setLength(length).build();
  }

  static void assertFails(Node source, long transferId, Side side, ErrorCode code) {
    TransferFailure failure = source.session().awaitFailure(transferId);
    assertThat(List.of(failure.getSide(), failure.getCause().getCode()))
        .as(failure.getCause().getMessage())
        .isEqualTo(List.of(side, code));
  }
}
