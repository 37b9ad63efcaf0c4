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
      List<Event> page = EventLog.pageAfter(rows, -7);
      while (!page.isEmpty()) {
        assertThat(page).hasSize(1000).allSatisfy(event -> ids.add(event.getId()));
        page = EventLog.pageAfter(rows, ids.get(ids.size() - 1));
      }

      assertThat(ids).isEqualTo(LongStream.rangeClosed(6, 10_005).boxed().toList());
      assertThat(rows.get(Schema.EVENTS, 5L)).isNull();
      assertThat(EventLog.pageAfter(rows, Long.MAX_VALUE)).isEmpty();
    }
  }
}
