package io.ebbfs.datanode.heartbeat;

import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.common.EbbException;
import io.ebbfs.datanode.store.ReplicaStore;
import io.ebbfs.datanode.transfer.TransferOrder;
import io.ebbfs.datanode.transfer.Transfers;
import io.ebbfs.proto.Command;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.Transfer;
import io.ebbfs.proto.TransferFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out one session's commands, without waiting for them. */
final class Commands {
  private static final Logger LOG = LoggerFactory.getLogger(Commands.class);

  private final ReplicaStore store;
  private final Transfers transfers;
  private final Consumer<TransferFailure> failures;
  private final List<CompletableFuture<?>> running = new ArrayList<>();
  private volatile boolean sessionEnded;

  Commands(ReplicaStore store, Transfers transfers, Consumer<TransferFailure> failures) {
    this.store = store;
    this.transfers = transfers;
    this.failures = failures;
  }

  /**
   * Starts a command. Only copies and deletes expire: the others are safe at any time, and the
   * namenode could not be told that they were dropped.
   *
   * @throws EbbException if the command ends the session or, as REFUSED, the datanode's run
   */
  void obey(Command command, long startByNanos) throws EbbException {
    switch (command.getAction()) {
      case DNA_TRANSFER -> transfers.send(command.getTarget(), orders(command, startByNanos));
      case DNA_WITHDRAW -> {
        Set<Long> ids = Set.copyOf(command.getIdsList());
        // A copy from an earlier session may still be running under the same id.
        transfers.withdraw(
            order -> order.failures() == failures && ids.contains(order.transfer().getId()));
      }
      case DNA_INVALIDATE ->
          delete(command, () -> !sessionEnded && System.nanoTime() - startByNanos <= 0);
      case DNA_RECOVERBLOCK -> forEachBlock(command, store::recover);
      case DNA_VERIFY -> store.verify(command.getIdsList(), () -> !sessionEnded);
      case DNA_REGISTER ->
          throw new EbbException(NOT_READY, "The namenode asked this datanode to register again.");
      case DNA_SHUTDOWN ->
          throw new EbbException(
              REFUSED, "The namenode stopped this datanode: %s", command.getReason());
      default -> LOG.warn("Ignoring the unknown command {}", command.getActionValue());
    }
  }

  void refuseCopies(boolean refuse) {
    store.refuseCopies(refuse);
  }

  /** Answers a command from a namenode whose epoch has passed. */
  void refuse(Command command) {
    if (command.getAction() == Command.Action.DNA_INVALIDATE) {
      delete(command, () -> false);
    }
    Failure cause =
        new EbbException(REFUSED, "The datanode has seen a namenode of a later epoch.").toFailure();
    orders(command, 0).forEach(order -> order.fail(TransferFailure.Side.UNKNOWN, cause));
  }

  private List<TransferOrder> orders(Command command, long startByNanos) {
    List<TransferOrder> orders = new ArrayList<>(command.getTransfersCount());
    long now = System.nanoTime();
    for (Transfer transfer : command.getTransfersList()) {
      orders.add(new TransferOrder(transfer, now, startByNanos, failures));
    }
    return orders;
  }

  private void delete(Command command, BooleanSupplier stillWanted) {
    forEachBlock(command, block -> store.delete(block, stillWanted));
  }

  private void forEachBlock(Command command, LongFunction<CompletionStage<?>> action) {
    CompletableFuture<?>[] steps = new CompletableFuture<?>[command.getIdsCount()];
    store
        .wakeups()
        .batch(
            () -> {
              for (int i = 0; i < steps.length; i++) {
                steps[i] = action.apply(command.getIds(i)).toCompletableFuture();
              }
            });
    running.removeIf(CompletableFuture::isDone);
    running.add(CompletableFuture.allOf(steps));
  }

  /** Drops paced copies and what has not started. Completes when the rest is done, copies aside. */
  CompletableFuture<?> end() {
    sessionEnded = true;
    running.add(transfers.dropWaitingAndPaced().toCompletableFuture());
    return CompletableFuture.allOf(running.toArray(CompletableFuture<?>[]::new))
        .exceptionally(failure -> null);
  }
}
