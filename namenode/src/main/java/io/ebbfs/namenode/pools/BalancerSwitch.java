package io.ebbfs.namenode.pools;

import static io.ebbfs.namenode.editlog.Answers.await;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.proto.BalanceRequest;
import io.ebbfs.proto.BalancerStatus;
import io.ebbfs.proto.Event;

/** Starts and stops the balancer. It is journaled, so a run goes on after a restart. */
public final class BalancerSwitch {
  private static final double LEAST_POINTS = 0.1;
  private static final double MILLIONTHS_PER_POINT = 10_000;

  private final NamespaceWriter writer;
  private final MonitorInbox monitor;

  public BalancerSwitch(NamespaceWriter writer, MonitorInbox monitor) {
    this.writer = writer;
    this.monitor = monitor;
  }

  public BalancerStatus apply(BalanceRequest request, String who) throws EbbException {
    if (request.getAction() == BalanceRequest.Action.START) {
      await(writer.submit(tx -> start(tx, request.getThreshold(), who)));
    } else if (request.getAction() == BalanceRequest.Action.STOP) {
      await(writer.submit(tx -> stop(tx, who)));
    }
    return await(monitor.ask(core -> core.inspector().balancer()));
  }

  public static boolean start(Transaction tx, double points, String who) throws EbbException {
    if (!(points >= LEAST_POINTS && points <= 100)) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "The balancer's threshold cannot be %s; give one from %s to 100.",
          points,
          LEAST_POINTS);
    }
    boolean running = tx.get(Counter.BALANCER_THRESHOLD) != 0;
    tx.put(Schema.COUNTERS, Counter.BALANCER_THRESHOLD, Math.round(points * MILLIONTHS_PER_POINT));
    String what =
        "The balancer %s with a threshold of %s points."
            .formatted(running ? "goes on" : "starts", points);
    EventLog.append(tx, who, Event.Kind.BALANCER_STARTED, "", what);
    return running;
  }

  public static boolean stop(Transaction tx, String who) {
    boolean running = tx.get(Counter.BALANCER_THRESHOLD) != 0;
    if (running) {
      tx.put(Schema.COUNTERS, Counter.BALANCER_THRESHOLD, 0L);
      EventLog.append(tx, who, Event.Kind.BALANCER_ENDED, "", "The balancer was stopped.");
    }
    return running;
  }
}
