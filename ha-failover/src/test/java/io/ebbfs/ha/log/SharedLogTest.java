package io.ebbfs.ha.log;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.STANDBY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.io.Closer;
import com.google.common.io.MoreFiles;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import io.ebbfs.common.EditLog.Appender;
import io.ebbfs.common.EditLog.Entries;
import io.ebbfs.common.EditLog.Identity;
import io.ebbfs.common.config.Config;
import io.ebbfs.ha.journal.JournalNode;
import io.ebbfs.ha.zookeeper.Quorum;
import io.ebbfs.ha.zookeeper.ZnodeFormat;
import io.ebbfs.ha.zookeeper.Znodes;
import io.ebbfs.proto.ErrorCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.bookkeeper.client.api.WriteHandle;
import org.apache.bookkeeper.net.BookieId;
import org.apache.curator.framework.CuratorFramework;
import org.apache.zookeeper.CreateMode;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every test has a new log, on the same ZooKeeper and journal nodes. An entry is its position. */
class SharedLogTest {
  private static final Duration LONG = Duration.ofSeconds(20);

  private static Rig rig;
  private static Znodes znodes;
  private static CuratorFramework zooKeeper;
  private static Ledgers ledgers;

  private final List<EditLog> logs = new ArrayList<>();
  private final Closer others = Closer.create();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Identity identity = new Identity("cluster", UUID.randomUUID().toString());

  @BeforeAll
  static void start(@TempDir Path dir) throws IOException {
    rig = new Rig(dir);
    znodes = Znodes.of(rig.config);
    zooKeeper = Quorum.of(rig.config).connect();
    ledgers = Ledgers.connect(Quorum.of(rig.config));
  }

  @AfterAll
  static void stop() {
    ledgers.close();
    zooKeeper.close();
    rig.close();
  }

  @BeforeEach
  void createLog() throws Exception {
    rig.startAllThatAreDown();
    await().ignoreExceptions().until(() -> ledgers.all() != null && list() != null);
    await().until(() -> ledgers.nodes.call(3, LONG).answering().size() == 3);
    zooKeeper
        .create()
        .orSetData()
        .forPath(znodes.ledgerList(), LedgerList.empty(identity).toBytes());
  }

  @AfterEach
  void closeLogs() throws IOException {
    threads.shutdown();
    logs.parallelStream().forEach(EditLog::close);
    others.close();
  }

  @Test
  void aLogIsCreatedOnceAndOneMadeAnewIsNotMistakenForIt() throws Exception {
    zooKeeper.delete().forPath(znodes.ledgerList());
    EditLog log = open();
    assertThat(log.identity()).isEmpty();
    assertThatThrownBy(log::takeOver).hasMessageContaining("There is no shared log");

    log.create(identity);
    assertThat(log.identity()).contains(identity);
    assertThat(log.read(0, Duration.ZERO)).isEqualTo(new Entries(List.of(), true));
    assertFails(ALREADY_EXISTS, () -> log.create(identity));

    zooKeeper.delete().forPath(znodes.ledgerList());
    open().create(new Identity("cluster", "other"));
    assertThatThrownBy(log::takeOver).hasMessageContaining("made anew");
  }

  @Test
  void aReaderFollowsRollsAndTakeoversAndTheFormerAppenderIsFenced() throws Exception {
    EditLog first = open("ebb.ha.log.roll-size", "100");
    EditLog second = open();
    Appender former = first.takeOver();
    appendUntil(former, () -> list().sealed().size() >= 3);
    assertHolds(second, former.nextPosition());

    Appender latter = second.takeOver();
    assertThat(latter.nextPosition()).isEqualTo(former.nextPosition());
    assertFails(STANDBY, () -> append(former, 1));
    append(latter, 3);
    latter.close();
    first.takeOver().close();
    Appender last = second.takeOver();
    append(last, 1);

    assertThat(last.nextPosition()).isEqualTo(former.nextPosition() + 4);
    assertHolds(first, last.nextPosition());
  }

