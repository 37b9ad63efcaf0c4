package io.ebbfs.namenode.ha;

import static io.ebbfs.proto.RoleStatus.Role.ACTIVE;
import static io.ebbfs.proto.RoleStatus.Role.STANDBY;
import static io.ebbfs.proto.RoleStatus.Role.TAKING_OVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.namenode.editlog.Edit;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.SharedJournal;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.namenode.ha.MemoryLog.Fate;
import io.ebbfs.namenode.monitor.EditFeed;
import io.ebbfs.namenode.monitor.JournalingOutbox;
import io.ebbfs.namenode.monitor.MonitorInbox;
import io.ebbfs.namenode.replication.MonitorCore;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Registration;
import io.ebbfs.proto.RoleStatus.Role;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Two keepers with real rows, writers and monitors, no threads, and a clock that is moved by hand.
 */
class RoleKeeperTest {
  private static final Duration LEASE = SharedJournal.LEASE;
  private static final Duration MOMENT = Duration.ofMillis(10);

  /** Stands for any row. */
  private static final Counter ROW = Counter.LAST_INODE_ID;

  private final MemoryLog log = new MemoryLog();
  private long nanos;
  private final Member first = new Member("nn1");
  private final Member second = new Member("nn2");

  RoleKeeperTest() throws EbbException {
    first.run();
    second.run();
  }

  @AfterEach
  void closeRows() {
    first.store.close();
    second.store.close();
  }

  private void pass(Duration time) {
    nanos += time.toNanos();
  }

  /** Runs them for so long, and checks throughout that at most one would answer. */
  private void runFor(Duration time, Member... members) throws EbbException {
    for (long i = 0; i < time.dividedBy(MOMENT); i++) {
      pass(MOMENT);
      for (Member member : members) {
        member.run();
        assertThat(first.answers() && second.answers()).as("both answer").isFalse();
      }
    }
  }

