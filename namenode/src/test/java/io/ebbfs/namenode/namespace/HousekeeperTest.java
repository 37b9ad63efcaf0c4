package io.ebbfs.namenode.namespace;

import static io.ebbfs.namenode.namespace.ServedNamespace.PAST_HARD_LIMIT;
import static io.ebbfs.namenode.namespace.ServedNamespace.eventually;
import static io.ebbfs.namenode.namespace.ServedNamespace.refused;
import static io.ebbfs.namenode.namespace.ServedNamespace.written;
import static io.ebbfs.proto.ErrorCode.LEASE_LOST;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.Limits;
import io.ebbfs.common.Worker;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.proto.CallId;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.RenewLeaseRequest;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HousekeeperTest extends NamespaceFixture {
  @Test
  void reclaimsAWideTreeInSmallEdits() {
    ns.housekeeper.start();
    ns.mkdirs(20_000, i -> "/wide/" + i);
    ns.fill(ns.create("/wide/long"), LongStream.rangeClosed(1, 600).toArray());
    ns.addBlock(ns.create("/wide/open"));
    ns.largestEdit.set(0);
    ns.delete("/wide", true);
    ns.assertOnlyTheRootRemains();
    assertThat(ns.largestEdit.get()).isLessThan(1000);
  }

  @Test
  void reclaimsADeepTreeAfterARestart() throws Exception {
    ns.housekeeper.start();
    ns.fill(ns.create("/d".repeat(Limits.MAX_PATH_DEPTH)), 1, 2, 3);
    eventually(ns.housekeeper::isIdle);
    ns.housekeeper.close();
    ns.delete("/d", true);
    assertThat(ns.housekeeper.isIdle()).isFalse();
    assertThat(ns.edit(Garbage::reclaim)).isBetween(1L, 998L);
    ns.restart();
    assertThat(ns.housekeeper.isIdle()).isFalse();
    ns.housekeeper.start();
    ns.assertOnlyTheRootRemains();
  }

  @Test
  void sharedContentOutlivesAFile() {
    long file = ns.create("/f");
    ns.fill(file, 1);
    ns.edit(
        tx -> {
          tx.put(
              Schema.CONTENTS,
              file,
              tx.require(Schema.CONTENTS, file).toBuilder().setReferences(2).build());
          return file;
        });
    ns.delete("/f", false);
    assertThat(ns.count(Schema.BLOCKS)).isEqualTo(1);
    assertThat(ns.<Integer>edit(tx -> tx.require(Schema.CONTENTS, file).getReferences()))
        .isEqualTo(1);
  }

  @Test
  void endsTheLeasesOfASilentWriterOnly() {
    long flushed = ns.create("/flushed");
    long block = ns.addBlock(flushed);
    ns.addBlock(ns.create("/unpublished", request -> request.setPublishOnClose(true)));
    IntStream.range(0, 300).forEach(i -> ns.create("/many/" + i));
    ns.create("/alive", request -> request.setCall(CallId.newBuilder().setClient("alive")));
    ns.pass(PAST_HARD_LIMIT);
    ns.files.renewLease(RenewLeaseRequest.newBuilder().setClient("alive").build());
    ns.housekeeper.start();

    eventually(() -> ns.count(Schema.LEASES) == 2 && !ns.blocks.recovering.isEmpty());
    assertThat(ns.blocks.recovering).containsExactly(new BlockId(block));
    refused(LEASE_LOST, () -> ns.complete(flushed, written(block, 7)));
    ns.sealRecovered(block, 7);
    assertThat(ns.list("/"))
        .extracting(FileStatus::getPath, FileStatus::getOpen, FileStatus::getLength)
        .containsExactly(
            tuple("/alive", true, 0L), tuple("/flushed", false, 7L), tuple("/many", false, 0L));
    assertThat(ns.count(Schema.BLOCKS)).isEqualTo(1);
  }

  @Test
  void endsAGreatManyLeasesInSmallEdits() {
    IntStream.range(0, 1100).forEach(i -> ns.create("/many/" + i));
    ns.pass(PAST_HARD_LIMIT);
    ns.largestEdit.set(0);
    ns.housekeeper.start();

    eventually(() -> ns.count(Schema.LEASES) == 0);
    assertThat(ns.largestEdit.get()).isLessThan(1000);
  }

  @Test
  void aRestartRenewsLeasesAndResumesRecoveries() throws Exception {
    ns.create("/held");
    long aborted = ns.create("/aborted");
    long block = ns.addBlock(aborted);
    ns.abort(aborted);
    ns.pass(PAST_HARD_LIMIT);
    ns.restart();
    ns.housekeeper.start();
    eventually(() -> ns.blocks.recovering.contains(new BlockId(block)));
    assertThat(ns.status("/held").getOpen()).isTrue();
    ns.pass(PAST_HARD_LIMIT);
    eventually(() -> !ns.status("/held").getOpen());
  }

  @ParameterizedTest
  @EnumSource(names = {"SAFE_MODE", "STANDBY"})
  void endsNoLeaseWhileRefusedAndTakesThatForNoFault(ErrorCode refusal) {
    ns.create("/f");
    ns.blocks.unwritable = refusal;
    ns.pass(PAST_HARD_LIMIT);
    ns.blocks.writableChecks.set(0);
    ns.housekeeper.start();
    eventually(() -> ns.blocks.writableChecks.get() >= 2);
    assertThat(ns.status("/f").getOpen()).isTrue();
    ns.blocks.unwritable = null;
    eventually(() -> !ns.status("/f").getOpen());
    assertThat(ns.metrics.counter(Worker.RESTARTS).getCount()).isZero();
  }

  @Test
  void triesAgainAfterAFailure() {
    ns.housekeeper.start();
    ns.blocks.onRecover =
        block -> {
          ns.blocks.onRecover = again -> {};
          throw new IllegalStateException("once");
        };
    long file = ns.create("/f");
    long block = ns.addBlock(file);
    ns.abort(file);
    eventually(() -> ns.blocks.recovering.contains(new BlockId(block)));
    ns.sealRecovered(block, 0);
    assertThat(ns.status("/f").getOpen()).isFalse();
  }
}
