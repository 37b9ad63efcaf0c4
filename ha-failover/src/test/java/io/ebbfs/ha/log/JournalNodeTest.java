package io.ebbfs.ha.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.io.MoreFiles;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.ha.journal.JournalNode;
import io.ebbfs.ha.zookeeper.Quorum;
import io.ebbfs.ha.zookeeper.ZnodeFormat;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.bookkeeper.client.api.BKException;
import org.apache.bookkeeper.client.api.WriteHandle;
import org.apache.bookkeeper.net.BookieId;
import org.apache.zookeeper.CreateMode;
import org.junit.jupiter.api.Test;

/** A journal node speaks only for the data that it has. */
class JournalNodeTest extends SharedLogFixture {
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
  void aBlankNodeDoesNotAnswerForTheOneThatHadItsAddress() throws Exception {
    Relay relay = relay();
    Ledgers outOfDate =
        Ledgers.connect(
            rig.config,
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
  void aRestartedNodeReplacesTheRegistrationThatAKillLeft() throws Exception {
    String registration = znodes.bookKeeper() + "/available/" + idOf(0);
    byte[] oldAddress = zooKeeper.getData().forPath(registration);
    rig.stop(0);
    zooKeeper.create().withMode(CreateMode.EPHEMERAL).forPath(registration, oldAddress);

    rig.startAt(0, Rig.ANY_PORT);

    await().until(() -> ledgers.nodes.call(3, LONG).answering().contains(idOf(0)));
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
  void aCallerIsSentAwayUnlessItsFirstLineIsRight() throws Exception {
    String secret = Files.readString(Secrets.of(rig.config).haSecret());
    Map<String, String> verdicts =
        Map.of(
            "ebb-journal 1 " + idOf(0) + "\n", "wrong-secret",
            "ebb-journal 1 " + idOf(0) + " " + secret.substring(1), "wrong-secret",
            "ebb-journal 1 " + idOf(1) + " " + secret, "wrong-node",
            "ebb-journal 2 " + idOf(0) + " " + secret, "wrong-greeting",
            "\4\0\0\0" + "the start of a frame of 64 MiB".repeat(40), "wrong-greeting");
    for (var line : verdicts.entrySet()) {
      assertThat(SecurityTest.exchange(rig.nodes[0].address(), line.getKey()))
          .isEqualTo("ebb-journal 1 plain\n" + line.getValue() + "\n");
    }
  }

  @Test
  void aClientThatNeedsTlsDoesNotDoWithout() throws Exception {
    Config strict = rig.config.with(Map.of("ebb.tls", "always"));
    assertThatThrownBy(() -> Quorum.of(strict).connect())
        .hasMessageContaining("ebb.tls.zookeeper=off");
    Config butForZooKeeper = strict.with(Map.of("ebb.tls.zookeeper", "off"));
    try (Ledgers client = Ledgers.connect(butForZooKeeper, Quorum.of(butForZooKeeper))) {
      assertThatThrownBy(() -> client.nodes.call(3, LONG).requireQuorum())
          .hasMessageContaining("does not use TLS, unlike this process");
    }
  }

  @Test
  void aJournalNodeAdvertisesOnlyWhatOthersCanReach() throws Exception {
    Config remote =
        rig.configOf(7, Rig.ANY_PORT).with(Map.of("ha.zookeeper.quorum", "zk.invalid:2181"));
    assertThatThrownBy(() -> JournalNode.start(remote)).hasMessageContaining("cannot reach");
    assertThatThrownBy(() -> JournalNode.start(rig.configOf(7, "0.0.0.0:0")))
        .hasMessageContaining("give this host's name in ebb.host");
    assertThat(Files.getPosixFilePermissions(rig.dir(0)))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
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

  @Test
  void aNodeStopsAfterOneFailedWriteAndKeepsAllThatItAcknowledged() throws Exception {
    WriteHandle ledger = ledgers.create(ledgers.nodes.call(3, LONG).best(), 3);
    ledger.append(new byte[1 << 20]);
    Path files = rig.dir(0).resolve("ledgers/current");
    Path aside = Files.move(files, rig.dir(0).resolve("aside"));
    // No new file can be made, and the present one is full at 2 MiB.
    Files.createFile(files);
    assertThatThrownBy(() -> ledger.append(new byte[2 << 20])).isInstanceOf(BKException.class);
    Files.delete(files);
    Files.move(aside, files);

    await().until(rig.nodes[0].ended()::isCompletedExceptionally);
    rig.stop(0);
    rig.start(0);
    await().until(() -> ledgers.nodes.call(3, LONG).answering().contains(idOf(0)));
    assertThat(
            ledgers
                .direct()
                .getListOfEntriesOfLedger(idOf(0), ledger.getId())
                .get()
                .isEntryAvailable(0))
        .isTrue();
    Ledgers.release(ledger);
  }
}