  @Test
  void aTakeoverInTheMiddleOfARollFencesBothLedgers() throws Exception {
    List<BookieId> nodes = ledgers.nodes.call(3, LONG).best();
    WriteHandle older = ledgers.create(nodes, 2);
    WriteHandle newer = ledgers.create(nodes, 2);
    LedgerList rolling = list().takenOverWith(older.getId()).rolledTo(newer.getId());
    zooKeeper.setData().forPath(znodes.ledgerList(), rolling.toBytes());
    older.append("0".getBytes(UTF_8));
    newer.append("1".getBytes(UTF_8));

    EditLog log = open();
    assertThat(log.takeOver().nextPosition()).isEqualTo(2);

    assertHolds(log, 2);
    assertFails(STANDBY, () -> ledgers.await(older.appendAsync(new byte[1])));
    assertFails(STANDBY, () -> ledgers.await(newer.appendAsync(new byte[1])));
  }

  @Test
  void blankNodesCannotEndALedgerThatOthersAcknowledged() throws Exception {
    WriteHandle ledger = ledgers.create(ledgers.nodes.call(3, LONG).best(), 2);
    zooKeeper
        .setData()
        .forPath(znodes.ledgerList(), list().takenOverWith(ledger.getId()).toBytes());
    ledger.append(new byte[1]);
    for (int node = 0; node < 2; node++) {
      rig.wipe(node);
      rig.start(node);
    }

    assertThatThrownBy(open()::takeOver).hasMessageContaining("The newest edits may be only on");
    Ledgers.release(ledger);
  }

  @Test
  void aRestartedNodeReplacesTheRegistrationThatAKillLeft() throws Exception {
    String registration = znodes.bookKeeper() + "/available/" + idOf(0);
    byte[] oldAddress = zooKeeper.getData().forPath(registration);
    rig.stop(0);
    zooKeeper.create().withMode(CreateMode.EPHEMERAL).forPath(registration, oldAddress);

    rig.startAt(0, Rig.ANY_PORT);

    await().until(() -> ledgers.nodes.call(3, LONG).answering().contains(idOf(0)));
  }

  @Test
  void aWaitingReaderCanBeWoken() throws Exception {
    EditLog log = open();
    Future<Entries> read = threads.submit(() -> log.read(0, Duration.ofDays(1)));
    log.wakeReader();
    assertThat(read).succeedsWithin(LONG).isEqualTo(new Entries(List.of(), true));
  }

  @Test
  void twoNamenodesThatKeepTakingOverWhileRollingLoseNoAcknowledgedEntry() throws Exception {
    Map<Long, String> acknowledged = new ConcurrentHashMap<>();
    List<Future<?>> rivals = new ArrayList<>();
    for (int seed = 0; seed < 2; seed++) {
      EditLog log = open("ebb.ha.log.roll-size", "200");
      Random random = new Random(seed);
      rivals.add(threads.submit(() -> compete(log, random, acknowledged)));
    }
    assertThat(rivals).allSatisfy(rival -> assertThat(rival).succeedsWithin(LONG));

    EditLog judge = open();
    List<String> stored = readAll(judge, 0, judge.takeOver().nextPosition());
    acknowledged.forEach((at, entry) -> assertThat(stored.get(at.intValue())).isEqualTo(entry));
  }

  private static Void compete(EditLog log, Random random, Map<Long, String> acknowledged)
      throws InterruptedException {
    for (int round = 0; round < 12 || acknowledged.size() < 100; round++) {
      try (Appender appender = log.takeOver()) {
        for (int left = random.nextInt(60); left > 0; left--) {
          long position = appender.nextPosition();
          String entry = UUID.randomUUID().toString();
          appender.append(entry.getBytes(UTF_8));
          assertThat(acknowledged.put(position, entry)).isNull();
        }
      } catch (EbbException deposed) {
        // Lets the winner append for a while.
        Thread.sleep(random.nextInt(60));
      }
    }
    return null;
  }

  @Test
  void aRollWhoseAnswerIsLostIsFinished() throws Exception {
    Relay relay = relay();
    Appender appender =
        open("ha.zookeeper.quorum", relay.address(), "ebb.ha.log.roll-size", "10").takeOver();
    relay.loseAnswerTo(request -> request.matches("(?s).*\nopen \\d+\nopen \\d+.*"));

    appendUntil(appender, () -> relay.answerLost.getCount() == 0 && list().sealed().size() >= 2);

    assertHolds(open(), appender.nextPosition());
  }

