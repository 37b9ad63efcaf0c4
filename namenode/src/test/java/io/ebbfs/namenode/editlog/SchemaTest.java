package io.ebbfs.namenode.editlog;

import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.CallId;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.Event;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.PastDrain;
import io.ebbfs.proto.Policy;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.ContentRow;
import io.ebbfs.proto.rows.DrainTally;
import io.ebbfs.proto.rows.ExtentRow;
import io.ebbfs.proto.rows.GarbageRow;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.InventoryRow;
import io.ebbfs.proto.rows.LeaseRow;
import io.ebbfs.proto.rows.NodeRow;
import io.ebbfs.proto.rows.PolicyRow;
import io.ebbfs.proto.rows.PoolRow;
import io.ebbfs.proto.rows.RestampRow;
import io.ebbfs.proto.rows.RetryRow;
import io.ebbfs.proto.rows.RevocationRow;
import io.ebbfs.proto.rows.WebhookRow;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** These bytes are on users' disks. A change to them needs a new format version. */
class SchemaTest {
  @Test
  void countersAndFactsKeepTheirBytes() {
    check(Schema.COUNTERS, Counter.TXID, 258L, "01 54584944", "0000000000000102");
    check(Schema.FACTS, Schema.Fact.CLUSTER_ID, "c", "02 434c55535445525f4944", "63");
    assertThat(Counter.values())
        .extracting(Counter::name)
        .contains(
            "FORMAT_VERSION",
            "TXID",
            "EPOCH",
            "LAST_BLOCK_ID",
            "LAST_INODE_ID",
            "INODES",
            "GARBAGE_RECLAIMED",
            "GARBAGE_QUEUED",
            "PROOF_BARRIER_TXID",
            "LAST_POLICY_ID",
            "POLICY_CHANGES",
            "RESTAMPING",
            "NEXT_RESTAMP",
            "LAST_EVENT_ID",
            "LAST_PAST_DRAIN_ID",
            "LAST_DRAIN_REQUEST",
            "DRAINS_COMPLETED",
            "MOVE_LIMIT",
            "BALANCER_THRESHOLD",
            "BUCKETS",
            "LAST_PIN",
            "LAST_RULE_ID",
            "LAST_OUTBOX_NUMBER");
  }

  @Test
  void blocksAndNodesKeepTheirBytes() {
    check(
        Schema.BLOCKS,
        new BlockId(7),
        BlockRow.newBuilder().setContent(2).setReplication(3).setLength(4).addMembers("n").build(),
        "03 0000000000000007",
        "0802 1003 1804 22016e");
    check(
        Schema.NODES,
        new NodeId("n"),
        NodeRow.newBuilder()
            .setHostname("h")
            .setAdminState(AdminState.DECOMMISSIONED)
            .setDead(true)
            .build(),
        "04 6e",
        "120168 1802 2801");
  }

  @Test
  void theTreeKeepsItsBytes() {
    InodeRow inode =
        InodeRow.newBuilder()
            .setId(1)
            .setModifiedMillis(2)
            .setOwner("o")
            .setGroup("g")
            .setMode(5)
            .setContent(6)
            .setLength(7)
            .setReplication(8)
            .setBlockSize(9)
            .setOpen(true)
            .setLevelsBelow(11)
            .setPathBytesBelow(12)
            .build();
    check(
        Schema.ENTRIES,
        new EntryKey(1, "é"),
        inode,
        "05 0000000000000001 c3a9",
        "0801 1002 1a016f 220167 2805 3006 3807 4008 4809 5001 580b 600c");
    check(Schema.INODES, 2L, new EntryKey(1, "a"), "06 0000000000000002", "0000000000000001 61");
    check(
        Schema.CONTENTS,
        2L,
        ContentRow.newBuilder()
            .setReferences(1)
            .setReplication(2)
            .setInode(3)
            .setSealedBlocks(4)
            .build(),
        "07 0000000000000002",
        "0801 1002 1803 2004");
    check(
        Schema.EXTENTS,
        new ExtentKey(2, 256),
        ExtentRow.newBuilder().setBlock(1).setLength(2).build(),
        "08 0000000000000002 0000000000000100",
        "0801 1002");
  }

  @Test
  void workInProgressKeepsItsBytes() {
    LeaseRow lease =
        LeaseRow.newBuilder()
            .setClient("c")
            .setLastBlock(2)
            .setLastLength(0)
            .setEnded(true)
            .setTarget(LeaseRow.Target.newBuilder().setDirectory(1).setName("a").setOverwrite(true))
            .build();
    check(
        Schema.LEASES,
        2L,
        lease,
        "09 0000000000000002",
        "0a0163 1002 1800 2001 2a07 0801 120161 1801");
    check(
        Schema.GARBAGE,
        1L,
        GarbageRow.newBuilder().setDirectory(5).setAfterName("a").build(),
        "0a 0000000000000001",
        "0805 1a0161");
    check(
        Schema.GARBAGE,
        2L,
        GarbageRow.newBuilder().setContent(5).setAfterOffset(6).build(),
        "0a 0000000000000002",
        "1005 2006");
    CallId call = CallId.newBuilder().setClient("c").setNumber(9).build();
    check(
        Schema.RETRIES,
        call,
        RetryRow.newBuilder()
            .setTxid(1)
            .setResponse(Empty.getDefaultInstance().toByteString())
            .build(),
        "0b 63 0000000000000009",
        "0801 1200");
    check(
        Schema.RETRIES,
        call,
        RetryRow.newBuilder().setFailure(Failure.newBuilder().setCode(NOT_FOUND)).build(),
        "0b 63 0000000000000009",
        "1a02 0802");
  }

