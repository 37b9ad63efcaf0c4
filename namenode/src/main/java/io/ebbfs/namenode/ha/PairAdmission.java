package io.ebbfs.namenode.ha;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.admission.Admission;
import io.ebbfs.namenode.admission.Registrar;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Registration;
import java.util.concurrent.CompletableFuture;

/** The active registers datanodes. The standby takes those that the active has registered. */
public final class PairAdmission implements Admission {
  private final RoleKeeper keeper;
  private final Registrar registrar;
  private final Admission ofActive;

  public PairAdmission(RoleKeeper keeper, Registrar registrar, Admission ofActive) {
    this.keeper = keeper;
    this.registrar = registrar;
    this.ofActive = ofActive;
  }

  @Override
  public CompletableFuture<?> admit(Registration registration) {
    try {
      Term term = keeper.serving();
      // A refusal ends the datanode's run, so it must not come from rows that are out of date.
      return ofActive
          .admit(registration)
          .exceptionallyCompose(
              refusal -> CompletableFuture.failedFuture(term.mayAnswer() ? refusal : notYet()));
    } catch (EbbException standby) {
      return registrar.isRecorded(registration) && keeper.standsByFor(registration)
          ? CompletableFuture.allOf()
          : CompletableFuture.failedFuture(notYet());
    }
  }

  private static EbbException notYet() {
    return new EbbException(
        ErrorCode.NOT_READY, "The active namenode has yet to register this datanode.");
  }
}