  @Test
  void aTakeoverWhoseAnswerIsLostFailsAndTheNextOneWorks() throws Exception {
    append(open().takeOver(), 5);
    Relay relay = relay();
    EditLog log = open("ha.zookeeper.quorum", relay.address());
    relay.loseAnswerTo(request -> request.contains("ebb-log 1"));
    assertThatThrownBy(log::takeOver).hasMessageContaining("ZooKeeper does not answer");

    Appender appender = open().takeOver();
    append(appender, 1);
    assertHolds(log, 6);
  }

  @Test
  void appendsGoOnWithoutZooKeeperAndAllResumesAfterSessionsExpire() throws Exception {
    String[] settings = {"ha.zookeeper.session-timeout.ms", "1s", "ebb.ha.log.roll-size", "10"};
    Appender appender = open(settings).takeOver();
    EditLog standby = open(settings);
    rig.stop(0);
    rig.nodes[0] =
        JournalNode.start(rig.configOf(0, Rig.ANY_PORT).with(Map.of(settings[0], settings[1])));
    append(appender, 1);
    assertHolds(standby, 1);

    rig.zooKeeper.close();
    EditLog late = open(settings);
    Future<?> call =
        threads.submit(
            () ->
                assertThatThrownBy(late::identity)
                    .hasMessageContaining("ZooKeeper does not answer at"));
    appendUntil(appender, call::isDone);
    call.get();

    rig.startAllThatAreDown();
    long duringOutage = appender.nextPosition();
    await().ignoreExceptions().until(() -> list().sealedEnd() >= duringOutage);
    await().ignoreExceptions().until(() -> late.identity().isPresent());
    append(appender, 1);
    await().ignoreExceptions().untilAsserted(() -> assertHolds(standby, duringOutage + 1));
    await().ignoreExceptions().until(() -> ledgers.nodes.call(3, LONG).answering().size() == 3);
    await().ignoreExceptions().until(() -> standby.takeOver().nextPosition() == duringOutage + 1);
    // The next test starts it with the usual session.
    rig.stop(0);
  }

  @Test
  void oneNodeMayBeDownButNotTwoAndWhatWasWrittenMeanwhileGetsThreeCopies() throws Exception {
    BookKeeperEditLog first = open();
    BookKeeperEditLog second = open();
    Appender appender = first.takeOver();
    append(appender, 5);
    rig.stop(0);
    append(appender, 5);
    Appender withTwo = second.takeOver();
    append(withTwo, 5);
    assertHolds(first, 15);
    await().until(() -> second.status().map(LogStatus::underReplicated).orElse(0) == 2);

    rig.stop(1);
    String sentence = "Only 1 journal node answers, and the shared log needs 2";
    assertThatThrownBy(() -> append(withTwo, 1)).hasMessageContaining(sentence);
    assertThatThrownBy(first::takeOver).hasMessageContaining(sentence);

    rig.startAllThatAreDown();
    long end = first.takeOver().nextPosition();
    assertThat(end).isBetween(15L, 16L);
    awaitThreeCopies(first);
    rig.stop(1, 2);
    assertThat(readAll(second, 0, end)).isEqualTo(entries(0, end));
  }

  @Test
  void blankNodesAtTheSameOrAnotherAddressAreGivenTheLog() throws Exception {
    BookKeeperEditLog log = open();
    Appender appender = log.takeOver();
    append(appender, 600);
    List<BookieId> lost = List.of(idOf(0), idOf(1));

    rig.wipe(0);
    rig.start(0);
    rig.wipe(1);
    rig.startAt(1, Rig.ANY_PORT);
    await()
        .ignoreExceptions()
        .until(
            () ->
                ledgers
                    .metadata(list().sealed().get(0).id())
                    .getEnsembleAt(0)
                    .containsAll(List.of(idOf(0), idOf(1))));
    awaitThreeCopies(log);

    assertThat(lost).doesNotContain(idOf(0), idOf(1));
    rig.stop(2);
    assertThat(readAll(open(), 0, 600)).isEqualTo(entries(0, 600));
  }

