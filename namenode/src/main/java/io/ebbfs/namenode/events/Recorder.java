package io.ebbfs.namenode.events;

import static io.ebbfs.namenode.editlog.Answers.await;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.Replies;
import io.ebbfs.common.text.Printable;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Event;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Records admin actions that make no edit of their own. Some are the way out of a full disk, so an
 * event that cannot be written is logged and fails nothing. The methods block.
 */
public final class Recorder {
  private static final Logger LOG = LoggerFactory.getLogger(Recorder.class);

  private final NamespaceWriter writer;

  public Recorder(NamespaceWriter writer) {
    this.writer = writer;
  }

  public void record(String who, Event.Kind kind, String target, String what) {
    try {
      await(
          writer.submit(
              tx -> {
                EventLog.append(tx, who, kind, target, what);
                return true;
              }));
    } catch (EbbException e) {
      LOG.atLevel(e.code() == ErrorCode.STANDBY ? Level.INFO : Level.WARN)
          .log(
              "Cannot record this {} event of {}: {} {}",
              kind,
              Printable.of(who),
              Printable.of(what),
              e.getMessage());
    }
  }

  /** Runs an action, and records it if it is refused for good. */
  public <T> T notingRefusal(String who, String action, String target, Replies.Work<T> work)
      throws IOException {
    try {
      return work.run();
    } catch (EbbException e) {
      if (!e.isRetryable()) {
        record(who, Event.Kind.REFUSED, target, action + ": " + e.getMessage());
      }
      throw e;
    }
  }
}
