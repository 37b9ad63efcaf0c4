package io.ebbfs.namenode.namespace;

import static io.ebbfs.namenode.namespace.ServedNamespace.failure;
import static io.ebbfs.namenode.namespace.ServedNamespace.refused;
import static io.ebbfs.namenode.namespace.ServedNamespace.written;
import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static io.ebbfs.proto.ErrorCode.LEASE_LOST;
import static io.ebbfs.proto.ErrorCode.NOT_ENOUGH_NODES;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static io.ebbfs.proto.ErrorCode.REFUSED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.Limits;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.CallId;
import io.ebbfs.proto.CompleteRequest;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.LocateRequest;
import io.ebbfs.proto.LocateResponse;
import io.ebbfs.proto.LocatedBlock;
import io.ebbfs.proto.SealBlockRequest;
import io.ebbfs.proto.WrittenBlock;
import io.ebbfs.proto.rows.NodeRow;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class FileWritesTest extends NamespaceFixture {
  @Test
  void locatesBlocksOfDifferentLengths() {
    long file = ns.create("/f");
    long first = ns.addBlock(file);
    long second = ns.addBlock(file, written(first, 10));
    long open = ns.addBlock(file, written(second, 3));
    assertThat(ns.locate("/f", 9).getBlocksList())
        .extracting(LocatedBlock::getId, LocatedBlock::getOffset, LocatedBlock::getLength)
        .containsExactly(tuple(first, 0L, 10L), tuple(second, 10L, 3L));
    assertThat(ns.locate("/f", 10).getBlocksList())
        .extracting(LocatedBlock::getId)
        .containsExactly(second);
    LocateResponse end = ns.locate("/f", Long.MAX_VALUE);
    assertThat(end.getBlocksList()).isEmpty();
    assertThat(end.getOpenBlock().getId()).isEqualTo(open);
    assertThat(end.getOpenBlock().getOffset()).isEqualTo(13);
    refused(INVALID_ARGUMENT, () -> ns.locate("/f", -1));
  }

  @Test
  void aReaderFollowsARenameAndLearnsOfADelete() {
    long file = ns.create("/d/f");
    ns.fill(file, 1);
    LocateRequest byInode = LocateRequest.newBuilder().setInode(file).build();
    ns.rename("/d", "/e", false);
    assertThat(ns.files.locate(byInode).getStatus().getPath()).isEqualTo("/e/f");
    ns.delete("/e", true);
    refused(NOT_FOUND, () -> ns.files.locate(byInode));
  }

  @Test
  void aBlockHasNoLocationsOnlyOnceTheNamenodeHasStarted() {
    ns.fill(ns.create("/f"), 1);
    ns.blocks.starting = true;
    assertThat(ns.locate("/f", 0).getBlocks(0).getNodesList()).isNotEmpty();
    ns.blocks.unreported = true;
    refused(NOT_READY, () -> ns.locate("/f", 0));
    ns.blocks.starting = false;
    assertThat(ns.locate("/f", 0).getBlocks(0).getNodesList()).isEmpty();
  }

  @Test
  void placesBlocksOnlyOnNodesThatStay() {
    long file = ns.create("/f");
    ns.edit(
        tx -> {
          tx.put(
              Schema.NODES,
              new NodeId("a"),
              NodeRow.newBuilder().setAdminState(AdminState.DECOMMISSION_INPROGRESS).build());
          tx.put(Schema.NODES, new NodeId("b"), NodeRow.newBuilder().setDead(true).build());
          tx.put(Schema.NODES, new NodeId("c"), NodeRow.newBuilder().setShutOut(true).build());
          return file;
        });
    long block = ns.files.addBlock(ns.addRequest(file).addExcludedNodes("d").build()).getBlockId();
    assertThat(ns.blockRow(block).getMembersList()).containsExactly("e");
    refused(
        NOT_ENOUGH_NODES,
        () ->
            ns.files.addBlock(
                ns.addRequest(file)
                    .setPrevious(written(block, 1))
                    .addAllExcludedNodes(List.of("d", "e"))
                    .build()));
    assertThat(ns.blockRow(block).hasLength()).isFalse();
  }

  @Test
  void goesOnFromABlockOnlyOnceItHasTheMinimum() {
    long file = ns.create("/f");
    WrittenBlock block = written(ns.addBlock(file), 10);
    holdBelowMinimum();
    CompleteRequest complete = ns.completeRequest(file, block);
    refused(NOT_READY, () -> ns.addBlock(file, block));
    refused(NOT_READY, () -> ns.files.complete(complete));
    assertThat(ns.blockRow(block.getId()).hasLength()).isFalse();
    ns.blocks.minimum = CompletableFuture.allOf();
    ns.files.complete(complete);
    assertThat(ns.blocks.awaited).containsOnly(block);
    assertThat(ns.status("/f").getOpen()).isFalse();
  }

  @Test
  void sealBlockCommitsNoLengthThatTooFewNodesHaveReported() {
    long file = ns.create("/f");
    SealBlockRequest seal = ns.sealRequest(file, written(ns.addBlock(file), 10));
    holdBelowMinimum();
    refused(NOT_READY, () -> ns.files.sealBlock(seal));
    assertThat(ns.status("/f").getLength()).isZero();
    assertThat(ns.blocks.recovering).hasSize(1);
    ns.sealRecovered(seal.getBlock().getId(), 10);
    refused(NOT_READY, () -> ns.files.sealBlock(seal));
    ns.blocks.minimum = CompletableFuture.allOf();
    assertThat(ns.files.sealBlock(seal).getLength()).isEqualTo(10);
  }

  @Test
  void aRecoveredBlockBelowTheMinimumHoldsUpTheClose() {
    long file = ns.create("/f", request -> request.setPublishOnClose(true));
    long block = ns.addBlock(file);
    ns.sealRecovered(block, 10);
    holdBelowMinimum();
    refused(NOT_READY, () -> ns.complete(file));
    refused(NOT_READY, () -> ns.complete(file, written(block, 10)));
    refused(NOT_READY, () -> ns.addBlock(file));
    ns.blocks.minimum = CompletableFuture.allOf();
    ns.complete(file, written(block, 10));
    assertThat(ns.status("/f").getLength()).isEqualTo(10);
  }

  @Test
  void aBlockRecoveredDuringACallIsWaitedForToo() {
    long file = ns.create("/f");
    long block = ns.addBlock(file);
    ns.sealRecovered(block, 10);
    CompleteRequest request = ns.completeRequest(file, WrittenBlock.getDefaultInstance());
    assertThatThrownBy(
            () ->
                ns.edit(
                    tx ->
                        FileWrites.complete(
                            tx,
                            request,
                            new User(ServedNamespace.ROOT, List.of(), true),
                            WrittenBlock.getDefaultInstance())))
        .hasRootCauseMessage("/f: Its last block was sealed during the call; try again.");
  }

  @Test
  void aWriterLearnsTheLengthThatRecoveryChose() {
    long file = ns.create("/f");
    long block = ns.addBlock(file);
    ns.sealRecovered(block, 10);
    ns.sealRecovered(block, 5);
    refused(REFUSED, () -> ns.addBlock(file, written(block, 8)));
    refused(IO_ERROR, () -> ns.seal(file, written(block, 11)));
    refused(IO_ERROR, () -> ns.complete(file, written(block, 11)));
    assertThat(ns.seal(file, written(block, 8))).isEqualTo(10);
    ns.fill(file, 4);
    assertThat(ns.status("/f").getLength()).isEqualTo(14);
  }

  @Test
  void aBlockSealedAtZeroIsDropped() {
    long file = ns.create("/f");
    long block = ns.addBlock(file);
    ns.sealRecovered(block, 0);
    refused(IO_ERROR, () -> ns.seal(file, written(block, 1)));
    assertThat(ns.seal(file, written(block, 0))).isZero();
    ns.fill(file, 0, 0);
    assertThat(ns.count(Schema.BLOCKS)).isZero();
    assertThat(ns.blocks.awaited).isEmpty();
  }

  @Test
  void refusesWrongClaimsWithoutWaiting() {
    long file = ns.create("/f", request -> request.setBlockSize(4096));
    long block = ns.addBlock(file);
    holdBelowMinimum();
    refused(INVALID_ARGUMENT, () -> ns.complete(file, written(block, 4097)));
    refused(INVALID_ARGUMENT, () -> ns.complete(file, written(block, -1)));
    refused(INVALID_ARGUMENT, () -> ns.complete(file, written(block + 1, 1)));
    refused(INVALID_ARGUMENT, () -> ns.complete(file));
    refused(INVALID_ARGUMENT, () -> ns.addBlock(file));
    refused(
        LEASE_LOST,
        () ->
            ns.files.addBlock(
                ns.addRequest(file).setCall(CallId.newBuilder().setClient("other")).build()));
  }

  @Test
  void refusesABlockPastTheLimit() {
    long file = ns.create("/f");
    ns.edit(
        tx -> {
          tx.put(
              Schema.CONTENTS,
              file,
              tx.require(Schema.CONTENTS, file).toBuilder()
                  .setSealedBlocks(Limits.MAX_BLOCKS_PER_FILE - 1)
                  .build());
          return file;
        });
    WrittenBlock last = written(ns.addBlock(file), 1);
    assertThat(failure(() -> ns.addBlock(file, last))).hasMessageContaining("larger dfs.blocksize");
    ns.complete(file, last);
  }

  @Test
  void publishingReplacesTheOldFileAtTheClose() {
    ns.fill(ns.create("/d/f"), 1);
    refused(ALREADY_EXISTS, () -> ns.create("/d/f", request -> request.setPublishOnClose(true)));
    long file = ns.create("/d/f", request -> request.setPublishOnClose(true).setOverwrite(true));
    long block = ns.addBlock(file);
    assertThat(ns.ownerOf(block)).contains("/d/f");
    assertThat(ns.list("/d")).extracting(FileStatus::getLength).containsExactly(1L);
    ns.complete(file, written(block, 2));
    assertThat(ns.list("/d")).extracting(FileStatus::getLength).containsExactly(2L);
    assertThat(ns.count(Schema.BLOCKS)).isEqualTo(1);
  }

  @Test
  void publishingChecksTheTargetAgain() {
    long file = ns.create("/f", request -> request.setPublishOnClose(true));
    WrittenBlock block = written(ns.addBlock(file), 2);
    ns.fill(ns.create("/f"), 1);
    refused(ALREADY_EXISTS, () -> ns.complete(file, block));
    ns.abort(file);
    assertThat(ns.status("/f").getLength()).isEqualTo(1);
    assertThat(ns.blockRow(block.getId())).isNull();
  }

  @Test
  void writersFollowARename() {
    long plain = ns.create("/d/plain");
    long unpublished = ns.create("/d/late", request -> request.setPublishOnClose(true));
    ns.rename("/d/plain", "/d/moved", false);
    ns.rename("/d", "/e", false);
    ns.fill(plain, 1);
    ns.fill(unpublished, 2);
    assertThat(ns.list("/e"))
        .extracting(FileStatus::getPath, FileStatus::getLength)
        .containsExactly(tuple("/e/late", 2L), tuple("/e/moved", 1L));
  }

  @Test
  void deletingOrReplacingAnOpenFileEndsItsWriter() {
    long replaced = ns.create("/f");
    long block = ns.addBlock(replaced);
    long deleted = ns.create("/f", request -> request.setOverwrite(true));
    ns.delete("/f", false);
    refused(LEASE_LOST, () -> ns.complete(replaced, written(block, 1)));
    refused(LEASE_LOST, () -> ns.addBlock(deleted));
    ns.sealRecovered(block, 1);
    ns.housekeeper.start();
    ns.assertOnlyTheRootRemains();
  }

  @Test
  void aCloseIntoADeletedTreeFailsBeforeItIsReclaimed() {
    long plain = ns.create("/a/b/plain");
    long unpublished = ns.create("/a/b/late", request -> request.setPublishOnClose(true));
    long block = ns.addBlock(unpublished);
    ns.delete("/a", true);
    ns.mkdir("/a/b", true);
    assertThat(ns.ownerOf(block)).isEmpty();
    refused(LEASE_LOST, () -> ns.complete(plain));
    refused(LEASE_LOST, () -> ns.complete(unpublished, written(block, 1)));
    ns.delete("/a", true);
    ns.housekeeper.start();
    ns.assertOnlyTheRootRemains();
  }

  private void holdBelowMinimum() {
    ns.blocks.minimum =
        CompletableFuture.failedFuture(new EbbException(NOT_READY, "Too few copies."));
  }

  @Test
  void aReaderIsPutOffUntilTheMonitorHasHeardOfAnOpenBlock() {
    long open = ns.addBlock(ns.create("/f"));
    ns.blocks.lagging = true;
    refused(NOT_READY, () -> ns.locate("/f", 0));
    ns.blocks.lagging = false;
    assertThat(ns.locate("/f", 0).getOpenBlock().getId()).isEqualTo(open);
  }
}
