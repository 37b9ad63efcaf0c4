package io.ebbfs.namenode.monitor;

import static io.ebbfs.namenode.editlog.Answers.await;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Schema.Fact;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.SafeModeRequest.Action;
import io.ebbfs.proto.SafeModeStatus;

/** An operator's hold on safe mode. It is journaled, so a restart does not lift it. */
public final class SafeModeSwitch {
  private final NamespaceWriter writer;
  private final MonitorInbox monitor;

  public SafeModeSwitch(NamespaceWriter writer, MonitorInbox monitor) {
    this.writer = writer;
    this.monitor = monitor;
  }

  public SafeModeStatus apply(Action action) throws EbbException {
    if (action == Action.ENTER || action == Action.LEAVE) {
      await(writer.submit(tx -> hold(tx, action == Action.ENTER)));
    }
    if (action == Action.LEAVE) {
      monitor.tell(MonitorCore::finishStarting);
    }
    return await(monitor.ask(core -> core.safeMode().status()));
  }

  private static boolean hold(Transaction tx, boolean held) throws EbbException {
    String outOfDate = tx.get(Schema.FACTS, Fact.OUT_OF_DATE);
    if (!held && outOfDate != null) {
      throw new EbbException(ErrorCode.REFUSED, "Safe mode cannot end: %s", outOfDate);
    }
    tx.put(Schema.COUNTERS, Counter.SAFE_MODE, held ? 1L : 0L);
    return held;
  }
}
