package io.ebbfs.namenode.commands;

import static io.ebbfs.proto.AdminState.DECOMMISSION_INPROGRESS;
import static io.ebbfs.proto.AdminState.ENTERING_MAINTENANCE;
import static io.ebbfs.proto.AdminState.IN_MAINTENANCE;
import static io.ebbfs.proto.AdminState.NORMAL;
import static io.ebbfs.proto.AdminState.READ_ONLY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.decommission.Maintenance;
import io.ebbfs.namenode.editlog.Inventories;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.proto.rows.InventoryRow;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MaintenanceTest extends DecisionFixture {
  private void list(String node, long endsMillis) throws IOException {
    refresh(
        "[{'hostName': '%s', 'adminState': 'entering_maintenance', 'maintenanceExpireTimeInMS': %d}]"
            .formatted(node, endsMillis),
        "");
  }

  private long endOf(String id) throws EbbException {
    return row(id).getMaintenance().getEndsMillis();
  }

  private void pass(long millis) throws EbbException {
    nowMillis += millis;
    edit(Maintenance::closeExpired);
  }

  @Test
  void aWindowEndsAtItsLatestEndInTheStateBeforeIt() throws IOException {
    join(4, "");
    readOnly("dn2");
    maintain(1000, "dn1", "dn2");
    edit(
        tx -> {
          Inventories.put(tx, new NodeId("id1"), 0, InventoryRow.newBuilder().addBlocks(1).build());
          return true;
        });
    prove("id1");
    maintain(2000, "dn1");
    assertThat(inventoryPages()).isOne();

    pass(1999);
    assertThat(List.of(state("id1"), state("id2"))).containsExactly(IN_MAINTENANCE, READ_ONLY);
    pass(1);
    assertThat(state("id1")).isEqualTo(NORMAL);
    assertThat(inventoryPages()).isZero();
  }

  private int inventoryPages() throws EbbException {
    return edit(tx -> tx.page(Schema.INVENTORIES, null, null, 10).size());
  }

  @ParameterizedTest
  @ValueSource(longs = {0, -1, 30 * 86_400_000L + 1, Long.MAX_VALUE})
  void aWindowIsPositiveAndBounded(long millis) throws IOException {
    join(1, "");
    assertThatThrownBy(() -> maintain(millis, "dn1")).hasMessageContaining("at most 30 days");
  }

  @Test
  void itSaysWhenTooFewNodesWouldBeLeftForItToBegin() throws IOException {
    join(3, "");
    store(5, THREE_COPIES, "id1", "id2", "id3");

    assertThat(maintain(1000, "dn1").getWarningsList()).isEmpty();
    assertThat(maintain(1000, "dn2").getWarningsList().get(0))
        .contains("dn2 may wait", "maintenance of dn1");
  }

  @Test
  void aWindowFollowsItsEntryWhenThatChanges() throws IOException {
    join(4, "");
    list("dn1", Long.MAX_VALUE);
    assertThat(state("id1")).isEqualTo(ENTERING_MAINTENANCE);
    assertThat(endOf("id1")).isZero();

    list("dn1", nowMillis + 500);
    assertThat(endOf("id1")).isEqualTo(nowMillis + 500);
    maintain(900, "dn1");
    list("dn1", nowMillis + 500);
    assertThat(endOf("id1")).isEqualTo(nowMillis + 900);

    list("dn2", nowMillis + 500);
    assertThat(state("id1")).isEqualTo(NORMAL);
    list("dn2", nowMillis);
    assertThat(state("id2")).isEqualTo(NORMAL);
  }

  @Test
  void aDrainWinsOverAnEntryAndGivesWayWhenItsOwnLineGoes() throws IOException {
    join(4, "");
    String entry = "[{'hostName': 'dn1', 'adminState': 'IN_MAINTENANCE'}]";

    refresh(entry, "dn1");
    assertThat(state("id1")).isEqualTo(DECOMMISSION_INPROGRESS);
    refresh(entry, "");

    assertThat(state("id1")).isEqualTo(ENTERING_MAINTENANCE);
    assertThat(row("id1").hasDrain()).isFalse();
  }

  @Test
  void aListedNodeJoinsInMaintenanceAndTheOneThatItReplacesLeavesIt() throws IOException {
    join(4, "");
    list("dn1", nowMillis + 500);

    assertThat(register(registration("blank", 1, "")).getAdminState())
        .isEqualTo(ENTERING_MAINTENANCE);

    assertThat(state("id1")).isEqualTo(NORMAL);
    assertThat(row("id1").getReplaced()).isTrue();
  }
}
