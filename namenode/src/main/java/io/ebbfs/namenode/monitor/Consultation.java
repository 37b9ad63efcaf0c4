package io.ebbfs.namenode.monitor;

import static io.ebbfs.namenode.editlog.Answers.await;
import static io.ebbfs.proto.ErrorCode.NOT_READY;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.replication.MonitorCore;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** Many short questions to the monitor for one caller, which stop when that caller has gone. */
public record Consultation(MonitorInbox monitor, BooleanSupplier callerHasGone) {
  /** It blocks. */
  public <T> T ask(Function<MonitorCore, T> question) throws EbbException {
    checkCaller();
    return await(monitor.ask(question));
  }

  public void checkCaller() throws EbbException {
    if (callerHasGone.getAsBoolean()) {
      throw new EbbException(NOT_READY, "The call was cancelled.");
    }
  }
}
