package io.ebbfs.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChecksumsTest {
  @Test
  void isBigEndianCrc32c() {
    ByteBuffer checksums = Checksums.compute(ByteBuffer.wrap("123456789".getBytes(UTF_8)));
    assertThat(checksums).isEqualTo(ByteBuffer.allocate(4).putInt(0, 0xe3069283));
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "1, 4", "4096, 4", "4097, 8", "12288, 12"})
  void givesOneChecksumForEachChunk(int dataBytes, int checksumBytes) {
    assertThat(Checksums.sizeFor(dataBytes)).isEqualTo(checksumBytes);
    assertThat(Checksums.compute(ByteBuffer.allocateDirect(dataBytes)).remaining())
        .isEqualTo(checksumBytes);
  }

  @Test
  void offsetsPastTwoGibibytesDoNotOverflow() {
    assertThat(Checksums.sizeFor(Limits.MAX_BLOCK_BYTES)).isEqualTo(4 << 20);
    assertThat(Checksums.chunkStart((3L << 30) + 4095)).isEqualTo(3L << 30);
  }

  @Test
  void chunksStartAtThePositionWhichDoesNotMove() {
    ByteBuffer data = random(10_000).position(7).limit(9000);
    ByteBuffer checksums = Checksums.compute(data);
    assertThat(checksums.slice(4, 4)).isEqualTo(Checksums.compute(data.slice(7 + 4096, 4096)));
    assertThat(Checksums.match(data, checksums)).isTrue();
    assertThat(data.position()).isEqualTo(7);
    assertThat(data.limit()).isEqualTo(9000);
    assertThat(checksums.position()).isZero();
  }

  @Test
  void noticesAFlippedBitAnywhereAndMissingChecksums() {
    ByteBuffer data = random(8200);
    ByteBuffer checksums = Checksums.compute(data);
    for (int at = 0; at < data.limit(); at++) {
      byte good = data.get(at);
      assertThat(Checksums.match(data.put(at, (byte) (good ^ 1)), checksums)).isFalse();
      data.put(at, good);
    }
    assertThat(Checksums.match(data, checksums.slice(0, 8))).isFalse();
  }

  private static ByteBuffer random(int length) {
    byte[] bytes = new byte[length];
    new Random(1).nextBytes(bytes);
    return ByteBuffer.wrap(bytes);
  }

  @Test
  void theChecksumsOfTwoRunsJoinToThatOfBoth() {
    Random random = new Random(1);
    for (int length : new int[] {0, 1, 7, 4096, 1_000_003}) {
      byte[] both = new byte[100 + length];
      random.nextBytes(both);
      int first = Hashing.crc32c().hashBytes(both, 0, 100).asInt();
      int second = Hashing.crc32c().hashBytes(both, 100, length).asInt();
      assertThat(Checksums.join(first, second, length))
          .isEqualTo(Hashing.crc32c().hashBytes(both).asInt());
    }
  }
}
