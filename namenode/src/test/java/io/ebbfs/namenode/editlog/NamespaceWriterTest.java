package io.ebbfs.namenode.editlog;

import static io.ebbfs.proto.ErrorCode.REFUSED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.codahale.metrics.MetricRegistry;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.events.EventLog;
import io.ebbfs.namenode.events.Recorder;
import io.ebbfs.proto.Event;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NamespaceWriterTest {
  @TempDir Path dir;
  private final List<Edit> edits = new CopyOnWriteArrayList<>();
  private Consumer<Edit> listener = edits::add;
  private final AtomicLong freeBytes = new AtomicLong(Long.MAX_VALUE);
  private RowStore store;
  private NamespaceWriter writer;

  @BeforeEach
  void formatAndOpen() throws Exception {
    RowStore.format(dir, tx -> {});
    open();
  }

  private void open() throws Exception {
    store = RowStore.open(dir, freeBytes::get);
    writer =
        new NamespaceWriter(
            store, InstantSource.system(), edit -> listener.accept(edit), new MetricRegistry());
  }

  @AfterEach
  void close() {
    writer.close();
    store.close();
  }

  @Test
  void aFullDiskRefusesEditsWholeAndTheWriterGoesOnWhenThereIsRoom() {
    freeBytes.set(4096);

    assertThat(writer.submit(tx -> tx.next(Counter.EPOCH)))
        .failsWithin(Duration.ofSeconds(30))
        .withThrowableThat()
        .withMessageContaining("disk is full");
    assertThat(writer.submit(tx -> tx.get(Counter.EPOCH)).join()).isZero();
    freeBytes.set(1 << 30);

    assertThat(writer.submit(tx -> tx.next(Counter.EPOCH)).join()).isEqualTo(1);
  }

  @Test
  void aFullDiskFailsNoActionWhoseOnlyEditIsItsEvent() {
    Recorder events = new Recorder(writer);
    freeBytes.set(4096);
    events.record("me", Event.Kind.BACKED_UP, "", "lost");
    freeBytes.set(1 << 30);
    events.record("me", Event.Kind.BACKED_UP, "", "kept");

    assertThat(writer.submit(tx -> EventLog.pageAfter(tx, 0, EventLog.LONGEST_PAGE)).join())
        .extracting(Event::getWhat)
        .containsExactly("kept");
  }

  @Test
  void waitingOperationsShareOneEditAndSeeEachOther() {
    CompletableFuture<Boolean> gate = new CompletableFuture<>();
    CompletableFuture<Boolean> first = writer.submit(tx -> gate.join());
    List<CompletableFuture<Long>> answers =
        IntStream.range(0, 3).mapToObj(i -> writer.submit(tx -> tx.next(Counter.EPOCH))).toList();
    gate.complete(true);
    assertThat(first.join()).isTrue();
    assertThat(answers).extracting(CompletableFuture::join).containsExactly(1L, 2L, 3L);
    assertThat(edits).singleElement().satisfies(edit -> assertThat(edit.changes()).hasSize(3));
  }

  @Test
  void aRefusedOperationLeavesNothingAndSparesItsBatch() {
    CompletableFuture<Boolean> gate = new CompletableFuture<>();
    CompletableFuture<Long> before = writer.submit(tx -> gate.join() ? tx.next(Counter.EPOCH) : 0);
    CompletableFuture<Long> refused =
        writer.submit(
            tx -> {
              throw new EbbException(REFUSED, "No %d.", tx.next(Counter.EPOCH));
            });
    CompletableFuture<Long> unchanged =
        writer.submit(
            tx -> {
              throw new IllegalStateException();
            });
    CompletableFuture<Long> after = writer.submit(tx -> tx.next(Counter.EPOCH));
    gate.complete(true);
    assertThat(before.join()).isEqualTo(1);
    assertThatThrownBy(refused::join).hasRootCauseMessage("No 2.");
    assertThatThrownBy(unchanged::join).hasRootCauseInstanceOf(IllegalStateException.class);
    assertThat(after.join()).isEqualTo(2);
    assertThat(edits.get(0).changes()).hasSize(2);
  }

  @Test
  void aScanMergesTheBatchWithTheStoreAndKeepsToItsRange() {
    writer.submit(tx -> link(tx, 1, 3, 4, 7)).join();
    List<Long> seen =
        writer
            .submit(
                tx -> {
                  link(tx, 0, 2, 6, 8);
                  tx.delete(Schema.INODES, 3L);
                  return tx.page(Schema.INODES, 1L, 6L, 10).stream()
                      .map(Map.Entry::getKey)
                      .toList();
                })
            .join();
    assertThat(seen).containsExactly(1L, 2L, 4L);
  }

  @Test
  void aSnapshotDoesNotSeeLaterEdits() throws Exception {
    try (Snapshot rows = store.snapshot()) {
      writer.submit(tx -> link(tx, 1)).join();
      assertThat(rows.get(Schema.INODES, 1L)).isNull();
      assertThat(rows.page(Schema.INODES, null, null, 10)).isEmpty();
    }
  }

  @Test
  void transactionIdsGoOnAfterARestart() throws Exception {
    writer.submit(tx -> tx.next(Counter.EPOCH)).join();
    close();
    assertThatThrownBy(writer.submit(tx -> 1)::join)
        .hasRootCauseMessage("The namenode is stopping.");
    open();
    assertThat(writer.submit(tx -> tx.next(Counter.EPOCH)).join()).isEqualTo(2);
    assertThat(edits).extracting(Edit::txid).containsExactly(2L, 3L);
  }

  @Test
  void stopsWhenAnEditCannotBeApplied() {
    listener =
        edit -> {
          throw new IllegalStateException("broken");
        };
    assertThatThrownBy(writer.submit(tx -> tx.next(Counter.EPOCH))::join)
        .hasRootCauseMessage("The namenode stopped during the call.");
    assertThatThrownBy(writer.ended()::join).hasRootCauseMessage("broken");
    assertThat(writer.submit(tx -> 1)).isCompletedExceptionally();
  }

  private static int link(Transaction tx, long... ids) {
    for (long id : ids) {
      tx.put(Schema.INODES, id, new EntryKey(1, "a"));
    }
    return ids.length;
  }
}
