package io.ebbfs.namenode.commands;

import static io.ebbfs.namenode.editlog.Answers.await;
import static io.ebbfs.namenode.editlog.NodeRows.idOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSortedMap;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.NodeId;
import io.ebbfs.common.config.Config;
import io.ebbfs.namenode.admission.AppliedHosts;
import io.ebbfs.namenode.admission.RefreshPlan;
import io.ebbfs.namenode.admission.Registrar;
import io.ebbfs.namenode.blocks.Holdings.Total;
import io.ebbfs.namenode.blocks.Terms;
import io.ebbfs.namenode.decommission.DrainEdits;
import io.ebbfs.namenode.decommission.PastDrains;
import io.ebbfs.namenode.decommission.ReplicationSettings;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.Operation;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.hosts.HostsLists;
import io.ebbfs.namenode.namespace.Namespace;
import io.ebbfs.namenode.nodes.NodeTable;
import io.ebbfs.namenode.replication.Census;
import io.ebbfs.namenode.replication.NodeCensus;
import io.ebbfs.namenode.replication.Proof;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.ControlDrainRequest;
import io.ebbfs.proto.ControlDrainRequest.Action;
import io.ebbfs.proto.Event;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.MaintenanceRequest;
import io.ebbfs.proto.Outcome;
import io.ebbfs.proto.PastDrain;
import io.ebbfs.proto.RefreshNodesRequest;
import io.ebbfs.proto.Registration;
import io.ebbfs.proto.StartDrainRequest;
import io.ebbfs.proto.StartDrainRequest.Mode;
import io.ebbfs.proto.rows.DrainTally;
import io.ebbfs.proto.rows.NodeRow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Real rows and a clock that stands still, with a census that each test makes up. */
abstract class DecisionFixture {
  static final String WHO = "ann@10.0.0.9";
  static final long MIB = 1 << 20;
  static final Terms THREE_COPIES = new Terms(3, 0);
  static final ReplicationSettings REPLICATION = new ReplicationSettings(3, 2);

  final AppliedHosts applied = new AppliedHosts();
  long nowMillis = 1_800_000_000_000L;

  @TempDir Path dir;
  private final Map<NodeId, NodeCensus> nodes = new LinkedHashMap<>();
  private final Map<Terms, Total> blocks = new TreeMap<>();
  private RowStore store;
  private NamespaceWriter writer;

  @BeforeEach
  void open() throws EbbException {
    RowStore.format(dir.resolve("nn"), Namespace::format);
    store = RowStore.open(dir.resolve("nn"));
    writer = NamespaceWriter.stepped(store, () -> Instant.ofEpochMilli(nowMillis), edit -> {});
  }

  @AfterEach
  void close() {
    store.close();
  }

  <T> T edit(Operation<T> operation) throws EbbException {
    CompletableFuture<T> answer = writer.submit(operation);
    writer.step();
    return await(answer);
  }

  /** Nodes dn1, dn2, ... with the ids id1, id2, ... */
  void join(int count, String pool) throws EbbException {
    for (int i = 0; i < count; i++) {
      int number = nodes.size() + 1;
      register(registration("id" + number, number, pool));
    }
  }

  static Registration.Builder registration(String id, int number, String pool) {
    Registration.Builder registration = Registration.newBuilder().setHostname("node" + number);
    registration
        .getAddressBuilder()
        .setId(id)
        .setName("dn" + number)
        .setHost("127.0.0.1")
        .setPort(number)
        .setPool(pool);
    return registration;
  }

  NodeRow register(Registration.Builder registration) throws EbbException {
    NodeRow row =
        edit(tx -> new Registrar(applied, new NodeTable(3)).register(tx, registration.build()));
    nodes.putIfAbsent(
        idOf(row),
        new NodeCensus(Liveness.LIVE, true, ImmutableSortedMap.of(), 0, 1000 * MIB, 900 * MIB));
    return row;
  }

