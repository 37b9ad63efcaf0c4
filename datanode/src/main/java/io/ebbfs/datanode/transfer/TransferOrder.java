package io.ebbfs.datanode.transfer;

import com.google.common.primitives.Longs;
import io.ebbfs.common.Checksums;
import io.ebbfs.common.rpc.Frames;
import io.ebbfs.proto.BlockGrant;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.Transfer;
import io.ebbfs.proto.TransferFailure;
import io.ebbfs.proto.TransferFailure.Side;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One copy that a namenode asked for.
 *
 * @param arrivedNanos when the command came, on the clock of {@link System#nanoTime}
 * @param mayStart false once the command has expired, or its session or epoch has ended
 * @param signer makes tokens with the latest keys of the namenode that asked
 * @param failures hears of the transfer if it fails; the target reports success
 */
public record TransferOrder(
    Transfer transfer,
    long arrivedNanos,
    BooleanSupplier mayStart,
    Function<BlockGrant.Builder, String> signer,
    Consumer<TransferFailure> failures) {
  private static final int PACED_PIECES_PER_SECOND = 10;

  public boolean isPaced() {
    return transfer.getBytesPerSecond() > 0;
  }

  int pieceBytes() {
    long paced = Checksums.chunkStart(transfer.getBytesPerSecond() / PACED_PIECES_PER_SECOND);
    return isPaced()
        ? (int) Longs.constrainToRange(paced, Checksums.CHUNK_BYTES, Frames.MAX_DATA_BYTES)
        : Frames.MAX_DATA_BYTES;
  }

  /** When a paced copy has earned this many bytes. A late piece does not delay the later ones. */
  long dueNanos(long bytes) {
    return arrivedNanos + (long) (1e9 * (double) bytes / (double) transfer.getBytesPerSecond());
  }

  public void fail(Side side, Failure cause) {
    failures.accept(
        TransferFailure.newBuilder()
            .setTransferId(transfer.getId())
            .setSide(side)
            .setCause(cause)
            .build());
  }
}
