package io.ebbfs.datanode;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.protobuf.ByteString;
import io.ebbfs.common.Checksums;
import io.ebbfs.proto.Packet;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Blocks' bytes, and ways to look at and damage their files. */
public final class TestData {
  public static final int MIB = 1 << 20;

  private TestData() {}

  /** A block's bytes follow from its id, and a shorter replica is a prefix of a longer one. */
  public static byte[] bytes(long block, int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(block).nextBytes(bytes);
    return bytes;
  }

  /** The packet that takes a replica of {@code from} bytes to {@code to}. */
  public static Packet packet(byte[] bytes, int from, int to) {
    int start = (int) Checksums.chunkStart(from);
    ByteString data = ByteString.copyFrom(bytes, start, to - start);
    return Packet.newBuilder()
        .setOffset(start)
        .setData(data)
        .setChecksums(ByteString.copyFrom(Checksums.compute(data.asReadOnlyByteBuffer())))
        .build();
  }

  public static List<Path> filesIn(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.sorted().toList();
    }
  }

  /** A negative position counts from the end. */
  public static void flipByte(Path path, long position) throws IOException {
    try (FileChannel file = FileChannel.open(path, READ, WRITE)) {
      long at = position < 0 ? file.size() + position : position;
      ByteBuffer one = ByteBuffer.allocate(1);
      file.read(one, at);
      file.write(one.put(0, (byte) ~one.get(0)).flip(), at);
    }
  }

  public static void cutOff(Path path, long bytes) throws IOException {
    try (FileChannel file = FileChannel.open(path, WRITE)) {
      file.truncate(file.size() - bytes);
    }
  }

  public static ConditionFactory eventually() {
    return Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(60));
  }
}
