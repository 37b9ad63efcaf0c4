package io.ebbfs.namenode.events;

import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.proto.Event;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EventLogTest {
  @Test
  void theLastTenThousandAreKeptAndComeInPages(@TempDir Path dir) throws EbbException {
    RowStore.format(
        dir,
        tx ->
            IntStream.range(0, 10_005)
                .forEach(i -> EventLog.append(tx, "me", Event.Kind.BACKED_UP, "", "")));
    try (RowStore store = RowStore.open(dir);
        Snapshot rows = store.snapshot()) {
      List<Long> ids = new ArrayList<>();
      List<Event> page = EventLog.pageAfter(rows, -7, EventLog.LONGEST_PAGE);
      while (!page.isEmpty()) {
        assertThat(page).hasSize(1000).allSatisfy(event -> ids.add(event.getId()));
        page = EventLog.pageAfter(rows, ids.get(ids.size() - 1), EventLog.LONGEST_PAGE);
      }

      assertThat(ids).isEqualTo(LongStream.rangeClosed(6, 10_005).boxed().toList());
      assertThat(rows.get(Schema.EVENTS, 5L)).isNull();
      assertThat(EventLog.pageAfter(rows, Long.MAX_VALUE, EventLog.LONGEST_PAGE)).isEmpty();

      long first = ids.get(0);
      long last = ids.get(ids.size() - 1);
      assertThat(EventLog.pageAfter(rows, first, 2))
          .extracting(Event::getId)
          .containsExactly(first + 1, first + 2);
      assertThat(EventLog.pageBefore(rows, Long.MAX_VALUE, 2))
          .extracting(Event::getId)
          .containsExactly(last - 1, last);
      assertThat(EventLog.pageBefore(rows, first + 2, 5))
          .extracting(Event::getId)
          .containsExactly(first, first + 1);
      assertThat(EventLog.pageBefore(rows, first, 5)).isEmpty();
      assertThat(EventLog.pageBefore(rows, Long.MIN_VALUE, 5)).isEmpty();
    }
  }
}
