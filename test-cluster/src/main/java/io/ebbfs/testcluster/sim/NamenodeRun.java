package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Events.MICROSECOND;
import static io.ebbfs.testcluster.sim.Events.MILLISECOND;
import static java.util.Objects.requireNonNull;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.admission.Admission;
import io.ebbfs.namenode.admission.AppliedHosts;
import io.ebbfs.namenode.admission.Registrar;
import io.ebbfs.namenode.decommission.DrainEdits;
import io.ebbfs.namenode.decommission.Maintenance;
import io.ebbfs.namenode.editlog.Edit;
import io.ebbfs.namenode.editlog.Epochs;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.Operation;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.ha.Duties;
import io.ebbfs.namenode.ha.PairAdmission;
import io.ebbfs.namenode.ha.RoleKeeper;
import io.ebbfs.namenode.ha.Term;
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
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Failure;
import io.ebbfs.proto.Registration;
import io.ebbfs.proto.rows.InventoryRow;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One run of a namenode. Its writer, operations, inbox, monitor and role keeper are the real ones;
 * only their threads are replaced, by events.
 */
final class NamenodeRun {
  private static final long CHORE_PERIOD = 500 * MILLISECOND;
  private static final long HANG = 100 * MILLISECOND;

  final SimNamenode machine;
  final Actor process;
  final Witnesses witnesses;
  final MonitorCore core;
  final AppliedHosts hosts = new AppliedHosts();

  private final World world;
  private final Events events;
  private final MonitorInbox inbox = new MonitorInbox();
  private final NamespaceWriter writer;
  private final Mutations mutations;
  private final RowStore store;
  private final Admission admission;
  private final @Nullable RoleDriver role;
  private final List<Runnable> whenKilled = new ArrayList<>();
  private boolean commitPlanned;
  private boolean turnPlanned;
  private long appliedTxid;
  private long epoch;

  NamenodeRun(World world, SimNamenode machine, RowStore store) {
    Config config = world.namenodes.config();
    boolean paired = world.namenodes.arePair();
    this.world = world;
    this.events = world.events;
    this.machine = machine;
    this.store = store;
    this.process = new Actor(events);
    this.witnesses = new Witnesses(world, config);
    InstantSource clock = () -> Instant.EPOCH.plusNanos(world.events.now());
    writer = NamespaceWriter.stepped(store, clock, this::publish);
    core = new MonitorCore(config, events.random().split(), new Requests(), events.now());
    if (paired) {
      writer.standBy();
      core.startAsStandby();
    } else {
      var unused = writer.submit(Epochs::begin);
      writer.step();
    }
    try (Snapshot rows = store.snapshot()) {
      EditFeed.load(core, rows);
    } catch (EbbException e) {
      throw new IllegalStateException(e);
    }
    BlockLayer blocks =
        new MonitoredBlocks(
            core, inbox, events.random().split(), config.get(Settings.MIN_REPLICATION));
    Leases leases = new Leases(config, events::now);
    mutations = new Mutations(store, writer, blocks, leases, config, Runnable::run);
    Registrar registrar = new Registrar(hosts, core.nodes());
    Admission ofActive = asked -> writer.submit(tx -> registrar.register(tx, asked));
    role = paired ? driveRole(leases) : null;
    admission = role == null ? ofActive : new PairAdmission(role.keeper, registrar, ofActive);
    if (!paired) {
      lead(read(Counter.EPOCH));
    }
    process.every(core.tick().toNanos(), this::turn);
    process.every(CHORE_PERIOD, this::keepHouse);
  }

  private RoleDriver driveRole(Leases leases) {
    Duties duties =
        new Duties() {
          @Override
          public void begin() {
            leases.startAfresh();
            long begun = read(Counter.EPOCH);
            inbox.tell(monitor -> lead(begun));
          }

          @Override
          public void end() {
            events.log(machine, "stands by");
          }
        };
    return new RoleDriver(
        events,
        process,
        machine.log,
        wake ->
            new RoleKeeper(
                machine.name,
                machine.log,
                new RoleKeeper.Parts(
                    store, writer, inbox, this::publish, duties, events::now, wake)),
        this::wake);
  }

  private void publish(Edit edit) {
    world.commits.add(edit);
    inbox.tell(
        monitor -> {
          appliedTxid = edit.txid();
          if (leads()) {
            world.commits.showUpTo(appliedTxid);
          }
          world.monitorTime.count(() -> EditFeed.apply(monitor, edit));
        });
  }

  private void lead(long begun) {
    events.log(machine, "takes over in epoch", begun);
    epoch = begun;
    witnesses.epochBegan();
    if (world.namenodes.lead(this, begun)) {
      world.commits.showUpTo(appliedTxid);
      world.departures.forgetUncommitted();
    }
  }

  private long read(Counter counter) {
    try (Snapshot rows = store.snapshot()) {
      return rows.get(counter);
    } catch (EbbException e) {
      throw new IllegalStateException(e);
    }
  }

  /** For one of a pair. */
  RoleDriver role() {
    return requireNonNull(role);
  }

  /** The latest in which it has taken over, whatever it tells others. */
  long epoch() {
    return epoch;
  }

  /** Whether no other has taken over since it did. */
  boolean leads() {
    return equals(world.namenodes.leader());
  }

