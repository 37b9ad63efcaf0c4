package io.ebbfs.datanode;

import static io.ebbfs.datanode.TestData.MIB;
import static io.ebbfs.datanode.TestData.eventually;
import static io.ebbfs.datanode.TransferTest.PROTOCOL;
import static io.ebbfs.datanode.TransferTest.assertFails;
import static io.ebbfs.datanode.TransferTest.beginning;
import static io.ebbfs.datanode.TransferTest.copy;
import static io.ebbfs.datanode.TransferTest.copyToken;
import static io.ebbfs.datanode.TransferTest.frame;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import com.google.common.primitives.Bytes;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.security.Audit;
import io.ebbfs.common.security.BlockGrants;
import io.ebbfs.common.security.CertificateAuthority;
import io.ebbfs.common.security.RollingBlockKeys;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.Packet;
import io.ebbfs.proto.ReplicaChange;
import io.ebbfs.proto.TransferFailure.Side;
import io.netty.buffer.PooledByteBufAllocator;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The transfer port against wrong tokens, wrong certificates and damaged frames. */
class TransferGuardTest extends Rig {
  private static final int WELCOME = 5;
  private static final int DONE = 6;
  private static final int FAILED = 7;
  private static final int ALIVE = 8;

  private record Answer(int type, ErrorCode code) {}

  @Test
  void helloNeedsALiveTokenToConnectToThisNode() throws Exception {
    Node target = start("b");
    String expired = helloToken(target);
    pass(target, Duration.ofMinutes(10));
    RollingBlockKeys foreign = new RollingBlockKeys(Config.defaults(), Ticker.systemTicker());
    Map<String, ErrorCode> refusals =
        Map.of(
            "",
            ErrorCode.UNAUTHENTICATED,
            expired,
            ErrorCode.STALE_TOKEN,
            foreign.signer().sign(BlockGrants.connect(target.address().getId())),
            ErrorCode.STALE_TOKEN,
            target.session().sign(BlockGrants.write(1, 1, List.of(target.address()))),
            ErrorCode.PERMISSION_DENIED,
            target.session().sign(BlockGrants.connect("another")),
            ErrorCode.NOT_FOUND);
    for (var refusal : refusals.entrySet()) {
      Socket source = send(target, hello(refusal.getKey()));
      assertThat(answer(source)).isEqualTo(new Answer(FAILED, refusal.getValue()));
      assertThat(source.getInputStream().read()).isEqualTo(-1);
    }
    assertThat(rest(send(target, wholeCopy(1, 10, copyToken(target, 1, 10))))).isEmpty();
    assertThat(target.count("transfer.received.bytes")).isZero();
  }

  @Test
  void eachCopyNeedsItsOwnTokenAndARefusalCostsNoOther() throws Exception {
    Node target = start("b");
    Socket source = send(target, hello(helloToken(target)));
    assertThat(answer(source).type()).isEqualTo(WELCOME);
    String expired = copyToken(target, 1, 10);
    pass(target, Duration.ofMinutes(10));
    Map<String, ErrorCode> refusals =
        Map.of(
            "",
            ErrorCode.UNAUTHENTICATED,
            expired,
            ErrorCode.STALE_TOKEN,
            helloToken(target),
            ErrorCode.PERMISSION_DENIED,
            copyToken(target, 2, 10),
            ErrorCode.PERMISSION_DENIED,
            copyToken(target, 1, 9),
            ErrorCode.PERMISSION_DENIED,
            target.session().sign(BlockGrants.copy(1, 10, "another")),
            ErrorCode.PERMISSION_DENIED,
            target.session().sign(BlockGrants.write(1, 10, List.of(target.address()))),
            ErrorCode.PERMISSION_DENIED);
    for (var refusal : refusals.entrySet()) {
      source.getOutputStream().write(wholeCopy(1, 10, refusal.getKey()));
      assertThat(answer(source)).isEqualTo(new Answer(FAILED, refusal.getValue()));
    }
    assertThat(target.count("transfer.received.bytes")).isZero();
    source.getOutputStream().write(wholeCopy(1, 10, copyToken(target, 1, 10)));
    assertThat(answer(source).type()).isEqualTo(DONE);
    target.assertHolds(1, 10);
  }

