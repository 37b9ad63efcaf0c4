package io.ebbfs.namenode.editlog;

import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.history.Lane;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.Base;
import io.ebbfs.proto.CallId;
import io.ebbfs.proto.ClusterRoute;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.Event;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.Lifecycle;
import io.ebbfs.proto.MirrorPace;
import io.ebbfs.proto.MirrorPass;
import io.ebbfs.proto.MirrorRule;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.PastDrain;
import io.ebbfs.proto.Peer;
import io.ebbfs.proto.Policy;
import io.ebbfs.proto.Site;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.VersionMetadata;
import io.ebbfs.proto.rows.AbsentRow;
import io.ebbfs.proto.rows.BacklogRow;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.BucketRow;
import io.ebbfs.proto.rows.ContentRow;
import io.ebbfs.proto.rows.Delivery;
import io.ebbfs.proto.rows.DrainTally;
import io.ebbfs.proto.rows.ExtentRow;
import io.ebbfs.proto.rows.GarbageRow;
import io.ebbfs.proto.rows.GrantRow;
import io.ebbfs.proto.rows.InodeRow;
import io.ebbfs.proto.rows.InventoryRow;
import io.ebbfs.proto.rows.LeaseRow;
import io.ebbfs.proto.rows.NodeRow;
import io.ebbfs.proto.rows.OutboxRow;
import io.ebbfs.proto.rows.PolicyRow;
import io.ebbfs.proto.rows.PoolRow;
import io.ebbfs.proto.rows.RestampRow;
import io.ebbfs.proto.rows.RetryRow;
import io.ebbfs.proto.rows.RevocationRow;
import io.ebbfs.proto.rows.RuleRow;
import io.ebbfs.proto.rows.VersionCursor;
import io.ebbfs.proto.rows.VersionRow;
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

  @Test
  void bucketsKeepTheirBytes() {
    String id = "0000000000000001" + "00000002" + "00000003";
    VersionKey key = new VersionKey(1, "/a/b", id);
    String keyHex = " 0000000000000001 0001 61 0001 62 0000 fffffffffffffffe fffffffd fffffffc";
    BucketRow bucket =
        BucketRow.newBuilder()
            .setId(1)
            .setSite(2)
            .setClock(3)
            .setFirstClock(4)
            .setSerial(5)
            .setVersions(6)
            .setBytes(7)
            .setUnfinished(8)
            .setLifecycle(Lifecycle.newBuilder().setExpireNoncurrentMillis(1).setKeep(2))
            .addRules(10)
            .setMirrored(true)
            .addSources(Site.newBuilder().setClusterId("c").setBucket("b"))
            .build();
    check(
        Schema.BUCKETS,
        1L,
        bucket,
        "1a 0000000000000001",
        "0801 1502000000 1803 2004 2d05000000 3006 3807 4008 4a04 0801 1002 52010a 5801 6206 0a0163"
            + " 120162");

    VersionMetadata metadata =
        VersionMetadata.newBuilder()
            .setOwner("o")
            .setGroup("g")
            .setMode(3)
            .setModifiedMillis(4)
            .putTags("k", "v")
            .setRetainUntilMillis(6)
            .setLegalHold(true)
            .setPresent(true)
            .putChanged(1, "s")
            .build();
    String metadataHex =
        " 0a016f 120167 1803 2004 2a06 0a016b 120176 3006 3801 4001 7a05 0801 120173";
    Version version =
        Version.newBuilder()
            .setPath("p")
            .setId("i")
            .setKind(Version.Kind.DELETE_MARKER)
            .setLength(4)
            .setChecksum(5)
            .setMetadata(metadata)
            .setBase(Base.newBuilder().setPath("p").setId("i").setSharedLength(3))
            .build();
    Delivery delivery =
        Delivery.newBuilder()
            .setPosition(1)
            .setConfirmed(true)
            .setResetId("r")
            .setResyncedMillis(4)
            .build();
    check(
        Schema.VERSIONS,
        key,
        VersionRow.newBuilder()
            .setVersion(version)
            .setContent(2)
            .setPin(3)
            .setBlockSize(4)
            .setStoredMillis(5)
            .setReplica(true)
            .setPurging(true)
            .putDeliveries(1, delivery)
            .build(),
        "1b" + keyHex,
        "0a3a 0a0170 120169 1801 2004 2d05000000 321f"
            + metadataHex
            + " 3a08 0a0170 120169 1803 1002 1803 2004 2805 3001 3801 420d 0801 1209 0801 1001"
            + " 1a0172 2004");
    check(
        Schema.ABSENT_VERSIONS,
        key,
        AbsentRow.newBuilder().setPurgedEverywhere(false).build(),
        "1c" + keyHex,
        "0800");
    check(
        Schema.ABSENT_VERSIONS,
        key,
        AbsentRow.newBuilder().setEarly(metadata).build(),
        "1c" + keyHex,
        "121f" + metadataHex);
    check(Schema.LOCKS, key, 2L, "1d" + keyHex, "0000000000000002");
    check(
        Schema.PINS,
        new PinKey(1, 2, 3),
        key,
        "1e 0000000000000001 7ffffffffffffffd 0000000000000003",
        keyHex);
    check(
        Schema.SHARERS,
        new SharerKey(1, 2),
        3L,
        "1f 0000000000000001 0000000000000002",
        "0000000000000003");
  }

  @Test
  void mirrorsKeepTheirBytes() {
    MirrorRule rule =
        MirrorRule.newBuilder()
            .setName("n")
            .setTarget(Site.getDefaultInstance())
            .setPrefix("p")
            .setSync(true)
            .setPurges(true)
            .setDeleteMarkers(true)
            .setReplicaMetadata(true)
            .setPace(MirrorPace.newBuilder().setLimit(1).setWorkers(2).setLargeWorkers(3))
            .setPaused(true)
            .build();
    VersionCursor at = VersionCursor.newBuilder().setPath("p").setId("i").build();
    check(
        Schema.RULES,
        1L,
        RuleRow.newBuilder()
            .setId(1)
            .setBucket(2)
            .setRule(rule)
            .setOutage("o")
            .setExistingAt(at)
            .setResyncAt(VersionCursor.getDefaultInstance())
            .build(),
        "20 0000000000000001",
        "0801 1002 1a1a 0a016e 1200 1a0170 2001 2801 3001 3801 4206 0801 1002 1803 4801 22016f 2a06"
            + " 0a0170 120169 3200");
    check(
        Schema.PEERS,
        1L,
        Peer.newBuilder()
            .setRoute(
                ClusterRoute.newBuilder()
                    .setPair("p")
                    .setAddress("a")
                    .setTls("t")
                    .setAuthorities("c"))
            .setToken("t")
            .build(),
        "21 0000000000000001",
        "0a0c 0a0170 120161 1a0174 220163 120174");

    MirrorPass pass =
        MirrorPass.newBuilder()
            .setResetId("r")
            .setState(MirrorPass.State.CANCELLED)
            .setStartedMillis(3)
            .setEndedMillis(4)
            .setUntilMillis(5)
            .setTotal(6)
            .setExamined(7)
            .setShipped(8)
            .setShippedBytes(9)
            .setSkipped(10)
            .setOutstanding(11)
            .build();
    check(
        Schema.BACKLOGS,
        1L,
        BacklogRow.newBuilder()
            .setPending(1)
            .setPendingBytes(2)
            .setFailed(3)
            .setShipped(4)
            .setShippedBytes(5)
            .setExisting(MirrorPass.getDefaultInstance())
            .setResync(pass)
            .build(),
        "22 0000000000000001",
        "0801 1002 1803 2004 2805 3200 3a17 0a0172 1002 1803 2004 2805 3006 3807 4008 4809 500a"
            + " 580b");
    check(
        Schema.OUTBOX,
        new OutboxKey(1, new Lane(Lane.Source.RESYNC, true).position(2)),
        OutboxRow.newBuilder()
            .setVersion(at)
            .setQueuedMillis(2)
            .setBytes(3)
            .setRevision(4)
            .setWhole(true)
            .setResetId("r")
            .setFailure("f")
            .build(),
        "23 0000000000000001 0500000000000002",
        "0a06 0a0170 120169 1002 1803 2004 2801 320172 3a0166");
    check(
        Schema.GRANTS,
        "t",
        GrantRow.newBuilder().setBucket("b").setSource(Site.getDefaultInstance()).build(),
        "24 74",
        "0a0162 1200");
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
