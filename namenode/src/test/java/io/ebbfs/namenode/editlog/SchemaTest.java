package io.ebbfs.namenode.editlog;

import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.CallId;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.ContentRow;
import io.ebbfs.proto.rows.ExtentRow;
import io.ebbfs.proto.rows.GarbageRow;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.LeaseRow;
import io.ebbfs.proto.rows.NodeRow;
import io.ebbfs.proto.rows.RetryRow;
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
            "GARBAGE_RECLAIMED",
            "GARBAGE_QUEUED",
            "PROOF_BARRIER_TXID");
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

  private static <K, V> void check(
      Table<K, V> table, K key, V value, String keyHex, String valueHex) {
    assertThat(table.encodeKey(key)).isEqualTo(bytes(keyHex));
    assertThat(table.decodeKey(bytes(keyHex))).isEqualTo(key);
    assertThat(table.values().encoder().apply(value)).isEqualTo(bytes(valueHex));
    assertThat(table.values().decoder().apply(bytes(valueHex))).isEqualTo(value);
  }

  private static byte[] bytes(String hex) {
    return HexFormat.of().parseHex(hex.replace(" ", ""));
  }
}