  private static void assertFailed(CompletableFuture<?> answer, ErrorCode code, String words) {
    assertThat(answer).isCompletedExceptionally();
    assertThatThrownBy(answer::join)
        .cause()
        .hasMessageContaining(words)
        .isInstanceOfSatisfying(EbbException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  @Test
  void aStandbyAppliesTheActivesEditsAndMakesNone() throws EbbException {
    first.become(ACTIVE);

    assertThat(first.write()).isCompletedWithValue(1L);
    assertFailed(second.write(), ErrorCode.STANDBY, "not the active");

    second.run();
    assertThat(second.get(ROW)).isOne();
    assertThat(second.get(Counter.TXID)).isEqualTo(first.get(Counter.TXID));
    assertThat(second.answers()).isFalse();
    assertThat(second.core.safeMode().isStandby()).isTrue();
  }

  @Test
  void anIdleActiveKeepsItsLeaseWithFiveEditsASecond() throws EbbException {
    first.become(ACTIVE);
    long before = first.get(Counter.TXID);

    runFor(Duration.ofSeconds(2), first);

    assertThat(first.answers()).isTrue();
    assertThat(first.get(Counter.TXID) - before).isEqualTo(10);
  }

  @Test
  void theLeaseRunsFromTheStartOfAnAppend() throws EbbException {
    first.become(ACTIVE);
    log.duringAppend = () -> pass(LEASE.minus(MOMENT));

    assertThat(first.write()).isCompleted();

    assertThat(first.answers()).isTrue();
    pass(MOMENT);
    assertThat(first.answers()).isFalse();
  }

  @Test
  void aSuccessorWaitsOutTheLeaseOfAnActiveThatIsFrozen() throws EbbException {
    first.become(ACTIVE);
    assertThat(first.write()).isCompleted();

    CompletableFuture<Role> takeover = second.become(ACTIVE);
    runFor(LEASE, second);

    assertThat(second.role()).isEqualTo(TAKING_OVER);
    runFor(Duration.ofMillis(50), second);
    assertThat(takeover).isCompletedWithValue(ACTIVE);
    assertThat(second.answers()).isTrue();
    assertThat(second.get(ROW)).isOne();
    assertThat(first.role()).isEqualTo(ACTIVE);
    assertFailed(first.write(), ErrorCode.STANDBY, "fenced");
  }

  @Test
  void theTimeSinceTheLastEntryCountsTowardsThatWait() throws EbbException {
    first.become(ACTIVE);
    runFor(Duration.ofSeconds(1), second);

    assertThat(second.become(ACTIVE)).isCompletedWithValue(ACTIVE);
  }

  @Test
  void aHandoverLeavesNoLeaseToWaitOut() throws EbbException {
    first.become(ACTIVE);
    Term term = first.keeper.serving();

    assertThat(first.become(STANDBY)).isCompletedWithValue(STANDBY);
    assertThat(second.become(ACTIVE)).isCompletedWithValue(ACTIVE);
    second.become(STANDBY);
    assertThat(first.become(ACTIVE)).isCompletedWithValue(ACTIVE);

    assertThat(term.mayAnswer()).as("a call of an earlier term").isFalse();
    assertThat(first.get(Counter.EPOCH)).isEqualTo(3);
  }

  @Test
  void aReleaseCountsOnlyForItsOwnEpoch() throws EbbException {
    first.become(ACTIVE);
    first.become(STANDBY);
    first.become(ACTIVE);

    assertThat(second.become(ACTIVE)).isNotDone();
  }

  @Test
  void aHandoverWhoseReleaseIsLostStillStepsDown() throws EbbException {
    first.become(ACTIVE);
    log.nextAppend = Fate.LOST;

    assertThat(first.become(STANDBY)).isCompletedWithValue(STANDBY);

    assertThat(second.become(ACTIVE)).isNotDone();
  }

  @Test
  void anAppendThatFailedButWasKeptIsAppliedOnceByBoth() throws EbbException {
    failAnAppend(Fate.KEPT_BUT_FAILED, 1);
  }

  @Test
  void anAppendThatWasLostIsAppliedByNeither() throws EbbException {
    failAnAppend(Fate.LOST, 0);
  }

  private void failAnAppend(Fate fate, long effects) throws EbbException {
    first.become(ACTIVE);
    log.nextAppend = fate;

    assertFailed(first.write(), ErrorCode.STANDBY, "Too few journal nodes");
    assertFailed(first.write(), ErrorCode.STANDBY, "Too few journal nodes");
    assertThat(first.get(ROW)).isZero();

    runFor(MOMENT, first, second);
    assertThat(first.role()).isEqualTo(STANDBY);
    assertThat(first.onDuty).isFalse();
    assertThat(first.get(ROW)).isEqualTo(effects);
    assertThat(second.get(ROW)).isEqualTo(effects);
  }

  @Test
  void anActiveWhoseAppendHasFailedTakesOverAnewWhenAsked() throws EbbException {
    first.become(ACTIVE);
    log.nextAppend = Fate.LOST;
    assertThat(first.write()).isCompletedExceptionally();

    CompletableFuture<Role> answer = first.become(ACTIVE);
    runFor(Duration.ofSeconds(1), first);

    assertThat(answer).isCompletedWithValue(ACTIVE);
    assertThat(first.write()).isCompletedWithValue(1L);
  }

  @Test
  void aTakeoverThatFailsHalfWayLeavesAStandbyThatCanTryAgain() throws EbbException {
    first.become(ACTIVE);
    assertThat(first.write()).isCompleted();

    log.unreadable = true;
    assertFailed(second.become(ACTIVE), ErrorCode.UNREACHABLE, "No journal node");
    log.unreadable = false;
    log.nextAppend = Fate.KEPT_BUT_FAILED;
    assertFailed(second.become(ACTIVE), ErrorCode.STANDBY, "Too few journal nodes");
    second.dutiesFail = true;
    CompletableFuture<Role> third = second.become(ACTIVE);
    runFor(Duration.ofSeconds(1), first, second);
    assertFailed(third, ErrorCode.INVALID_ARGUMENT, "hosts file");

    assertThat(second.role()).isEqualTo(STANDBY);
    assertThat(second.core.safeMode().isStandby()).isTrue();
    assertThat(second.keeper.status().getLastChange()).contains("could not take over");
    second.dutiesFail = false;
    second.become(ACTIVE);
    runFor(Duration.ofSeconds(1), first, second);
    assertThat(second.write()).isCompletedWithValue(2L);
  }

  @Test
  void aReadThatIsWokenEarlyDoesNotFailATakeover() throws EbbException {
    first.become(ACTIVE);
    first.become(STANDBY);
    log.emptyReads = 1;

    assertThat(second.become(ACTIVE)).isCompletedWithValue(ACTIVE);
  }

  @Test
  void ofTwoThatTakeOverAtOnceTheLaterFenceWins() throws EbbException {
    log.afterFence =
        () -> {
          try {
            second.become(ACTIVE);
          } catch (EbbException e) {
            throw new AssertionError(e);
          }
        };

    assertThat(first.become(ACTIVE)).isCompletedExceptionally();

    runFor(Duration.ofSeconds(1), first, second);
    assertThat(first.role()).isEqualTo(STANDBY);
    assertThat(second.answers()).isTrue();
  }

  @Test
  void oneThatIsFencedWhileItWaitsNeverBeginsItsDuties() throws EbbException {
    first.become(ACTIVE);
    CompletableFuture<Role> overtaken = second.become(ACTIVE);
    runFor(Duration.ofMillis(300), first, second);
    second.dutiesFail = true;

    first.become(ACTIVE);
    runFor(Duration.ofSeconds(1), first, second);

    assertFailed(overtaken, ErrorCode.STANDBY, "fenced");
    assertThat(first.answers()).isTrue();
  }

  @Test
  void atMostOneAnswersAndNoAcknowledgedEditIsLostWhateverHappens() throws EbbException {
    Random random = new Random(1);
    long acknowledged = 0;
    for (int i = 0; i < 10_000; i++) {
      Member member = random.nextBoolean() ? first : second;
      switch (random.nextInt(40)) {
        case 0 -> member.ask(ACTIVE);
        case 1 -> member.ask(STANDBY);
        case 2 -> log.nextAppend = random.nextBoolean() ? Fate.LOST : Fate.KEPT_BUT_FAILED;
        case 3, 4, 5, 6 -> pass(Duration.ofMillis(random.nextInt(500)));
        case 7, 8, 9, 10 -> {
          // As for a client's call, the lease is checked on the way in and on the way out.
          if (member.answers() && !member.write().isCompletedExceptionally() && member.answers()) {
            assertThat(member.get(ROW)).isGreaterThan(acknowledged);
            acknowledged = member.get(ROW);
          }
        }
        default -> member.step();
      }
      assertThat(first.answers() && second.answers()).as("both answer").isFalse();
      for (Member each : new Member[] {first, second}) {
        if (each.answers()) {
          assertThat(each.get(ROW)).isGreaterThanOrEqualTo(acknowledged);
        }
      }
    }
    assertThat(acknowledged).isGreaterThan(30);
  }

  @Test
  void aTakeoverFindsThatADatanodeHasSeenEditsWhichTheLogLacks() throws EbbException {
    first.become(ACTIVE);
    assertThat(first.write()).isCompleted();
    first.become(STANDBY);
    Registration.Builder node = Registration.newBuilder().setHighestEpoch(1);

    assertThat(second.keeper.standsByFor(node.setHighestTxid(first.get(Counter.TXID)).build()))
        .isTrue();
    second.become(ACTIVE);
    assertThat(second.core.safeMode().isOutOfDate()).as("it was merely behind").isFalse();

    second.become(STANDBY);
    assertThat(first.keeper.standsByFor(node.setHighestTxid(1000).build())).isTrue();
    first.become(ACTIVE);
    assertThat(first.core.safeMode().isOutOfDate()).isTrue();
  }

  @Test
  void lagIsTheTimeSinceAStandbyLastHadTheWholeLog() throws EbbException {
    first.become(ACTIVE);
    second.run();
    log.unreadable = true;

    runFor(Duration.ofSeconds(2), first, second);

    assertThat(first.keeper.lag()).isZero();
    assertThat(second.keeper.lag()).hasSeconds(2);
    assertThat(second.keeper.status().getLogTrouble()).contains("No journal node");
    log.unreadable = false;
    second.run();
    assertThat(second.keeper.lag()).isZero();
  }

  @Test
  void aStandbyThatTheLogWasTrimmedPastGivesUp() throws EbbException {
    first.become(ACTIVE);
    log.trimmedTo = 1;

    assertThatThrownBy(second::run)
        .isInstanceOfSatisfying(
            EbbException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.NOT_FOUND));
  }

  private final class Member implements Duties {
    final RowStore store = RowStore.inMemory("cluster", tx -> {});
    final MonitorInbox inbox = new MonitorInbox();
    final NamespaceWriter writer =
        NamespaceWriter.stepped(store, InstantSource.system(), this::publish);
    final MonitorCore core;
    final RoleKeeper keeper;
    boolean onDuty;
    boolean dutiesFail;

    Member(String id) throws EbbException {
      JournalingOutbox outbox = new JournalingOutbox(writer, proof -> {});
      core = new MonitorCore(Config.of(Path.of(""), Map.of()), new Random(1), outbox, 0);
      writer.standBy();
      core.startAsStandby();
      keeper =
          new RoleKeeper(
              id,
              log,
              new RoleKeeper.Parts(
                  store, writer, inbox, this::publish, this, () -> nanos, () -> {}));
    }

    private void publish(Edit edit) {
      inbox.tell(running -> EditFeed.apply(running, edit));
    }

    @Override
    public void begin() throws EbbException {
      if (dutiesFail) {
        throw new EbbException(ErrorCode.INVALID_ARGUMENT, "The hosts file is missing.");
      }
      onDuty = true;
    }

    @Override
    public void end() {
      onDuty = false;
    }

    void step() throws EbbException {
      keeper.step();
      while (writer.hasWaiting()) {
        writer.step();
      }
      while (!inbox.isEmpty()) {
        inbox.runNext(core);
      }
    }

    /** Does all that takes no time. */
    void run() throws EbbException {
      for (int i = 0; i < 6; i++) {
        step();
      }
    }

    void ask(Role role) {
      var unused = keeper.become(role, "");
    }

    @CanIgnoreReturnValue
    CompletableFuture<Role> become(Role role) throws EbbException {
      CompletableFuture<Role> answer = keeper.become(role, "");
      run();
      return answer;
    }

    /** Adds one to the row. */
    CompletableFuture<Long> write() {
      CompletableFuture<Long> answer = writer.submit(tx -> tx.next(ROW));
      writer.step();
      return answer;
    }

    boolean answers() {
      try {
        return keeper.serving().mayAnswer();
      } catch (EbbException standby) {
        return false;
      }
    }

    Role role() {
      return keeper.status().getRole();
    }

    long get(Counter counter) throws EbbException {
      try (Snapshot rows = store.snapshot()) {
        return rows.get(counter);
      }
    }
  }
}
