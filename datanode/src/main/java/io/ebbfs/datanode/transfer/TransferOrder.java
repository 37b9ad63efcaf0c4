package io.ebbfs.datanode.transfer;

import io.ebbfs.proto.Failure;
import io.ebbfs.proto.Transfer;
import io.ebbfs.proto.TransferFailure;
import io.ebbfs.proto.TransferFailure.Side;
import java.util.function.Consumer;

/**
 * One copy that a namenode asked for.
 *
 * @param startByNanos on the clock of {@link System#nanoTime}
 * @param failures hears of the transfer if it fails; the target reports success
 */
public record TransferOrder(
    Transfer transfer, long startByNanos, Consumer<TransferFailure> failures) {
  public void fail(Side side, Failure cause) {
    failures.accept(
        TransferFailure.newBuilder()
            .setTransferId(transfer.getId())
            .setSide(side)
            .setCause(cause)
            .build());
  }
}