  @Test
  void aLinkGoesOnWithNewKeysLongAfterItsHello() throws Exception {
    Node source = start("a");
    Node target = start("b");
    for (long block = 1; block <= 2; block++) {
      source.write(block, 10);
      source.session().transfer(target.address(), copy(block, 10));
      target.session().await("STORED " + block + " 10");
      pass(target, Duration.ofDays(1));
      source.session().challenge();
    }
  }

  @Test
  void aTricklingHelloIsCutOff() throws Exception {
    Node target = start("b", "dfs.client.socket-timeout=400ms");
    Socket source = send(target, Arrays.copyOf(frame(1, PROTOCOL, new byte[4096], 0), 17));
    int[] sent = {0};
    eventually()
        .until(
            () -> {
              try {
                source.getOutputStream().write('x');
                sent[0]++;
                return false;
              } catch (SocketException closed) {
                return true;
              }
            });
    assertThat(sent[0]).isLessThan(4096);
  }

  @Test
  void anAddressHasABoundedNumberOfConnections() throws Exception {
    Node target = start("b");
    byte[] hello = hello(helloToken(target));
    List<Socket> held = new ArrayList<>();
    for (int i = 0; i < 256; i++) {
      held.add(send(target, hello));
      assertThat(answer(held.get(i)).type()).isEqualTo(WELCOME);
    }
    assertThat(rest(send(target, hello))).isEmpty();
    held.get(0).getOutputStream().write(wholeCopy(1, 10, copyToken(target, 1, 10)));
    assertThat(answer(held.get(0)).type()).isEqualTo(DONE);
    held.get(1).close();
    eventually().ignoreExceptions().until(() -> answer(send(target, hello)).type() == WELCOME);
  }

  @Test
  void aStrangerInTheMiddleOfAHandshakeHoldsLittleMemory() throws Exception {
    Secrets secrets = Secrets.of(Config.of(dir, Map.of()));
    CertificateAuthority.create(secrets).issue(List.of("127.0.0.1"), Duration.ofDays(1), secrets);
    Config tls =
        Config.of(dir, Map.of("ebb.tls", "always", "dfs.namenode.rpc-address", "127.0.0.1:0"));
    namenodePort = serve(tls, namenode).getPort();
    Node target = start("b", "ebb.tls=always");
    long before = PooledByteBufAllocator.DEFAULT.pinnedDirectMemory();
    long refusals = Audit.refusals().getCount();
    int strangers = 64;
    for (int i = 0; i < strangers; i++) {
      // The first byte of a TLS record of 4 KiB.
      send(target, new byte[] {22, 3, 3, 16, 0, 1});
    }
    // These are refused at once, and so show that every thread has read what came before.
    for (int i = 0; i < strangers; i++) {
      rest(send(target, hello("")));
    }
    assertThat(PooledByteBufAllocator.DEFAULT.pinnedDirectMemory() - before)
        .isLessThan((long) strangers * MIB / 4);
    eventually().until(() -> Audit.refusals().getCount() - refusals >= strangers);
  }

