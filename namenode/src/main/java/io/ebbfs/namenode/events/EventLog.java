package io.ebbfs.namenode.events;

import com.google.common.base.Ascii;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.proto.Event;

/** An event is written in the edit that it tells of, so there is one exactly if that committed. */
public final class EventLog {
  /** Who did what no operator asked for at that moment. */
  public static final String NAMENODE = "namenode";

  static final int KEPT = 10_000;
  private static final int MAX_TEXT = 2000;

  private EventLog() {}

  public static void append(
      Transaction tx, String who, Event.Kind kind, String target, String what) {
    long id = tx.next(Counter.LAST_EVENT_ID);
    tx.put(
        Schema.EVENTS,
        id,
        Event.newBuilder()
            .setId(id)
            .setMillis(tx.nowMillis())
            .setWho(bounded(who))
            .setKind(kind)
            .setTarget(bounded(target))
            .setWhat(bounded(what))
            .build());
    if (id > KEPT) {
      tx.delete(Schema.EVENTS, id - KEPT);
    }
  }

  private static String bounded(String text) {
    return Ascii.truncate(text, MAX_TEXT, "...");
  }
}
