package io.ebbfs.ha.log;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.STANDBY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import io.ebbfs.common.EditLog.Appender;
import io.ebbfs.common.EditLog.Entries;
import io.ebbfs.common.EditLog.Identity;
import io.ebbfs.common.config.Config;
import io.ebbfs.ha.journal.JournalNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import org.apache.bookkeeper.client.api.WriteHandle;
import org.apache.bookkeeper.net.BookieId;
import org.junit.jupiter.api.Test;

/** One appender at a time, through rolls, takeovers and faults of ZooKeeper. */
class TakeoverTest extends SharedLogFixture {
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
  void aWaitingReaderCanBeWoken() throws Exception {
    EditLog log = open();
    Future<Entries> read = threads.submit(() -> log.read(0, Duration.ofDays(1)));
    log.wakeReader();
    assertThat(read).succeedsWithin(LONG).isEqualTo(new Entries(List.of(), true));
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
  void aTakeoverRecoversALedgerWithoutItsFrozenMember() throws Exception {
    Relay relay = relayBefore(0);
    EditLog first = open();
    EditLog second = open();
    Appender appender = first.takeOver();
    append(appender, 1);
    relay.freeze();

    // An entry's id decides which member is asked for it first.
    for (int entries = 1; entries <= 3; entries++) {
      append(appender, entries);
      long end = appender.nextPosition();
      appender = (entries % 2 == 1 ? second : first).takeOver();
      assertThat(appender.nextPosition()).isEqualTo(end);
    }
    assertHolds(first, 7);
    relay.thaw();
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
    // So short a session may also end by itself, on a busy machine.
    Appender appender =
        await().ignoreExceptions().until(open(settings)::takeOver, Objects::nonNull);
    EditLog standby = open(settings);
    rig.stop(0);
    Config brief = rig.configOf(0, Rig.ANY_PORT).with(Map.of(settings[0], settings[1]));
    rig.nodes[0] =
        await().ignoreExceptions().until(() -> JournalNode.start(brief), Objects::nonNull);
    append(appender, 1);
    await().ignoreExceptions().untilAsserted(() -> assertHolds(standby, 1));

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
}
