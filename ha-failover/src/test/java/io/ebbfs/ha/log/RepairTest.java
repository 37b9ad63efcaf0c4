package io.ebbfs.ha.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.EditLog.Appender;
import io.ebbfs.ha.log.JournalNodes.RollCall;
import io.ebbfs.ha.zookeeper.Quorum;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Future;
import org.apache.bookkeeper.client.api.WriteHandle;
import org.apache.bookkeeper.net.BookieId;
import org.junit.jupiter.api.Test;

/** The log goes on without a journal node, and gets its three copies back. */
class RepairTest extends SharedLogFixture {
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
    long end = await().ignoreExceptions().until(first::takeOver, Objects::nonNull).nextPosition();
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
  void entriesDoNotPileUpForAFrozenNodeAndRepairGivesItThoseThatItMissed() throws Exception {
    int mebibytes = 32;
    Quorum quorum = Quorum.of(rig.config);
    Relay relay = relayBefore(0);
    Ledgers client = Ledgers.connect(rig.config, quorum, Ledgers.COPY_WINDOW_BYTES + (2 << 20));
    others.register(client::close);
    RollCall nodes = client.nodes.call(3, LONG);
    WriteHandle ledger = client.create(nodes.best(), 2);

    relay.freeze();
    for (int i = 0; i < mebibytes; i++) {
      ledger.append(new byte[1 << 20]);
    }
    relay.thaw();
    ledger.close();
    assertThat(entriesOn(client, idOf(0), ledger.getId())).isLessThan(mebibytes);

    ListZnode znode = new ListZnode(quorum, zooKeeper, () -> {});
    LedgerList open = list().takenOverWith(ledger.getId());
    znode.replace(znode.read(), open.sealing(client.seal(ledger.getId())));
    Repair repair = new Repair(client, znode);
    repair.step(znode.read(), nodes);
    long copy = Collections.max(client.all());

    relay.freeze();
    Future<Boolean> slice = threads.submit(() -> repair.step(znode.read(), nodes));
    int window = Ledgers.COPY_WINDOW_BYTES >> 20;
    await().ignoreExceptions().until(() -> entriesOn(client, idOf(1), copy) >= window);
    assertThat(entriesOn(client, idOf(1), copy)).isEqualTo(window);
    relay.thaw();
    assertThat(slice).succeedsWithin(LONG);

    await().until(() -> !repair.step(znode.read(), nodes));
    assertThat(list().ids()).containsExactly(copy);
    assertThat(entriesOn(client, idOf(0), copy)).isEqualTo(mebibytes);
  }

  private static long entriesOn(Ledgers client, BookieId node, long ledger) throws Exception {
    return client
        .direct()
        .getListOfEntriesOfLedger(node, ledger)
        .get()
        .getTotalNumOfAvailableEntries();
  }

  private static void awaitThreeCopies(BookKeeperEditLog log) {
    await()
        .until(
            () ->
                log.status()
                    .filter(now -> now.journalNodes() == 3 && now.underReplicated() == 0)
                    .isPresent());
  }
}
