package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MICROSECOND;
import static io.ebbfs.testcluster.sim.Events.MILLISECOND;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.admission.AppliedHosts;
import io.ebbfs.namenode.admission.Registrar;
import io.ebbfs.namenode.decommission.DrainEdits;
import io.ebbfs.namenode.decommission.Maintenance;
import io.ebbfs.namenode.editlog.Edit;
import io.ebbfs.namenode.editlog.Epochs;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.Operation;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.monitor.EditFeed;
import io.ebbfs.namenode.monitor.JournalingOutbox;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.monitor.MonitoredBlocks;
import io.ebbfs.namenode.namespace.BlockLayer;
import io.ebbfs.namenode.namespace.Garbage;
import io.ebbfs.namenode.namespace.Leases;
import io.ebbfs.namenode.namespace.Mutations;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.namenode.replication.Outbox;
import io.ebbfs.namenode.replication.Proof;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.Registration;
import io.ebbfs.proto.rows.InventoryRow;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * One run of the namenode. Its writer, operations, inbox and monitor are the real ones; only their
 * threads are replaced, by events.
 */
final class NamenodeRun {
  private static final long CHORE_PERIOD = 500 * MILLISECOND;

  final Actor process;
  final MonitorCore core;
  final AppliedHosts hosts = new AppliedHosts();

  private final World world;
  private final Events events;
  private final MonitorInbox inbox = new MonitorInbox();
  private final NamespaceWriter writer;
  private final Mutations mutations;
  private final Registrar registrar;
  private final List<Runnable> whenKilled = new ArrayList<>();
  private boolean commitPlanned;
  private boolean turnPlanned;

  NamenodeRun(
      World world, RowStore store, Config config, Consumer<Edit> committed, Runnable applied) {
    this.world = world;
    this.events = world.events;
    this.process = new Actor(events);
    InstantSource clock = () -> Instant.EPOCH.plusNanos(world.events.now());
    writer =
        NamespaceWriter.stepped(
            store,
            clock,
            edit -> {
              committed.accept(edit);
              inbox.tell(
                  monitor -> {
                    applied.run();
                    EditFeed.apply(monitor, edit);
                  });
            });
    CompletableFuture<Long> epoch = writer.submit(Epochs::begin);
    writer.step();
    events.log("namenode", "starts epoch", epoch.join());
    core = new MonitorCore(config, events.random().split(), new Requests(), events.now());
    try (Snapshot rows = store.snapshot()) {
      EditFeed.load(core, rows);
    } catch (EbbException e) {
      throw new IllegalStateException(e);
    }
    BlockLayer blocks =
        new MonitoredBlocks(
            core, inbox, events.random().split(), config.get(Settings.MIN_REPLICATION));
    mutations = new Mutations(store, writer, blocks, new Leases(config, events::now), config);
    registrar = new Registrar(hosts, core.nodes());
    process.every(core.tick().toNanos(), this::turn);
    process.every(CHORE_PERIOD, this::keepHouse);
  }

  void onKill(Runnable closeConnection) {
    whenKilled.add(closeConnection);
  }

  void closeConnections() {
    if (process.isRunning()) {
      whenKilled.forEach(Runnable::run);
    }
  }

  void tell(Consumer<MonitorCore> event) {
    inbox.tell(event);
    wake();
  }

  /** For an operation that is never refused. */
  <T> void submit(Operation<T> operation, Consumer<T> then) {
    whenAnswered(writer.submit(operation), then, events::crashed);
  }

  <T> void submit(Operation<T> operation, Consumer<T> answered, Consumer<EbbException> refused) {
    whenAnswered(writer.submit(operation), answered, refused);
  }

  void register(Registration registration, Runnable accepted, Consumer<Failure> refused) {
    whenAnswered(
        writer.submit(tx -> registrar.register(tx, registration)),
        row -> accepted.run(),
        refusal -> refused.accept(refusal.toFailure()));
  }

  /** A client's request. */
  interface Call<T> {
    CompletableFuture<T> on(Mutations mutations) throws EbbException;
  }

  <T> void serve(Call<T> call, Consumer<T> answered, Consumer<EbbException> refused) {
    try {
      whenAnswered(call.on(mutations), answered, refused);
    } catch (EbbException e) {
      refused.accept(e);
    }
  }

  private <T> void whenAnswered(
      CompletableFuture<T> answer, Consumer<T> answered, Consumer<EbbException> refused) {
    answer
        .thenAccept(answered)
        .exceptionally(
            failure -> {
              if (failure.getCause() instanceof EbbException refusal) {
                refused.accept(refusal);
              } else {
                events.crashed(failure);
              }
              return null;
            });
    wake();
  }

  /** Plans the next step of each thread that has something to do. */
  private void wake() {
    if (writer.hasWaiting() && !commitPlanned) {
      commitPlanned = true;
      process.after(
          events.about(world.setup.commitNanos()),
          () -> {
            writer.step();
            commitPlanned = false;
            wake();
          });
    }
    if (!inbox.isEmpty()) {
      planTurn(events.about(50 * MICROSECOND));
    }
  }

  private void planTurn(long delay) {
    if (!turnPlanned) {
      turnPlanned = true;
      process.after(
          delay,
          () -> {
            turnPlanned = false;
            turn();
          });
    }
  }

  private void turn() {
    int budget = world.setup.turnBudget();
    for (int taken = 0; taken < budget && !inbox.isEmpty(); taken++) {
      inbox.runNext(core);
    }
    if (core.turn(events.now(), budget)) {
      planTurn(2 * MICROSECOND * budget);
    }
    wake();
  }

  /**
   * What the housekeeper and the DecommissionManager do by the clock, but for the expiry of leases.
   */
  private void keepHouse() {
    if (world.journal.hasGarbage()) {
      submit(Garbage::reclaim, position -> {});
    }
    long nowMillis = events.now() / MILLISECOND;
    if (world.journal.nodes().stream().anyMatch(row -> Maintenance.hasExpired(row, nowMillis))) {
      submit(Maintenance::closeExpired, outcome -> {});
    }
    world.journal.abandonedBlocks().forEach(block -> tell(monitor -> monitor.recover(block)));
  }

  private void commit(Proof proof) {
    Evidence evidence = world.departures.evidenceFor(world.nodeWithId(proof.node().value()));
    Operation<Boolean> decommission =
        tx -> {
          DrainEdits.commit(tx, proof).ifPresent(news -> world.departures.committing(evidence));
          return true;
        };
    process.after(events.about(world.setup.commitNanos()), () -> submit(decommission, done -> {}));
  }

  /** The real outbox, but that its notices go to the trace. */
  private final class Requests implements Outbox {
    private final Outbox real = new JournalingOutbox(writer, NamenodeRun.this::commit);

    @Override
    public void seal(BlockId block, long length) {
      events.log("namenode", "would seal", block, length);
      real.seal(block, length);
    }

    @Override
    public void proved(Proof proof) {
      events.log("namenode", "has", proof);
      real.proved(proof);
    }

    @Override
    public void inventory(NodeId node, int page, InventoryRow blocks) {
      real.inventory(node, page, blocks);
    }

    @Override
    public void balanced(String outcome) {
      events.log("namenode", "says:", outcome);
      real.balanced(outcome);
    }

    @Override
    public void markDead(NodeId node, boolean dead) {
      real.markDead(node, dead);
    }

    @Override
    public void outOfDate(String evidence) {
      real.outOfDate(evidence);
    }

    @Override
    public void notice(String sentence) {
      events.log("namenode", "says:", sentence);
    }
  }
}