  @Test
  void aJournalNodeListsALastEntryThatIsAloneOnItsIndexPage() throws Exception {
    for (int count : new int[] {1, 1_025}) {
      WriteHandle ledger = ledgers.create(ledgers.nodes.call(3, LONG).best(), 3);
      for (int i = 1; i < count; i++) {
        Future<Long> unused = ledger.appendAsync(new byte[1]);
      }
      ledger.append(new byte[1]);
      ledger.close();

      var held = ledgers.direct().getListOfEntriesOfLedger(idOf(0), ledger.getId()).get();
      assertThat(held.getTotalNumOfAvailableEntries()).isEqualTo(count);
    }
  }

  @Test
  void theGapThatADowntimeLeftInAnOpenLedgerIsFilled() throws Exception {
    BookKeeperEditLog log = open();
    Appender appender = log.takeOver();
    append(appender, 5);
    rig.stop(0);
    append(appender, 5);
    await().until(() -> log.status().map(LogStatus::underReplicated).orElse(0) == 1);
    rig.start(0);
    append(appender, 5);

    awaitThreeCopies(log);
    long sealed = list().sealed().get(0).id();
    rig.stop(1, 2);
    assertThat(ledgers.read(ledgers.open(sealed), 0, 10)).hasSize(10);
  }

  @Test
  void aBlankNodeDoesNotAnswerForTheOneThatHadItsAddress() throws Exception {
    Relay relay = relay();
    Ledgers outOfDate =
        Ledgers.connect(
            Quorum.of(
                rig.config.with(
                    Map.of(
                        "ha.zookeeper.quorum",
                        relay.address(),
                        "ha.zookeeper.session-timeout.ms",
                        "60s"))));
    others.register(outOfDate::close);
    assertThat(outOfDate.nodes.call(3, LONG).answering()).hasSize(3);

    relay.freeze();
    rig.wipe(0);
    rig.start(0);
    List<BookieId> answering = outOfDate.nodes.call(3, LONG).answering();
    relay.thaw();

    assertThat(answering).containsExactlyInAnyOrder(idOf(1), idOf(2));
  }

  @Test
  void whatBothHaveSyncedIsTrimmedAndTheDisksGetTheSpaceBack() throws Exception {
    BookKeeperEditLog active = open("ebb.ha.log.roll-size", "1m");
    EditLog standby = open();
    Appender appender = active.takeOver();
    byte[] mebibyte = new byte[1 << 20];
    new Random(1).nextBytes(mebibyte);
    for (int i = 0; i < 32; i++) {
      appender.append(mebibyte);
    }
    appendUntil(appender, () -> list().sealedEnd() >= 32);
    active.synced("nn1", appender.nextPosition());
    await().until(() -> zooKeeper.checkExists().forPath(znodes.syncedPosition("nn1")) != null);
    assertThat(standby.read(0, LONG).entries().get(0)).isEqualTo(mebibyte);
    await().until(() -> bytesIn(rig.dir(2)) > 32 << 20);

    long end = list().sealedEnd();
    standby.synced("nn2", end);
    appendUntil(appender, () -> list().first() == end && bytesIn(rig.dir(2)) < 16 << 20);

    assertFails(NOT_FOUND, () -> standby.read(end - 1, LONG));
    assertThat(readAll(standby, end, end + 1)).first().isEqualTo(Long.toString(end));
  }

  @Test
  void pastItsCapTheLogDropsWhatOnlyOneNamenodeHas() throws Exception {
    EditLog log = open("ebb.ha.log.roll-size", "10", "ebb.ha.log.max-size", "1");
    Appender appender = log.takeOver();
    append(appender, 20);
    await().until(() -> list().sealedEnd() > 0);
    log.synced("nn1", 20);

    await().until(() -> list().first() > 0);
    assertFails(NOT_FOUND, () -> log.read(0, LONG));
  }

  @Test
  void anAppenderThatSleptUntilItsFenceWasForgottenAcknowledgesNothing() throws Exception {
    Duration fenceLife = Duration.ofMillis(200);
    WriteHandle ledger = ledgers.create(ledgers.nodes.call(3, LONG).best(), 2);
    LedgerWriter writer = new LedgerWriter(ledgers, ledger, 0, fenceLife, Deadline.in(fenceLife));
    EditLog successor = BookKeeperEditLog.open(rig.config, fenceLife);
    logs.add(successor);

    // To the journal nodes, a ledger that is swept unfenced is one whose fence they have forgotten.
    successor.takeOver();
    await().until(() -> ledgers.all().size() == 1);

    assertFails(STANDBY, () -> writer.append(new byte[1]));
    Ledgers.release(ledger);
  }