  @Test
  void aTargetOfAnotherVersionIsNamedAsSuch() throws Exception {
    Node source = start("a");
    source.write(1, 10);
    ServerSocket server = closer.register(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
    source
        .session()
        .transfer(
            NodeAddress.newBuilder()
                .setHost("127.0.0.1")
                .setTransferPort(server.getLocalPort())
                .build(),
            copy(1, 10));
    closer
        .register(server.accept())
        .getOutputStream()
        .write(frame(WELCOME, PROTOCOL + 1, new byte[0], 0));
    assertFails(source, 1, Side.TARGET, ErrorCode.VERSION_MISMATCH);
  }

  @Test
  void underTlsOnlyTheNameInTheCertificateIsBelieved() throws Exception {
    Secrets secrets = Secrets.of(Config.of(dir, Map.of()));
    CertificateAuthority.create(secrets).issue(List.of("127.0.0.1"), Duration.ofDays(1), secrets);
    Node first = start("a");
    first.write(1, 3 * MIB);
    first.daemon().close();
    Config tls =
        Config.of(dir, Map.of("ebb.tls", "always", "dfs.namenode.rpc-address", "127.0.0.1:0"));
    Node plain = start("c");
    namenodePort = serve(tls, namenode).getPort();
    Node source = start("a", "ebb.tls=always");
    Node target = start("b", "ebb.tls=always");

    source
        .session()
        .transfer(target.address().toBuilder().setHost("localhost").build(), copy(1, 1));
    assertFails(source, 1, Side.TARGET, ErrorCode.UNAUTHENTICATED);
    source.session().transfer(plain.address(), copy(1, 1).toBuilder().setId(2).build());
    assertThat(source.session().awaitFailure(2).getSide()).isEqualTo(Side.TARGET);
    assertThat(source.count("transfer.sent.bytes")).isZero();
    assertThat(rest(send(target, hello(helloToken(target))))).doesNotContain("EbbT");

    source.session().transfer(target.address(), copy(1, 1));
    target.session().await("STORED 1 " + 3 * MIB);
  }

  @Test
  void cutOrAlteredFramesStoreNothingWrongAndLeaveNothingBehind() throws Exception {
    Node target = start("b");
    Random random = new Random(1);
    int rounds = 400;
    for (long block = 1; block <= rounds; block++) {
      int length = lengthOf(block);
      byte[] bytes =
          Bytes.concat(
              hello(helloToken(target)),
              wholeCopy(block, length, copyToken(target, block, length)));
      // Mostly among the headers, where the parsing is.
      int at = random.nextInt(random.nextInt(4) > 0 ? bytes.length - length : bytes.length);
      if (block % 3 == 1) {
        bytes = Arrays.copyOf(bytes, at);
      } else if (block % 30 != 0) {
        bytes[at] ^= (byte) (1 + random.nextInt(255));
      }
      try (Socket source = send(target, bytes)) {
        source.shutdownOutput();
        rest(source);
      } catch (SocketException e) {
        // The target hung up before it had read everything.
      }
    }
    eventually()
        .until(
            () ->
                target.reservedBytes() == 0
                    && TestData.filesIn(target.dir().resolve("scratch")).isEmpty());
    target.session().challenge();
    List<ReplicaChange> stored = target.session().changes();
    assertThat(stored).hasSizeBetween(rounds / 30, rounds / 4);
    for (ReplicaChange change : stored) {
      assertThat(change.getBlockId() % 3).isNotEqualTo(1);
      target.assertHolds(change.getBlockId(), lengthOf(change.getBlockId()));
    }
  }

  private static int lengthOf(long block) {
    return 1 + new Random(block).nextInt(20_000);
  }

  private void pass(Node node, Duration time) {
    namenode.skippedNanos.addAndGet(time.toNanos());
    node.session().challenge();
  }

  private static String helloToken(Node target) {
    return target.session().sign(BlockGrants.connect(target.address().getId()));
  }

  private static byte[] hello(String token) {
    return frame(1, PROTOCOL, token.getBytes(UTF_8), 0);
  }

  private static byte[] wholeCopy(long block, int length, String token) {
    Packet piece = TestData.packet(TestData.bytes(block, length), 0, length);
    return Bytes.concat(
        frame(2, 1, beginning(block, length, token), 0),
        frame(3, 1, piece.getChecksums().toByteArray(), length),
        piece.getData().toByteArray());
  }

  private Socket send(Node target, byte[] bytes) throws IOException {
    Socket socket = connectToTransferPort(target);
    socket.getOutputStream().write(bytes);
    return socket;
  }

  private static Answer answer(Socket source) throws IOException {
    DataInputStream in = new DataInputStream(source.getInputStream());
    int type = in.readByte();
    in.readLong();
    int bodyBytes = in.readInt();
    in.readInt();
    Failure failure = Failure.parseFrom(in.readNBytes(bodyBytes));
    return type == ALIVE ? answer(source) : new Answer(type, failure.getCode());
  }

  /** What the target says until it hangs up. */
  private static String rest(Socket source) throws IOException {
    try {
      return new String(source.getInputStream().readAllBytes(), UTF_8);
    } catch (SocketException reset) {
      return "";
    }
  }
}
