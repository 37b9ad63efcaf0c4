package io.ebbfs.client;

import static io.ebbfs.client.StandInCluster.randomBytes;
import static io.ebbfs.proto.ErrorCode.VERSION_MISMATCH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.ebbfs.client.StandInDatanode.ReadFault;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** When a read goes to the transfer port, and what becomes of its connection. */
class TransferPortsTest {
  private static final byte[] BYTES = randomBytes(600_000);

  private StandInCluster cluster;
  private StandInDatanode first;
  private EbbClient client;
  private EbbPath path;

  @BeforeEach
  void storeAFile() throws IOException {
    cluster = new StandInCluster(/* servesFrames= */ true);
    first = cluster.datanodes.get("dn1");
    client = cluster.client(Map.of("dfs.client.socket-timeout", "10m"));
    path = EbbPath.of("/file");
    client.write(path, CreateOptions.DEFAULT, new ByteArrayInputStream(BYTES));
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  @Test
  void readsShareAConnectionUntilOneIsGivenUp() throws IOException {
    for (int i = 0; i < 2 * TransferPorts.MOST_READS; i++) {
      assertReadable();
    }
    assertThat(first.transferPort.reads).hasValue(2 * TransferPorts.MOST_READS);
    assertThat(first.transferPort.connections).hasSize(1);

    try (EbbInputStream in = client.open(path)) {
      assertThat(in.read()).isEqualTo(Byte.toUnsignedInt(BYTES[0]));
    }
    assertReadable();
    assertThat(first.transferPort.connections).hasSize(2);
  }

  @Test
  void aConnectionThatDiedWhileIdleIsNotHeldAgainstItsNode() throws IOException {
    assertReadable();
    first.transferPort.dropConnections();

    assertReadable();
    assertThat(first.transferPort.reads).hasValue(2);
    assertThat(first.reads).hasSize(2);
  }

  @Test
  void aPortThatIsClosedLeavesTheReadToGrpcOnTheSameNode() throws IOException {
    first.transferPort.close();

    assertReadable();
    assertThat(first.reads).hasSize(1);
  }

  @Test
  void aPortOfAnotherVersionIsAskedOnlyOnce() throws IOException {
    first.transferPort.refusal = new EbbException(VERSION_MISMATCH, "Another version.");

    assertReadable();
    assertReadable();
    assertThat(first.transferPort.reads).hasValue(1);
    assertThat(first.reads).hasSize(2);
  }

  @Test
  void streamsPastTheLimitUseGrpcAndNoneSeesAnothersBytes() throws IOException {
    List<EbbInputStream> open = new ArrayList<>();
    for (int i = 0; i < TransferPorts.MOST_READS + 5; i++) {
      open.add(client.open(path));
      assertThat(open.get(i).readNBytes(i + 1)).isEqualTo(Arrays.copyOf(BYTES, i + 1));
    }
    assertThat(first.transferPort.reads).hasValue(TransferPorts.MOST_READS);

    for (int i = 0; i < open.size(); i++) {
      assertThat(open.get(i).readAllBytes())
          .isEqualTo(Arrays.copyOfRange(BYTES, i + 1, BYTES.length));
      open.get(i).close();
      assertReadable();
    }
  }

  @Test
  void aStaleTokenIsReplaced() throws IOException {
    cluster.datanodes.values().forEach(node -> node.staleTokens.set(1));

    assertReadable();
    assertThat(first.transferPort.reads).hasValue(2);
  }

  @Test
  void anInterruptEndsAReadThatWaits() {
    CompletableFuture<Throwable> failure = new CompletableFuture<>();
    startHungRead(failure).interrupt();

    assertThat(await().until(() -> failure.getNow(null), it -> it != null))
        .hasMessageContaining("interrupted");
  }

  @Test
  void closingTheClientEndsAReadThatWaits() {
    CompletableFuture<Throwable> failure = new CompletableFuture<>();
    startHungRead(failure);
    client.close();

    assertThat(await().until(() -> failure.getNow(null), it -> it != null))
        .hasMessageContaining("closed");
  }

  private Thread startHungRead(CompletableFuture<Throwable> failure) {
    first.readFault = ReadFault.HANGS;
    Thread reader = new Thread(() -> failure.complete(catchThrowable(this::assertReadable)));
    reader.start();
    await().until(() -> !first.reads.isEmpty());
    return reader;
  }

  private void assertReadable() throws IOException {
    try (EbbInputStream in = client.open(path)) {
      assertThat(in.readAllBytes()).isEqualTo(BYTES);
    }
  }
}