  /** So many more blocks of 1 MiB, each on all of these nodes. */
  void store(int count, Terms terms, String... ids) {
    Total more = new Total(count, count * MIB);
    blocks.merge(terms, more, Total::plus);
    for (String id : ids) {
      NodeCensus was = nodes.get(new NodeId(id));
      Map<Terms, Total> held = new TreeMap<>(was.held());
      held.merge(terms, more, Total::plus);
      nodes.put(
          new NodeId(id),
          new NodeCensus(
              was.liveness(),
              true,
              ImmutableSortedMap.copyOf(held),
              was.bytesToMove() + more.bytes(),
              was.remainingBytes(),
              was.movableBytes()));
    }
  }

  void set(String id, Liveness liveness, long movableBytes) {
    NodeCensus was = nodes.get(new NodeId(id));
    nodes.put(
        new NodeId(id),
        new NodeCensus(
            liveness, true, was.held(), was.bytesToMove(), was.remainingBytes(), movableBytes));
  }

  Census census() {
    return new Census(ImmutableMap.copyOf(nodes), ImmutableSortedMap.copyOf(blocks), false);
  }

  static StartDrainRequest.Builder drain(String... targets) {
    return StartDrainRequest.newBuilder().addAllTargets(List.of(targets));
  }

  DrainStart.Decision start(StartDrainRequest.Builder request) throws EbbException {
    return edit(tx -> DrainStart.decide(tx, census(), REPLICATION, request.build(), WHO));
  }

  Outcome readOnly(String... targets) throws EbbException {
    return start(drain(targets).setMode(Mode.READ_ONLY)).outcome();
  }

  Outcome control(Action action, String... targets) throws EbbException {
    ControlDrainRequest request =
        ControlDrainRequest.newBuilder().setAction(action).addAllTargets(List.of(targets)).build();
    return edit(tx -> DrainControl.decide(tx, census(), applied.in(tx), request, WHO));
  }

  Outcome maintain(long millis, String... targets) throws EbbException {
    MaintenanceRequest request =
        MaintenanceRequest.newBuilder()
            .setDurationMillis(millis)
            .addAllTargets(List.of(targets))
            .build();
    return edit(tx -> MaintenanceStart.decide(tx, census(), REPLICATION, request, WHO));
  }

  /** Single quotes in the JSON stand for double ones. */
  void refresh(String json, String exclude) throws IOException {
    Files.writeString(dir.resolve("hosts.json"), json.replace('\'', '"'));
    Files.writeString(dir.resolve("exclude"), exclude);
    HostsLists lists =
        HostsLists.read(
            Config.of(dir, Map.of("dfs.hosts", "hosts.json", "dfs.hosts.exclude", "exclude")));
    RefreshNodesRequest request = RefreshNodesRequest.getDefaultInstance();
    RefreshPlan plan =
        edit(
            tx ->
                RefreshPlan.decide(tx, applied.in(tx), lists, census(), REPLICATION, request, WHO));
    assertThat(plan.isGranted(request)).as("the refresh is granted").isTrue();
  }

  Optional<String> prove(String id) throws EbbException {
    DrainTally tally =
        DrainTally.newBuilder()
            .setStartedMillis(row(id).getDrain().getStartedMillis())
            .setBytesMoved(7)
            .build();
    return edit(tx -> DrainEdits.commit(tx, new Proof(new NodeId(id), tx.txid(), tally)));
  }

  NodeRow row(String id) throws EbbException {
    return edit(tx -> tx.require(Schema.NODES, new NodeId(id)));
  }

  AdminState state(String id) throws EbbException {
    return row(id).getAdminState();
  }

  List<PastDrain> history(String... targets) throws EbbException {
    return edit(tx -> PastDrains.of(tx, List.of(targets)));
  }

  long completions() throws EbbException {
    return edit(tx -> tx.get(Counter.DRAINS_COMPLETED));
  }

  List<Event> events() throws EbbException {
    return edit(tx -> tx.page(Schema.EVENTS, null, null, 20_000)).stream()
        .map(Map.Entry::getValue)
        .toList();
  }
}
