package io.ebbfs.namenode.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.hosts.HostsLists;
import io.ebbfs.proto.rows.HostsRow;
import org.junit.jupiter.api.Test;

class AppliedHostsTest {
  @Test
  void listsThatWereNeverCommittedAreNotTakenForTheNextOnes() throws EbbException {
    AppliedHosts applied = new AppliedHosts();
    HostsRow.Builder lost = HostsRow.newBuilder().addFiles("dfs.include");
    lost.addIncludedBuilder().setHost("dn1");
    try (RowStore store = RowStore.inMemory("cluster", tx -> {})) {
      assertThatThrownBy(
              () ->
                  store.commit(
                      tx -> {
                        AppliedHosts.put(tx, lost.build());
                        assertThat(applied.in(tx).admitsAll()).isFalse();
                        throw new IllegalStateException("the append fails");
                      }))
          .isInstanceOf(IllegalStateException.class);
      store.commit(tx -> AppliedHosts.put(tx, HostsLists.EMPTY.toRow()));

      try (Snapshot rows = store.snapshot()) {
        assertThat(applied.in(rows).admitsAll()).isTrue();
      }
    }
  }
}
