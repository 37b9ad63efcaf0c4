package io.ebbfs.namenode.editlog;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.NodeId;
import io.ebbfs.proto.CallId;
import io.ebbfs.proto.Event;
import io.ebbfs.proto.PastDrain;
import io.ebbfs.proto.Peer;
import io.ebbfs.proto.rows.AbsentRow;
import io.ebbfs.proto.rows.BacklogRow;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.BucketRow;
import io.ebbfs.proto.rows.ContentRow;
import io.ebbfs.proto.rows.DrainTally;
import io.ebbfs.proto.rows.ExtentRow;
import io.ebbfs.proto.rows.GarbageRow;
import io.ebbfs.proto.rows.GrantRow;
import io.ebbfs.proto.rows.HostsRow;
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
import io.ebbfs.proto.rows.VersionRow;
import io.ebbfs.proto.rows.WebhookRow;
import java.util.List;

/** Every table of the namenode. */
public final class Schema {
  public static final long FORMAT_VERSION = 1;

  public static final Table<Counter, Long> COUNTERS =
      new Table<>(1, Codec.TEXT.as(Counter::valueOf, Counter::name), Codec.LONG);
  public static final Table<Fact, String> FACTS =
      new Table<>(2, Codec.TEXT.as(Fact::valueOf, Fact::name), Codec.TEXT);
  public static final Table<BlockId, BlockRow> BLOCKS =
      new Table<>(3, Codec.LONG.as(BlockId::new, BlockId::value), Codec.of(BlockRow.parser()));
  public static final Table<NodeId, NodeRow> NODES =
      new Table<>(4, Codec.TEXT.as(NodeId::new, NodeId::value), Codec.of(NodeRow.parser()));
  public static final Table<EntryKey, InodeRow> ENTRIES =
      new Table<>(5, EntryKey.CODEC, Codec.of(InodeRow.parser()));
  public static final Table<Long, EntryKey> INODES = new Table<>(6, Codec.LONG, EntryKey.CODEC);
  public static final Table<Long, ContentRow> CONTENTS =
      new Table<>(7, Codec.LONG, Codec.of(ContentRow.parser()));
  public static final Table<ExtentKey, ExtentRow> EXTENTS =
      new Table<>(8, ExtentKey.CODEC, Codec.of(ExtentRow.parser()));
  public static final Table<Long, LeaseRow> LEASES =
      new Table<>(9, Codec.LONG, Codec.of(LeaseRow.parser()));
  public static final Table<Long, GarbageRow> GARBAGE =
      new Table<>(10, Codec.LONG, Codec.of(GarbageRow.parser()));
  public static final Table<CallId, RetryRow> RETRIES =
      new Table<>(11, Codec.CALL, Codec.of(RetryRow.parser()));
  public static final Table<Long, HostsRow> HOSTS =
      new Table<>(12, Codec.LONG, Codec.of(HostsRow.parser()));
  public static final Table<String, PoolRow> POOLS =
      new Table<>(13, Codec.TEXT, Codec.of(PoolRow.parser()));
  public static final Table<Integer, PolicyRow> POLICIES =
      new Table<>(
          14, Codec.LONG.as(Math::toIntExact, Integer::longValue), Codec.of(PolicyRow.parser()));
  public static final Table<Long, Event> EVENTS =
      new Table<>(15, Codec.LONG, Codec.of(Event.parser()));
  public static final Table<Long, PastDrain> PAST_DRAINS =
      new Table<>(16, Codec.LONG, Codec.of(PastDrain.parser()));
  public static final Table<NodeId, DrainTally> DRAIN_TALLIES =
      new Table<>(17, Codec.TEXT.as(NodeId::new, NodeId::value), Codec.of(DrainTally.parser()));
  public static final Table<InventoryKey, InventoryRow> INVENTORIES =
      new Table<>(18, InventoryKey.CODEC, Codec.of(InventoryRow.parser()));
  public static final Table<Long, RestampRow> RESTAMPS =
      new Table<>(19, Codec.LONG, Codec.of(RestampRow.parser()));
  public static final Table<String, WebhookRow> WEBHOOKS =
      new Table<>(20, Codec.TEXT, Codec.of(WebhookRow.parser()));
  public static final Table<String, RevocationRow> REVOCATIONS =
      new Table<>(25, Codec.TEXT, Codec.of(RevocationRow.parser()));

  public static final Table<Long, BucketRow> BUCKETS =
      new Table<>(26, Codec.LONG, Codec.of(BucketRow.parser()));
  public static final Table<VersionKey, VersionRow> VERSIONS =
      new Table<>(27, VersionKey.CODEC, Codec.of(VersionRow.parser()));
  public static final Table<VersionKey, AbsentRow> ABSENT_VERSIONS =
      new Table<>(28, VersionKey.CODEC, Codec.of(AbsentRow.parser()));