  @Test
  void poolsAndPoliciesKeepTheirBytes() {
    check(
        Schema.POOLS,
        "p",
        PoolRow.newBuilder().setWeight(100).setPending(true).build(),
        "0d 70",
        "0864 1001");
    Policy.Builder policy = Policy.newBuilder().setStrict(true);
    policy.addSharesBuilder().setPool("p").setWeight(3);
    check(
        Schema.POLICIES,
        2,
        PolicyRow.newBuilder().setDirectory(1).setPolicy(policy).build(),
        "0e 0000000000000002",
        "0801 1209 0a05 0a0170 1003 1001");
    check(
        Schema.ENTRIES,
        new EntryKey(1, "a"),
        InodeRow.newBuilder().setPolicy(2).setPolicyChanges(3).build(),
        "05 0000000000000001 61",
        "800102 880103");
    check(
        Schema.CONTENTS,
        1L,
        ContentRow.newBuilder().setPolicy(2).build(),
        "07 0000000000000001",
        "3002");
    check(
        Schema.BLOCKS,
        new BlockId(1),
        BlockRow.newBuilder().setPolicy(2).build(),
        "03 0000000000000001",
        "2802");
    check(
        Schema.GARBAGE,
        1L,
        GarbageRow.newBuilder().setRestamps(Empty.getDefaultInstance()).build(),
        "0a 0000000000000001",
        "3a00");
    check(
        Schema.RESTAMPS,
        5L,
        RestampRow.newBuilder()
            .setPolicy(1)
            .setChange(2)
            .setAfterName("a")
            .setAfterOffset(4)
            .setNext(6)
            .build(),
        "13 0000000000000005",
        "0801 1002 1a0161 2004 2806");
  }

  @Test
  void eventsAndWebhooksKeepTheirBytes() {
    Event event =
        Event.newBuilder()
            .setId(1)
            .setMillis(2)
            .setWho("w")
            .setKind(Event.Kind.DRAIN_COMPLETED)
            .setTarget("t")
            .setWhat("x")
            .build();
    check(Schema.EVENTS, 1L, event, "0f 0000000000000001", "0801 1002 1a0177 2005 2a0174 320178");
    check(
        Schema.WEBHOOKS,
        "k",
        WebhookRow.newBuilder().setTriedThrough(9).addOwed(3).addOwed(4).build(),
        "14 6b",
        "0809 1202 0304");
    check(
        Schema.REVOCATIONS,
        "id:k",
        RevocationRow.newBuilder().setIssuedBefore(3).setNeededUntil(4).build(),
        "19 69643a6b",
        "0803 1004");
  }

  @Test
  void drainsAndMaintenanceKeepTheirBytes() {
    PastDrain past =
        PastDrain.newBuilder()
            .setId(1)
            .setNode(NodeAddress.newBuilder().setId("n").setPool("p"))
            .setHostname("h")
            .setEnding(PastDrain.Ending.GIVEN_UP)
            .setStartedByValue(1)
            .setStartedMillis(6)
            .setEndedMillis(7)
            .setBlocksTotal(8)
            .setBytesTotal(9)
            .setBlocksMoved(10)
            .setBytesMoved(11)
            .setHeldBack(true)
            .build();
    check(
        Schema.PAST_DRAINS,
        1L,
        past,
        "10 0000000000000001",
        "0801 1206 0a016e 3a0170 1a0168 2002 2801 3006 3807 4008 4809 500a 580b 6001");
    check(
        Schema.DRAIN_TALLIES,
        new NodeId("n"),
        DrainTally.newBuilder()
            .setStartedMillis(1)
            .setBlocksMoved(2)
            .setBytesMoved(3)
            .setFailedCopies(4)
            .build(),
        "11 6e",
        "0801 1002 1803 2004");
    check(
        Schema.INVENTORIES,
        new InventoryKey(new NodeId("n"), 2),
        InventoryRow.newBuilder().addBlocks(3).addBlocks(4).build(),
        "12 6e 00000002",
        "0a02 0304");
    NodeRow.Builder node = NodeRow.newBuilder().setAdminState(AdminState.IN_MAINTENANCE);
    node.getDrainBuilder()
        .setPaused(true)
        .setVerify(true)
        .setRequest(9)
        .setLimit(10)
        .setHeldBack(true);
    node.getMaintenanceBuilder().setStartedMillis(2).setEndsMillis(3);
    check(
        Schema.NODES,
        new NodeId("n"),
        node.build(),
        "04 6e",
        "1805 220a 3801 4001 4809 500a 5801 4204 1002 1803");
  }

  static <K, V> void check(Table<K, V> table, K key, V value, String keyHex, String valueHex) {
    assertThat(table.encodeKey(key)).isEqualTo(bytes(keyHex));
    assertThat(table.decodeKey(bytes(keyHex))).isEqualTo(key);
    assertThat(table.values().encoder().apply(value)).isEqualTo(bytes(valueHex));
    assertThat(table.values().decoder().apply(bytes(valueHex))).isEqualTo(value);
  }

  private static byte[] bytes(String hex) {
    return HexFormat.of().parseHex(hex.replace(" ", ""));
  }
}
