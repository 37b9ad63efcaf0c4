package io.ebbfs.namenode.monitor;

import static io.ebbfs.namenode.editlog.Answers.await;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.Epochs;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Schema.Fact;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Event;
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

  public SafeModeStatus apply(Action action, String who) throws EbbException {
    boolean leaving = action == Action.LEAVE || action == Action.FORCE_EXIT;
    if (leaving || action == Action.ENTER) {
      await(writer.submit(tx -> hold(tx, action, who)));
    }
    if (leaving) {
      monitor.tell(MonitorCore::finishStarting);
    }
    SafeModeStatus status = await(monitor.ask(core -> core.safeMode().status()));
    if (leaving && status.getOn()) {
      throw new EbbException(ErrorCode.REFUSED, "Safe mode stays on. %s", status.getReason());
    }
    return status;
  }

  private static boolean hold(Transaction tx, Action action, String who) {
    boolean held = action == Action.ENTER;
    String what = held ? "Entered safe mode." : "Lifted the hold on safe mode.";
    if (action == Action.FORCE_EXIT && tx.get(Schema.FACTS, Fact.OUT_OF_DATE) != null) {
      Epochs.giveUpLaterEdits(tx);
      what = "Forced the exit from safe mode, giving up what came after the backup.";
    }
    EventLog.append(tx, who, Event.Kind.SAFE_MODE_SET, "", what);
    tx.put(Schema.COUNTERS, Counter.SAFE_MODE, held ? 1L : 0L);
    return held;
  }
}
