package io.ebbfs.datanode;

import static io.ebbfs.datanode.StandInNamenode.Session.transferCommand;
import static io.ebbfs.datanode.TestData.MIB;
import static io.ebbfs.datanode.TestData.eventually;
import static io.ebbfs.datanode.TestData.filesIn;
import static io.ebbfs.datanode.TransferTest.assertFails;
import static io.ebbfs.datanode.TransferTest.copy;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import io.ebbfs.proto.Command;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Transfer;
import io.ebbfs.proto.TransferFailure.Side;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PacedTransferTest extends Rig {
  /** A piece of 4 KiB every tenth of a second, so that a copy of 2 MiB takes most of a minute. */
  static final int CRAWL = 40_960;

  private static final double EARLY_SECONDS = 0.002;

  @Test
  void noByteIsSentBeforeItsTime() throws Exception {
    Node source = start("a");
    Node target = start("b");
    int[] lengths = {3000, 200_001, 3 * MIB};
    for (int block = 1; block <= lengths.length; block++) {
      int length = lengths[block - 1];
      long rate = 2L * length;
      long before = source.count("transfer.sent.bytes");
      source.write(block, length);
      Stopwatch clock = Stopwatch.createStarted();
      source.session().transfer(target.address(), paced(block, length, rate));
      eventually()
          .until(
              () -> {
                long sent = source.count("transfer.sent.bytes") - before;
                double seconds = (double) clock.elapsed().toNanos() / 1e9 + EARLY_SECONDS;
                assertThat((double) sent).isLessThanOrEqualTo(seconds * (double) rate);
                return sent == length;
              });
      target.session().await("STORED " + block + " " + length);
      target.assertHolds(block, length);
    }
  }

  @Test
  void pacedCopiesHoldUpNoOtherAndAreWithdrawnWithTheirSpace() throws Exception {
    Node source = start("a");
    Node target = start("b");
    for (long block = 1; block <= 10; block++) {
      source.write(block, 2 * MIB);
    }
    source.write(11, 100);
    source
        .session()
        .transfer(
            target.address(),
            LongStream.rangeClosed(1, 8)
                .mapToObj(block -> paced(block, 2 * MIB, CRAWL))
                .toArray(Transfer[]::new));
    eventually().until(() -> target.reservedBytes() == 16 * MIB);

    source
        .session()
        .transfer(target.address(), copy(9, 2 * MIB), paced(10, 2 * MIB, 100 * MIB), copy(11, 100));
    eventually().until(() -> target.session().changes().size() >= 3);
    assertThat(target.session().story())
        .containsExactlyInAnyOrder("STORED 9 2097152", "STORED 10 2097152", "STORED 11 100");

    source.session().command(Command.Action.DNA_WITHDRAW, 1L, 2L);
    assertFails(source, 1, Side.UNKNOWN, ErrorCode.REFUSED);
    eventually().until(() -> target.reservedBytes() == 12 * MIB);
    source.session().command(Command.Action.DNA_REGISTER);
    eventually().until(() -> target.reservedBytes() == 0);
    eventually().until(() -> filesIn(target.dir().resolve("scratch")).isEmpty());
    assertThat(target.session().changes()).hasSize(3);
  }

  @Test
  void waitsLongerThanTheTimeoutAndTheCommandsLifeAreNoFailure() throws Exception {
    Node source = start("a", "dfs.client.socket-timeout=3s");
    Node target = start("b", "dfs.client.socket-timeout=3s");
    source.write(1, 8192);
    source.session().challenge();
    Command command = transferCommand(target.address(), paced(1, 8192, 833));
    source.session().reply(reply -> reply.setExpiresAfterMillis(4500).addCommands(command));
    eventually()
        .failFast(() -> source.count("transfer.failures") > 0)
        .until(() -> target.session().story().contains("STORED 1 8192"));
  }

  @Test
  void aCopyThatHasSentNothingYetIsWithdrawnOrFailsWithItsTarget() throws Exception {
    Node source = start("a");
    Node target = start("b");
    for (long block = 1; block <= 3; block++) {
      source.write(block, 5000);
    }
    source.session().transfer(target.address(), paced(1, 5000, 1), paced(2, 5000, 1), copy(3, 1));
    target.session().await("STORED 3 5000");
    source.session().command(Command.Action.DNA_WITHDRAW, 1L);
    assertFails(source, 1, Side.UNKNOWN, ErrorCode.REFUSED);
    target.daemon().close();
    assertFails(source, 2, Side.UNKNOWN, ErrorCode.UNREACHABLE);
    assertThat(source.count("transfer.sent.bytes")).isEqualTo(5000);
  }

  @Test
  void morePacedCopiesThanMayBeOpenAtOnceAllArrive() throws Exception {
    Node source = start("a");
    Node target = start("b");
    source.write(1, 8192);
    Transfer[] copies =
        LongStream.rangeClosed(1, 1100)
            .mapToObj(id -> paced(1, 8192, CRAWL / 2).toBuilder().setId(id).build())
            .toArray(Transfer[]::new);
    source.session().transfer(target.address(), copies);
    eventually()
        .failFast(() -> source.count("transfer.failures") > 0)
        .until(() -> target.count("transfer.received.bytes") == 1100 * 8192);
  }

  static Transfer paced(long block, long length, long bytesPerSecond) {
    return copy(block, length).toBuilder().setBytesPerSecond(bytesPerSecond).build();
  }
}
