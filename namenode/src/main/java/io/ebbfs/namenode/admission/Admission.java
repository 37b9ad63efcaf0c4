package io.ebbfs.namenode.admission;

import io.ebbfs.proto.Registration;
import java.util.concurrent.CompletableFuture;

/** Decides whether a datanode may open a session. */
@FunctionalInterface
public interface Admission {
  /** Completes once the monitor has been told of the node's row, or fails with the refusal. */
  CompletableFuture<?> admit(Registration registration);
}