  /** A call, from its arrival to its answer. It goes by the lease as the real server's does. */
  final class Visit {
    final NamenodeRun namenode = NamenodeRun.this;

    private final long begunIn = epoch;
    private final @Nullable Term term;

    private Visit(@Nullable Term term) {
      this.term = term;
    }

    boolean mayAnswer() {
      return process.isRunning() && (term == null || term.mayAnswer());
    }

    /** Returns whether the answer may leave now. */
    boolean answers() {
      if (!mayAnswer()) {
        return false;
      }
      world.promises.answered(machine, begunIn);
      return true;
    }
  }

  /** Empty if it turns calls away. */
  Optional<Visit> visit() {
    try {
      return Optional.of(new Visit(role == null ? null : role.keeper.serving()));
    } catch (EbbException standby) {
      return Optional.empty();
    }
  }

  boolean isServing() {
    return visit().filter(Visit::mayAnswer).isPresent();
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

  /** For an operation that only a standby refuses. */
  void submit(Operation<?> operation) {
    whenAnswered(
        writer.submit(operation),
        done -> {},
        refusal -> {
          if (role == null || refusal.code() != ErrorCode.STANDBY) {
            events.crashed(refusal);
          }
        });
  }

  <T> void submit(Operation<T> operation, Consumer<T> answered, Consumer<EbbException> refused) {
    whenAnswered(writer.submit(operation), answered, refused);
  }

  void register(Registration registration, Runnable accepted, Consumer<Failure> refused) {
    whenAnswered(
        admission.admit(registration),
        row -> accepted.run(),
        refusal -> refused.accept(refusal.toFailure()));
  }

  /** A client's request. */
  interface Call<T> {
    CompletableFuture<T> on(Mutations mutations) throws EbbException;
  }

  <T> void serve(Call<T> call, Consumer<T> answered, Consumer<EbbException> refused) {
    Visit visit = visit().orElse(null);
    if (visit == null) {
      refused.accept(role().keeper.refusal());
      return;
    }
    Consumer<Runnable> leave =
        answer -> {
          if (visit.answers()) {
            answer.run();
          } else {
            refused.accept(role().keeper.refusal());
          }
        };
    Consumer<EbbException> refuse = why -> leave.accept(() -> refused.accept(why));
    try {
      whenAnswered(call.on(mutations), it -> leave.accept(() -> answered.accept(it)), refuse);
    } catch (EbbException e) {
      refuse.accept(e);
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
      process.after(events.about(world.setup.commitNanos()), this::write);
    }
    if (!inbox.isEmpty()) {
      planTurn(events.about(50 * MICROSECOND));
    }
  }

  private void write() {
    if (machine.log.hangs()) {
      process.after(HANG, this::write);
      return;
    }
    writer.step();
    commitPlanned = false;
    wake();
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
    long judgedBefore = core.tally().blocksJudged.sum();
    for (int taken = 0; taken < budget && !inbox.isEmpty(); taken++) {
      inbox.runNext(core);
    }
    world.monitorTime.count(
        () -> {
          if (core.turn(events.now(), budget)) {
            planTurn(2 * MICROSECOND * budget);
          }
        });
    long judged = core.tally().blocksJudged.sum() - judgedBefore;
    world.history.mostBlocksInATurn = Math.max(world.history.mostBlocksInATurn, judged);
    wake();
  }

  /**
   * What the housekeeper and the DecommissionManager do by the clock, but for the expiry of leases.
   */
  private void keepHouse() {
    if (!leads() || !isServing()) {
      return;
    }
    if (world.journal.hasGarbage()) {
      submit(Garbage::reclaim);
    }
    long nowMillis = events.now() / MILLISECOND;
    if (world.journal.nodes().stream().anyMatch(row -> Maintenance.hasExpired(row, nowMillis))) {
      submit(Maintenance::closeExpired);
    }
    world.journal.abandonedBlocks().forEach(block -> tell(monitor -> monitor.recover(block)));
  }

  private void commit(Proof proof) {
    // One that has been replaced has no evidence, so none of its proofs may be committed.
    Optional<Evidence> evidence =
        Optional.of(world.nodeWithId(proof.node().value()))
            .filter(node -> leads())
            .map(world.departures::evidenceFor);
    Operation<Boolean> decommission =
        tx -> {
          if (DrainEdits.commit(tx, proof).isPresent() && leads()) {
            world.departures.committing(evidence.orElseThrow());
          }
          return true;
        };
    process.after(events.about(world.setup.commitNanos()), () -> submit(decommission));
  }

  /** The real outbox, but that its notices go to the trace. */
  private final class Requests implements Outbox {
    private final Outbox real =
        new JournalingOutbox(writer, proof -> world.monitorTime.leaveOut(() -> commit(proof)));

    @Override
    public void epochBegan(long begun) {
      real.epochBegan(begun);
    }

    @Override
    public void seal(BlockId block, long length) {
      events.log(machine, "would seal", block, length);
      real.seal(block, length);
    }

    @Override
    public void proved(Proof proof) {
      events.log(machine, "has", proof);
      real.proved(proof);
    }

    @Override
    public void inventory(NodeId node, int page, InventoryRow blocks) {
      real.inventory(node, page, blocks);
    }

    @Override
    public void balanced(String outcome) {
      events.log(machine, "says:", outcome);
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
      events.log(machine, "says:", sentence);
    }
  }
}
