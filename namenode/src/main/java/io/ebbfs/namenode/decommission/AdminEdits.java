package io.ebbfs.namenode.decommission;

import static io.ebbfs.namenode.editlog.Answers.await;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.rpc.Replies;
import io.ebbfs.common.text.Printable;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.events.Recorder;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.namenode.replication.DrainProgress;
import io.ebbfs.proto.Outcome;
import java.io.IOException;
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

  private final NamespaceWriter writer;
  private final MonitorInbox monitor;
  private final Recorder events;

  public AdminEdits(NamespaceWriter writer, MonitorInbox monitor) {
    this.writer = writer;
    this.monitor = monitor;
    this.events = new Recorder(writer);
  }

  /** Blocks. The drains' counts are saved first, as the decision may end a drain. */
  public <T> T submit(Decision<T> decision) throws EbbException {
    record Look(Census census, Map<NodeId, DrainProgress> drains) {}
    Look look =
        await(monitor.ask(core -> new Look(core.inspector().census(), core.inspector().drains())));
    return monitor.awaitApplied(
        writer.submit(
            tx -> {
              look.drains().forEach((node, drain) -> DrainEdits.saveTally(tx, node, drain.tally()));
              return decision.decide(tx, look.census());
            }));
  }

  /** Runs a command. If it fails for good, that becomes an event. */
  public <T> T audited(String who, String command, List<String> targets, Replies.Work<T> work)
      throws IOException {
    return events.notingRefusal(who, command, String.join(" ", targets), work);
  }

  /** For an outcome that has been committed. */
  public static Outcome logged(Outcome outcome) {
    outcome.getChangesList().forEach(change -> LOG.info("{}", Printable.of(change)));
    return outcome;
  }
}
