package io.ebbfs.namenode.editlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.namenode.editlog.Schema.Counter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowStoreTest {
  @TempDir Path dir;

  @Test
  void opensWhatWasFormatted() throws Exception {
    String clusterId = RowStore.format(dir, tx -> tx.next(Counter.EPOCH));
    try (RowStore store = RowStore.open(dir);
        Snapshot rows = store.snapshot()) {
      assertThat(rows.get(Schema.FACTS, Schema.Fact.CLUSTER_ID)).isEqualTo(clusterId);
      assertThat(rows.get(Counter.EPOCH)).isEqualTo(1);
    }
  }

  @Test
  void neverFormatsOverData() throws Exception {
    RowStore.format(dir.resolve("used"), tx -> {});
    assertThatThrownBy(() -> RowStore.format(dir.resolve("used"), tx -> {}))
        .hasMessageContaining("already holds a cluster's namespace");
    assertThatThrownBy(() -> RowStore.format(dir, tx -> {}))
        .hasMessageContaining("already holds files");
  }

  @Test
  void anInterruptedFormatCountsForNothing() throws Exception {
    assertThatThrownBy(
            () ->
                RowStore.format(
                    dir,
                    tx -> {
                      throw new IllegalStateException();
                    }))
        .isInstanceOf(IllegalStateException.class);
    assertThatThrownBy(() -> RowStore.open(dir)).hasMessageContaining("holds no namespace");
    RowStore.format(dir, tx -> {});
    assertThat(NameDirectory.isFormatted(dir)).isTrue();
  }

  @Test
  void refusesADirectoryInUse() throws Exception {
    RowStore.format(dir, tx -> {});
    try (RowStore unused = RowStore.open(dir)) {
      assertThatThrownBy(() -> RowStore.open(dir))
          .hasMessageContaining("in use by another namenode");
    }
  }

  @Test
  void refusesANewerFormat() throws Exception {
    RowStore.format(dir, tx -> tx.next(Counter.FORMAT_VERSION));
    assertThatThrownBy(() -> RowStore.open(dir)).hasMessageContaining("run a newer Ebb");
  }

  @Test
  void refusesReadsOnceClosed() throws Exception {
    RowStore.format(dir, tx -> {});
    RowStore store = RowStore.open(dir);
    store.close();
    store.close();
    assertThatThrownBy(store::snapshot).hasMessage("The namenode is stopping.");
  }
}
