package io.ebbfs.namenode.decommission;

import static io.ebbfs.namenode.editlog.Answers.await;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.text.Printable;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.namenode.replication.DrainProgress;
import io.ebbfs.proto.Event.Kind;
import io.ebbfs.proto.Outcome;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Submits operators' decisions to the writer, and keeps the record of those that are refused. */
public final class AdminEdits {
  private static final Logger LOG = LoggerFactory.getLogger(AdminEdits.class);

  /** A plain function of the rows and the monitor's totals. */
  @FunctionalInterface
  public interface Decision<T> {
    T decide(Transaction tx, Census census) throws EbbException;
  }

  /** All that is done for one call. */
  @FunctionalInterface
  public interface Attempt<T> {
    T run() throws EbbException;
  }

  private final NamespaceWriter writer;
  private final MonitorInbox monitor;

  public AdminEdits(NamespaceWriter writer, MonitorInbox monitor) {
    this.writer = writer;
    this.monitor = monitor;
  }

  /** Blocks. The drains' counts are saved first, as the decision may end a drain. */
  public <T> T submit(Decision<T> decision) throws EbbException {
    record Look(Census census, Map<NodeId, DrainProgress> drains) {}
    Look look =
        await(monitor.ask(core -> new Look(core.inspector().census(), core.inspector().drains())));
    return await(
        writer.submit(
            tx -> {
              look.drains().forEach((node, drain) -> DrainEdits.saveTally(tx, node, drain.tally()));
              return decision.decide(tx, look.census());
            }));
  }

  /** Runs a command. If it fails for good, that becomes an event. */
  public <T> T audited(String who, String command, List<String> targets, Attempt<T> attempt)
      throws EbbException {
    try {
      return attempt.run();
    } catch (EbbException refusal) {
      if (!refusal.isRetryable()) {
        String what = command + ": " + refusal.getMessage();
        // The refusal is the answer, even if a full disk keeps it off the record.
        writer
            .submit(
                tx -> {
                  EventLog.append(tx, who, Kind.REFUSED, String.join(" ", targets), what);
                  return true;
                })
            .exceptionally(failure -> false)
            .join();
      }
      throw refusal;
    }
  }

  /** For an outcome that has been committed. */
  public static Outcome logged(Outcome outcome) {
    outcome.getChangesList().forEach(change -> LOG.info("{}", Printable.of(change)));
    return outcome;
  }
}
