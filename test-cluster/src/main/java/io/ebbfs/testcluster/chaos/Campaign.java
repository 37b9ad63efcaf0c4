package io.ebbfs.testcluster.chaos;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.base.Stopwatch;
import com.google.common.io.Closer;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.Listing;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.Lifecycle;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.MirrorRule;
import io.ebbfs.proto.Site;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** One seed: clients work while faults strike, and then everything is checked. */
final class Campaign {
  static final int REPLICATION = 3;
  static final EbbPath BUCKET = EbbPath.ofStored("/bucket");
  static final EbbPath MIRROR = EbbPath.ofStored("/mirror");

  private static final EbbPath PLAIN = EbbPath.ofStored("/plain");
  private static final Duration WARM_UP = Duration.ofSeconds(3);

  private final Lab lab;
  private final Findings findings;
  private final Random seeds;
  private final Closer clients = Closer.create();
  private final Promises promises = new Promises();
  private final Collection<NameOperation> history = new ConcurrentLinkedQueue<>();

  Campaign(Lab lab, Findings findings, long seed) {
    this.lab = lab;
    this.findings = findings;
    this.seeds = new Random(seed);
  }

  void run(Duration time) throws IOException, InterruptedException {
    lab.start();
    Crew init = new Crew(findings);
    Crew users = new Crew(findings);
    try (clients;
        Supervisor supervisor = new Supervisor(lab, findings);
        EbbAdmin admin = EbbAdmin.connect(lab.config());
        EbbClient client = EbbClient.connect(lab.config());
        // Closed first, or the users' failures would hide the one that ends the campaign.
        Closeable unlessStopped = users::abandon) {
      init.start("the supervisor", Duration.ofMillis(200), supervisor::restartExited);
      supervisor.awaitAll();
      startUsers(users, client, admin);
      Thread.sleep(WARM_UP.toMillis());
      Set<Member> veterans = veterans();
      Usage start = Usage.of(List.copyOf(veterans), supervisor.pages);

      strike(time, supervisor, client, admin, veterans);
      users.stop();
      clients.close();
      supervisor.awaitAll();
      Aftermath aftermath = new Aftermath(lab, client, admin, findings);
      checkData(aftermath);
      if (findings.broken().isEmpty()) {
        deleteEverything(client, admin);
        checkUsage(aftermath, supervisor, veterans, start);
      }
      aftermath.checkLogs();
    } finally {
      init.stop();
    }
  }

  private void startUsers(Crew users, EbbClient client, EbbAdmin admin) throws IOException {
    client.mkdirs(Naming.DIRECTORY);
    for (EbbPath bucket : List.of(BUCKET, MIRROR)) {
      admin.buckets().create(bucket);
      admin
          .buckets()
          .setLifecycle(
              bucket, Optional.of(Lifecycle.newBuilder().setExpireNoncurrentMillis(2000).build()));
    }
    MirrorRule rule =
        MirrorRule.newBuilder()
            .setName("mirror")
            .setTarget(Site.newBuilder().setBucket(MIRROR.toString()))
            .setDeleteMarkers(true)
            .build();
    admin.mirrors().add(BUCKET, rule, false, lab.config(), Credential.ofUser(lab.config()));

    // Each has a client of its own, and so its own belief about which namenode is the active.
    for (EbbPath directory : List.of(BUCKET, PLAIN.resolve("a"), PLAIN.resolve("b"))) {
      EbbClient own = EbbClient.connect(lab.config());
      clients.register(own::close);
      users.start(
          "the writer of " + directory,
          Duration.ofMillis(80),
          new Writing(own, directory, promises, findings, random()));
      users.start(
          "a reader", Duration.ofMillis(80), new Reading(own, promises, findings, random()));
      users.start("a namer", Duration.ofMillis(25), new Naming(own, history, random()));
    }
  }

  /** One of each kind that has several. */
  private Set<Member> veterans() {
    return Stream.of(
            Member.Kind.NAMENODE, Member.Kind.ZKFC, Member.Kind.JOURNALNODE, Member.Kind.DATANODE)
        .map(kind -> Actor.pick(seeds, lab.members(kind)))
        .collect(toImmutableSet());
  }

  private void strike(
      Duration time, Supervisor supervisor, EbbClient client, EbbAdmin admin, Set<Member> veterans)
      throws InterruptedException {
    Crew faults = new Crew(findings);
    Rot rot = new Rot(admin, new Reading(client, promises, findings, random()), findings, random());
    faults.start(
        "the datanodes' nemesis",
        Duration.ofMillis(500),
        new Nemesis(lab, supervisor, findings, random(), /* ofDatanodes= */ true, veterans));
    faults.start(
        "the pair's nemesis",
        Duration.ofSeconds(1),
        new Nemesis(lab, supervisor, findings, random(), /* ofDatanodes= */ false, veterans));
    faults.start("the rot", Duration.ofSeconds(8), rot);
    faults.start(
        "the drainer",
        Duration.ofMillis(500),
        new Drainer(lab, supervisor, admin, rot, findings, random(), veterans));

    Stopwatch striking = Stopwatch.createStarted();
    while (striking.elapsed().compareTo(time) < 0 && findings.broken().isEmpty()) {
      Thread.sleep(100);
    }
    faults.stop();
  }

  private void checkData(Aftermath aftermath) throws IOException, InterruptedException {
    history.forEach(call -> findings.count("calls on shared names"));
    Linearizability.firstInexplicable(history)
        .ifPresent(
            call ->
                findings.broke(
                    Findings.Check.LINEARIZABLE, "no order of the calls explains %s", call));
    aftermath.checkFiles(promises);
    if (findings.broken().isEmpty()) {
      aftermath.awaitNone(Findings.Check.NOTHING_QUEUED, aftermath::queued);
      aftermath.awaitNone(Findings.Check.MIRROR_IS_WHOLE, aftermath::mirrorDifferences);
      aftermath.awaitNone(Findings.Check.EXACTLY_RF, aftermath::wrongCopies);
    }
  }

  private static void deleteEverything(EbbClient client, EbbAdmin admin) throws IOException {
    client.delete(PLAIN, true);
    admin.mirrors().remove(BUCKET, "");
    for (EbbPath bucket : List.of(BUCKET, MIRROR)) {
      for (Listing listing = client.list(bucket); listing.hasNext(); ) {
        client.delete(EbbPath.of(listing.next().getPath()), false);
      }
    }
  }

  private void checkUsage(
      Aftermath aftermath, Supervisor supervisor, Set<Member> veterans, Usage start)
      throws IOException, InterruptedException {
    aftermath.awaitNone(
        Findings.Check.NO_LEAK,
        () ->
            aftermath.admin().report().getDatanodesList().stream()
                .filter(node -> node.getLiveness() == Liveness.LIVE && node.getBlocks() > 0)
                .map(
                    node ->
                        node.getAddress().getName()
                            + " has "
                            + Units.count(node.getBlocks(), "replica")
                            + " of no file")
                .toList());
    aftermath.awaitNone(
        Findings.Check.NO_LEAK,
        () -> Usage.of(List.copyOf(veterans), supervisor.pages).growthOver(start));
    Usage.of(List.copyOf(veterans), supervisor.pages)
        .describeSince(start)
        .forEach(line -> findings.did("measurements", line));
  }

  private Random random() {
    return new Random(seeds.nextLong());
  }
}