  @Test
  void aJournalNodeRefusesADirectoryThatIsNotWhollyItsOwn() throws Exception {
    Config own = rig.configOf(0, Rig.ANY_PORT);
    Config foreign = own.with(Map.of("ha.zookeeper.parent-znode", "/other"));
    assertThatThrownBy(() -> JournalNode.start(own)).hasMessageContaining("is in use");
    assertThatThrownBy(() -> JournalNode.start(rig.configOf(7, rig.nodes[0].address().toString())))
        .hasMessageContaining("Cannot listen on");
    rig.stop(0);
    assertThatThrownBy(() -> JournalNode.start(foreign)).hasMessageContaining("zkfc -formatZK");
    ZnodeFormat.format(foreign, false);
    assertThatThrownBy(() -> JournalNode.start(foreign)).hasMessageContaining("another cluster");

    MoreFiles.deleteRecursively(rig.dir(0).resolve("ledgers"));
    assertThatThrownBy(() -> JournalNode.start(own)).hasMessageContaining("lost some of its files");
    Files.delete(rig.dir(0).resolve("identity"));
    assertThatThrownBy(() -> JournalNode.start(own)).hasMessageContaining("is not empty");
    rig.wipe(0);
  }

  private BookKeeperEditLog open(String... settings) throws EbbException {
    Config config = rig.config.with(Map.of("ebb.ha.log.roll-age", "1h"));
    for (int i = 0; i < settings.length; i += 2) {
      config = config.with(Map.of(settings[i], settings[i + 1]));
    }
    BookKeeperEditLog log = BookKeeperEditLog.open(config);
    logs.add(log);
    return log;
  }

  private Relay relay() throws IOException {
    Relay relay = new Relay(rig.zooKeeper.address());
    others.register(relay::close);
    return relay;
  }

  private static ConditionFactory await() {
    return Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .atMost(LONG);
  }

  private LedgerList list() throws Exception {
    return zooKeeper.checkExists().forPath(znodes.ledgerList()) == null
        ? LedgerList.empty(identity)
        : LedgerList.parse(zooKeeper.getData().forPath(znodes.ledgerList()));
  }

  private static BookieId idOf(int node) throws IOException {
    return BookieId.parse(
        Files.readAllLines(rig.dir(node).resolve("identity")).get(1).substring("node ".length()));
  }

  private static long bytesIn(Path dir) {
    try (Stream<Path> files = Files.walk(dir)) {
      return files.mapToLong(file -> file.toFile().length()).sum();
    } catch (IOException | UncheckedIOException deletedMeanwhile) {
      return bytesIn(dir);
    }
  }

  private static void awaitThreeCopies(BookKeeperEditLog log) {
    await()
        .until(
            () ->
                log.status()
                    .filter(now -> now.journalNodes() == 3 && now.underReplicated() == 0)
                    .isPresent());
  }

  private static void append(Appender appender, int count) throws EbbException {
    for (int i = 0; i < count; i++) {
      appender.append(Long.toString(appender.nextPosition()).getBytes(UTF_8));
    }
  }

  private static void appendUntil(Appender appender, Callable<Boolean> enough) {
    await()
        .until(
            () -> {
              append(appender, 5);
              return enough.call();
            });
  }

  private static List<String> entries(long from, long end) {
    return LongStream.range(from, end).mapToObj(Long::toString).toList();
  }

  private static List<String> readAll(EditLog log, long from, long end) throws EbbException {
    List<String> found = new ArrayList<>();
    while (from + found.size() < end) {
      List<byte[]> batch = log.read(from + found.size(), LONG).entries();
      assertThat(batch).isNotEmpty().allSatisfy(entry -> found.add(new String(entry, UTF_8)));
    }
    return found;
  }

  private static void assertHolds(EditLog log, long end) throws EbbException {
    assertThat(readAll(log, 0, end)).isEqualTo(entries(0, end));
    assertThat(log.read(end, Duration.ZERO)).isEqualTo(new Entries(List.of(), true));
  }

  private static void assertFails(ErrorCode code, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(EbbException.class, e -> assertThat(e.code()).isEqualTo(code));
  }
}
