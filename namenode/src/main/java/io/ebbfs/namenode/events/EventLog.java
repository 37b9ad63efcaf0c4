package io.ebbfs.namenode.events;

import com.google.common.base.Ascii;
import io.ebbfs.common.text.Redacted;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.Event;
import java.util.List;
import java.util.Map;

/** An event is written in the edit that it tells of, so there is one exactly if that committed. */
public final class EventLog {
  /** Who did what no operator asked for at that moment. */
  public static final String NAMENODE = "namenode";

  public static final int LONGEST_PAGE = 1000;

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

  /** The oldest events that are kept and come after {@code id}. */
  public static List<Event> pageAfter(View view, long id, int limit) {
    long last = view.get(Counter.LAST_EVENT_ID);
    // Starting at the first that is kept spares the scan the tombstones of the others.
    long from = Math.max(Math.min(id, last), Math.max(0, last - KEPT)) + 1;
    return page(view, from, limit);
  }

  /** The newest events that are kept and come before {@code id}, oldest first. */
  public static List<Event> pageBefore(View view, long id, int limit) {
    long last = view.get(Counter.LAST_EVENT_ID);
    long end = Math.min(Math.max(id, 0), last + 1);
    long from = Math.max(end - limit, Math.max(0, last - KEPT) + 1);
    return from < end ? page(view, from, (int) (end - from)) : List.of();
  }

  private static List<Event> page(View view, long from, int limit) {
    return view.page(Schema.EVENTS, from, null, limit).stream().map(Map.Entry::getValue).toList();
  }

  private static String bounded(String text) {
    return Ascii.truncate(Redacted.of(text), MAX_TEXT, "...");
  }
}
