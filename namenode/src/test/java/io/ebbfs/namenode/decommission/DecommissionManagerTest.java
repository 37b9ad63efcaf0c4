package io.ebbfs.namenode.decommission;

import static io.ebbfs.proto.AdminState.DECOMMISSIONED;
import static io.ebbfs.proto.AdminState.DECOMMISSION_INPROGRESS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.codahale.metrics.MetricRegistry;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.config.Config;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.editlog.Transaction;
import io.ebbfs.namenode.monitor.EditFeed;
import io.ebbfs.namenode.monitor.JournalingOutbox;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.monitor.ReplicationMonitor;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.namenode.replication.Proof;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.DrainStatus;
import io.ebbfs.proto.DrainStatus.Origin;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.rows.BlockRow;
import io.ebbfs.proto.rows.DrainRow;
import io.ebbfs.proto.rows.DrainTally;
import io.ebbfs.proto.rows.NodeRow;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DecommissionManagerTest {
  private final MetricRegistry metrics = new MetricRegistry();
  private final MonitorInbox inbox = new MonitorInbox();
  private final Set<BlockId> unnameable = ConcurrentHashMap.newKeySet();
  private final Set<BlockId> named = ConcurrentHashMap.newKeySet();
  private final AtomicInteger rounds = new AtomicInteger();
  private RowStore store;
  private NamespaceWriter writer;
  private DrainWatches watches;
  private DecommissionManager manager;
  private ReplicationMonitor monitor;

  @BeforeEach
  void start(@TempDir Path dir) throws IOException {
    Config config = Config.of(dir, Map.of());
    RowStore.format(dir, tx -> {});
    store = RowStore.open(dir);
    writer =
        new NamespaceWriter(
            store,
            InstantSource.system(),
            edit -> inbox.tell(core -> EditFeed.apply(core, edit)),
            metrics);
    watches = new DrainWatches(store, inbox, this::fileOf, () -> config);
    Supplier<Config> readEachRound =
        () -> {
          rounds.incrementAndGet();
          return config;
        };
    manager = new DecommissionManager(inbox, writer, watches, this::fileOf, readEachRound, metrics);
    JournalingOutbox outbox = new JournalingOutbox(writer, manager::commit);
    monitor =
        new ReplicationMonitor(
            new MonitorCore(config, new Random(1), outbox, System.nanoTime()), inbox);
    inbox.tell(MonitorCore::finishStarting);
    monitor.start();
    manager.start();
  }

  @AfterEach
  void stop() {
    manager.close();
    monitor.close();
    writer.close();
    store.close();
  }

  private Optional<String> fileOf(BlockId block) {
    if (unnameable.contains(block)) {
      throw new IllegalStateException("a broken row");
    }
    named.add(block);
    return Optional.of("/file");
  }

  private long commit(Consumer<Transaction> change) {
    return writer
        .submit(
            tx -> {
              change.accept(tx);
              return tx.txid();
            })
        .join();
  }

  /** A dead node whose drain waits for a block that was being written to it alone. */
  private long drainStuckOn(String node, long block) {
    NodeAddress address = NodeAddress.newBuilder().setId(node).setName(node).build();
    NodeRow dead = NodeRow.newBuilder().setAddress(address).setDead(true).build();
    BlockRow open = BlockRow.newBuilder().setReplication(1).addMembers(node).build();
    return commit(
        tx -> {
          DrainRow.Builder drain = DrainGrant.newRequest(tx, Origin.COMMAND, tx.nowMillis());
          DrainEdits.put(tx, DrainGrant.evacuating(dead, drain.setForced(true)));
          tx.put(Schema.BLOCKS, new BlockId(block), open);
        });
  }

  private NodeRow rowOf(String node) throws IOException {
    try (Snapshot rows = store.snapshot()) {
      return rows.get(Schema.NODES, new NodeId(node));
    }
  }

  @Test
  void aDrainWhoseProofsAChangeOfPolicyKeepsVoidingSaysSo() throws IOException {
    NodeAddress address = NodeAddress.newBuilder().setId("dn1").setName("dn1").build();
    NodeRow dead = NodeRow.newBuilder().setAddress(address).setDead(true).build();
    commit(
        tx -> {
          DrainRow.Builder drain = DrainGrant.newRequest(tx, Origin.COMMAND, tx.nowMillis());
          DrainEdits.put(tx, DrainGrant.evacuating(dead, drain.setForced(true)));
          // As if each proof were overtaken by the next slice.
          tx.put(Schema.COUNTERS, Schema.Counter.PROOF_BARRIER_TXID, Long.MAX_VALUE);
          tx.put(Schema.COUNTERS, Schema.Counter.RESTAMPING, 1L);
        });

    assertThat(watches.statusOf(List.of(rowOf("dn1"))).get(0).getBlockedList())
        .extracting(Blocked::getReason)
        .containsExactly(Blocked.Reason.POLICY_CHANGING);

    commit(tx -> tx.put(Schema.COUNTERS, Schema.Counter.RESTAMPING, 0L));
    assertThat(watches.statusOf(List.of(rowOf("dn1"))).get(0).getBlockedList()).isEmpty();
  }

  @Test
  void anErrorWithOneNodeStopsNeitherTheOtherDrainsNorLaterRounds() throws IOException {
    unnameable.add(new BlockId(1));
    drainStuckOn("dn1", 1);
    drainStuckOn("dn2", 2);

    await()
        .atMost(Duration.ofSeconds(30))
        .until(
            () ->
                metrics.counter("drains.errors").getCount() >= 2 && named.contains(new BlockId(2)));
    commit(tx -> tx.delete(Schema.BLOCKS, new BlockId(2)));
    await().until(() -> rowOf("dn2").getAdminState() == DECOMMISSIONED);
    unnameable.clear();
    await().until(() -> named.contains(new BlockId(1)));

    DrainStatus stuck = watches.statusOf(List.of(rowOf("dn1"))).get(0);
    assertThat(stuck.getState()).isEqualTo(DECOMMISSION_INPROGRESS);
    assertThat(stuck.getLastProgressMillis()).isGreaterThanOrEqualTo(stuck.getStartedMillis());
  }

  @Test
  void onlyTheActiveReportsAHoldUp() {
    inbox.tell(MonitorCore::standBy);
    drainStuckOn("dn1", 1);
    BlockRow sealed = BlockRow.newBuilder().setReplication(1).setLength(7).build();
    commit(tx -> tx.put(Schema.BLOCKS, new BlockId(1), sealed));
    await()
        .until(
            () ->
                watches.look().inProgress().values().stream()
                    .anyMatch(drain -> watches.unreportedHoldUp(drain).isPresent()));
    int goal = rounds.get() + 2;
    await().until(() -> rounds.get() >= goal);
    assertThat(named).isEmpty();

    inbox.tell(MonitorCore::takeOver);
    await().until(() -> named.contains(new BlockId(1)));
  }

  @Test
  void aProofDoesNotCommitPastAnEditThatItDidNotKnowOf() {
    long provedAt = drainStuckOn("dn1", 1);
    long raisedAt = commit(Transaction::voidEarlierProofs);
    NodeId node = new NodeId("dn1");

    assertThat(
            writer
                .submit(
                    tx ->
                        DrainEdits.commit(
                            tx, new Proof(node, provedAt, DrainTally.getDefaultInstance())))
                .join())
        .isEmpty();
    assertThat(
            writer
                .submit(
                    tx ->
                        DrainEdits.commit(
                            tx, new Proof(node, raisedAt, DrainTally.getDefaultInstance())))
                .join())
        .isPresent();
  }
}