  /** Until when a version cannot be purged. A row may outlast that time. */
  public static final Table<VersionKey, Long> LOCKS = new Table<>(29, VersionKey.CODEC, Codec.LONG);

  public static final Table<PinKey, VersionKey> PINS =
      new Table<>(30, PinKey.CODEC, VersionKey.CODEC);

  /** How many extents of that content have the block. */
  public static final Table<SharerKey, Long> SHARERS = new Table<>(31, SharerKey.CODEC, Codec.LONG);

  public static final Table<Long, RuleRow> RULES =
      new Table<>(32, Codec.LONG, Codec.of(RuleRow.parser()));

  /** By rule, as are the backlogs. */
  public static final Table<Long, Peer> PEERS =
      new Table<>(33, Codec.LONG, Codec.of(Peer.parser()));

  public static final Table<Long, BacklogRow> BACKLOGS =
      new Table<>(34, Codec.LONG, Codec.of(BacklogRow.parser()));
  public static final Table<OutboxKey, OutboxRow> OUTBOX =
      new Table<>(35, OutboxKey.CODEC, Codec.of(OutboxRow.parser()));

  /** By the id of the token. */
  public static final Table<String, GrantRow> GRANTS =
      new Table<>(36, Codec.TEXT, Codec.of(GrantRow.parser()));

  static final ImmutableMap<Integer, Table<?, ?>> BY_TAG =
      Maps.uniqueIndex(
          List.of(
              COUNTERS,
              FACTS,
              BLOCKS,
              NODES,
              ENTRIES,
              INODES,
              CONTENTS,
              EXTENTS,
              LEASES,
              GARBAGE,
              RETRIES,
              HOSTS,
              POOLS,
              POLICIES,
              EVENTS,
              PAST_DRAINS,
              DRAIN_TALLIES,
              INVENTORIES,
              RESTAMPS,
              WEBHOOKS,
              REVOCATIONS,
              BUCKETS,
              VERSIONS,
              ABSENT_VERSIONS,
              LOCKS,
              PINS,
              SHARERS,
              RULES,
              PEERS,
              BACKLOGS,
              OUTBOX,
              GRANTS),
          Table::tag);

  /** Stored by name. An absent counter is 0. */
  public enum Counter {
    FORMAT_VERSION,
    TXID,
    /** Rises with each start of a namenode, or takeover. */
    EPOCH,
    /** The edit that began the epoch. */
    EPOCH_TXID,
    /** The first entry of the shared log that these rows lack. */
    LOG_POSITION,
    /** Written only for the append's sake, when no other edit renews the read lease. */
    LEASE_RENEWED_MILLIS,
    /** The last epoch whose active gave up its read lease. */
    RELEASED_EPOCH,
    LAST_BLOCK_ID,
    LAST_INODE_ID,
    /** How many there are. Those of a deleted tree count until they are reclaimed. */
    INODES,
    /** Garbage is a queue, whose keys are above the first of these and up to the second. */
    GARBAGE_RECLAIMED,
    GARBAGE_QUEUED,
    /** The last edit that could make a proof from before it untrue. */
    PROOF_BARRIER_TXID,
    /** The key of the one row in HOSTS. */
    HOSTS_VERSION,
    /** 1 while an operator holds the namenode in safe mode. */
    SAFE_MODE,
    LAST_POLICY_ID,
    /** How often a policy has been set or unset. */
    POLICY_CHANGES,
    /** 1 while the queue of garbage has the entry that works off RESTAMPS. */
    RESTAMPING,
    /** The key in RESTAMPS that is worked on next; 0 if it is empty. */
    NEXT_RESTAMP,
    LAST_EVENT_ID,
    LAST_PAST_DRAIN_ID,
    LAST_DRAIN_REQUEST,
    DRAINS_COMPLETED,
    /** Bytes a second for all planned moves together; 0 for no limit. */
    MOVE_LIMIT,
    /** While the balancer runs, its threshold in millionths of a node's space. */
    BALANCER_THRESHOLD,
    /** How many there are. */
    BUCKETS,
    LAST_PIN,
    LAST_RULE_ID,
    LAST_OUTBOX_NUMBER
  }

  /** Stored by name. */
  public enum Fact {
    CLUSTER_ID,
    /**
     * The shared log that a namenode of a pair follows. Without it, its rows may be out of date.
     */
    LOG_ID,
    /** Why this namespace is known to be older than its datanodes. */
    OUT_OF_DATE
  }

  private Schema() {}
}
