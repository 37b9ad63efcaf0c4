package io.ebbfs.namenode.editlog;

import static io.ebbfs.namenode.editlog.SchemaTest.check;

import io.ebbfs.namenode.history.Lane;
import io.ebbfs.proto.Base;
import io.ebbfs.proto.ClusterRoute;
import io.ebbfs.proto.Lifecycle;
import io.ebbfs.proto.MirrorPace;
import io.ebbfs.proto.MirrorPass;
import io.ebbfs.proto.MirrorRule;
import io.ebbfs.proto.Peer;
import io.ebbfs.proto.Site;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.VersionMetadata;
import io.ebbfs.proto.rows.AbsentRow;
import io.ebbfs.proto.rows.BacklogRow;
import io.ebbfs.proto.rows.BucketRow;
import io.ebbfs.proto.rows.Delivery;
import io.ebbfs.proto.rows.GrantRow;
import io.ebbfs.proto.rows.OutboxRow;
import io.ebbfs.proto.rows.RuleRow;
import io.ebbfs.proto.rows.VersionCursor;
import io.ebbfs.proto.rows.VersionRow;
import org.junit.jupiter.api.Test;

/** As {@link SchemaTest}, for the tables of buckets and their mirrors. */
class BucketSchemaTest {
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
}
