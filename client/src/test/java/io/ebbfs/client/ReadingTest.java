package io.ebbfs.client;

import static io.ebbfs.client.StandInCluster.randomBytes;
import static io.ebbfs.client.StandInDatanode.READ_PACKET_BYTES;
import static io.ebbfs.proto.ErrorCode.CHECKSUM_MISMATCH;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.EnumSource.Mode.EXCLUDE;

import com.google.protobuf.ByteString;
import io.ebbfs.client.StandInDatanode.ReadFault;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.LocateRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass(name = "in frames: {0}")
@ValueSource(booleans = {false, true})
class ReadingTest {
  private static final int BLOCK = 4 * READ_PACKET_BYTES;
  private static final byte[] BYTES = randomBytes(4 * BLOCK + 1234);

  @Parameter boolean inFrames;
  private StandInCluster cluster;
  private StandInDatanode first;
  private StandInDatanode second;
  private EbbClient client;
  private EbbPath path;

  @BeforeEach
  void storeAFile() throws IOException {
    cluster = new StandInCluster(inFrames);
    first = cluster.datanodes.get("dn1");
    second = cluster.datanodes.get("dn2");
    client = cluster.client(Map.of());
    path = EbbPath.of("/dir/file");
    client.write(path, CreateOptions.DEFAULT.withBlockSize(BLOCK), new ByteArrayInputStream(BYTES));
  }

  @AfterEach
  void stop() {
    cluster.close();
  }

  @Test
  void aSealedBlockIsReadFromTheTransferPortIfThereIsOne() throws IOException {
    assertThat(readAll()).isEqualTo(BYTES);

    assertThat(first.reads).hasSize(5);
    assertThat(first.transferPort.reads).hasValue(inFrames ? 5 : 0);
  }

  @Test
  void seeksLandAnywhere() throws IOException {
    Random random = new Random(1);
    try (EbbInputStream in = client.open(path)) {
      for (int i = 0; i < 100; i++) {
        int near = (int) Math.min(BYTES.length, in.position() + random.nextInt(100));
        int start = random.nextBoolean() ? near : random.nextInt(BYTES.length + 1);
        int end = Math.min(BYTES.length, start + random.nextInt(1 << random.nextInt(20)));
        in.seek(start);
        assertThat(in.readNBytes(end - start)).isEqualTo(Arrays.copyOfRange(BYTES, start, end));
      }
    }
  }

  @Test
  void theEndsOfAFileAreExact() throws IOException {
    try (EbbInputStream in = client.open(path)) {
      assertThat(in.skip(BYTES.length - 1)).isEqualTo(BYTES.length - 1);
      assertThat(in.read()).isEqualTo(Byte.toUnsignedInt(BYTES[BYTES.length - 1]));
      assertThat(in.read()).isEqualTo(-1);
      assertThat(in.skip(Long.MAX_VALUE)).isZero();
      assertThat(in.read(BYTES.length - 3, new byte[9], 0, 9)).isEqualTo(3);
      assertThat(in.read(BYTES.length, new byte[9], 0, 9)).isEqualTo(-1);
      assertThatThrownBy(() -> in.seek(BYTES.length + 1)).hasMessageContaining("outside /dir/file");
      assertThatThrownBy(() -> in.read(-1, new byte[1], 0, 1)).hasMessageContaining("outside");
    }
  }

