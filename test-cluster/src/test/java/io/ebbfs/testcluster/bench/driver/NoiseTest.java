package io.ebbfs.testcluster.bench.driver;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NoiseTest {
  private static final int FILE = 7;
  private static final int LENGTH = 2 * Noise.PIECE + 100;

  private byte[] bytes;

  @BeforeEach
  void write() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Noise.write(FILE, LENGTH, out);
    bytes = out.toByteArray();
  }

  private static void check(int file, byte[] read) throws IOException {
    Noise.check(file, LENGTH, new ByteArrayInputStream(read));
  }

  @Test
  void whatWasWrittenPasses() {
    assertThatCode(() -> check(FILE, bytes)).doesNotThrowAnyException();
  }

  @Test
  void oneWrongBitFails() {
    bytes[LENGTH - 1] ^= 1;
    assertThatThrownBy(() -> check(FILE, bytes)).hasMessageContaining("byte at " + (LENGTH - 1));
  }

  @Test
  void aWrongLengthFails() {
    assertThatThrownBy(() -> check(FILE, Arrays.copyOf(bytes, LENGTH - 1)))
        .hasMessageContaining("shorter");
    assertThatThrownBy(() -> check(FILE, Arrays.copyOf(bytes, LENGTH + 1)))
        .hasMessageContaining("longer");
  }

  @Test
  void bytesFromAnotherFileOrPlaceFail() {
    assertThatThrownBy(() -> check(FILE + 1, bytes)).hasMessageContaining("wrong byte");
    System.arraycopy(bytes, 0, bytes, Noise.PIECE, Noise.PIECE);
    assertThatThrownBy(() -> check(FILE, bytes)).hasMessageContaining("wrong byte");
  }

  @Test
  void aPageIsCheckedAgainstItsOwnOffset() throws IOException {
    int offset = Noise.PIECE + 8192;
    byte[] page = Arrays.copyOfRange(bytes, offset, offset + 4096);
    Noise.check(FILE, offset, page, page.length);
    assertThatThrownBy(() -> Noise.check(FILE, offset + 4096, page, page.length))
        .hasMessageContaining("wrong byte");
  }
}