  @Test
  void positionalReadsShareOneStream() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(8);
    try (EbbInputStream in = client.open(path)) {
      List<Future<?>> reads = new ArrayList<>();
      for (int start : new Random(2).ints(100, 0, BYTES.length - 100_000).toArray()) {
        reads.add(
            threads.submit(
                () -> {
                  byte[] read = new byte[100_000];
                  in.read(start, read, 0, read.length);
                  return assertThat(read)
                      .isEqualTo(Arrays.copyOfRange(BYTES, start, start + read.length));
                }));
      }
      assertThat(in.readAllBytes()).isEqualTo(BYTES);
      for (Future<?> read : reads) {
        read.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }

  @ParameterizedTest
  @EnumSource(mode = EXCLUDE, names = "NONE")
  void aReadGoesOnFromAnotherReplicaInTheMiddleOfABlock(ReadFault fault) throws IOException {
    client =
        cluster.client(Map.of("dfs.client.socket-timeout", fault == ReadFault.HANGS ? "3s" : "1m"));
    first.readFault = fault;
    first.goodBytes = READ_PACKET_BYTES;

    assertThat(readAll()).isEqualTo(BYTES);
    assertThat(second.reads.get(0).getOffset()).isEqualTo(READ_PACKET_BYTES);
    assertThat(first.suspected).hasSize(fault == ReadFault.WRONG_CHECKSUM ? 4 : 0);
  }

  @Test
  void aNodeThatHungIsNotWaitedForAgain() throws IOException {
    client = cluster.client(Map.of("dfs.client.socket-timeout", "3s"));
    first.readFault = ReadFault.HANGS;

    assertThat(readAll()).isEqualTo(BYTES);
    assertThat(readAll()).isEqualTo(BYTES);
    assertThat(first.reads).hasSize(1);
  }

  @Test
  void bytesPastTheSealedLengthAreNotRead() throws IOException {
    first.replicas.replaceAll((id, bytes) -> bytes.concat(ByteString.copyFromUtf8("stray")));

    assertThat(readAll()).isEqualTo(BYTES);
    assertThat(second.reads).isEmpty();
  }

  @Test
  void blocksThatMovedAreFoundByInode() throws IOException {
    try (EbbInputStream in = client.open(path)) {
      cluster.namenode.moveAllTo(cluster.datanodes.get("dn3"));

      assertThat(in.readAllBytes()).isEqualTo(BYTES);
    }
    assertThat(cluster.namenode.calls(LocateRequest.class).stream().skip(1))
        .isNotEmpty()
        .allMatch(LocateRequest::hasInode);
  }

  @Test
  void whenEveryCopyIsBadTheReadFailsAndNamesTheFile() {
    first.readFault = ReadFault.WRONG_CHECKSUM;
    second.readFault = ReadFault.WRONG_CHECKSUM;

    assertThatThrownBy(this::readAll)
        .isInstanceOfSatisfying(
            EbbException.class, e -> assertThat(e.code()).isEqualTo(CHECKSUM_MISMATCH))
        .hasMessageContainingAll("/dir/file", "blk_1", "dn1", "dn2", "wrong checksum");
    assertThat(first.suspected).containsExactly(1L);
    assertThat(second.suspected).containsExactly(1L);
  }

  @Test
  void aFileThatWasDeletedUnderItsReaderSaysSo() throws IOException {
    try (EbbInputStream in = client.open(path)) {
      cluster.namenode.refusal = request -> NOT_FOUND;

      assertThatThrownBy(in::readAllBytes).hasMessageContainingAll("/dir/file", "deleted");
    }
  }

  @Test
  void aMemberThatCameBackShortHidesNoFlushedByte() throws IOException {
    EbbOutputStream out = client.create(path);
    out.write(BYTES, 0, 5000);
    out.hflush();

    first.replicas.replaceAll((block, bytes) -> bytes.substring(0, 100));

    assertThat(readAll()).isEqualTo(Arrays.copyOf(BYTES, 5000));
  }

  @Test
  void anOpenBlockWhoseNodesAreAllDownIsNotTakenForEmpty() throws IOException {
    EbbOutputStream out = client.create(path);
    out.write(BYTES, 0, 5000);
    out.hflush();

    first.readFault = ReadFault.DIES;
    assertThat(readAll()).isEqualTo(Arrays.copyOf(BYTES, 5000));

    second.readFault = ReadFault.DIES;
    assertThatThrownBy(this::readAll).hasMessageContainingAll("/dir/file", "open block");
  }

  @Test
  void aSlowReaderHoldsItsDatanodeBack() throws IOException {
    client.write(path, CreateOptions.DEFAULT, new ByteArrayInputStream(new byte[32 << 20]));

    try (EbbInputStream in = client.open(path)) {
      for (int mebibytes = 1; mebibytes <= 16; mebibytes++) {
        in.readNBytes(1 << 20);
        // A round trip on the same connection lets the datanode send all that it may.
        in.read(0, new byte[1], 0, 1);
        assertThat(first.bytesServed.get()).isLessThan((mebibytes + 6L) << 20);
      }
    }
  }

  private byte[] readAll() throws IOException {
    try (EbbInputStream in = client.open(path)) {
      return in.readAllBytes();
    }
  }
}
