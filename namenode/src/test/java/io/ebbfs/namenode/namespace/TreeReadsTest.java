package io.ebbfs.namenode.namespace;

import static io.ebbfs.namenode.namespace.ServedNamespace.eventually;
import static io.ebbfs.namenode.namespace.ServedNamespace.failure;
import static io.ebbfs.namenode.namespace.ServedNamespace.path;
import static io.ebbfs.namenode.namespace.ServedNamespace.refused;
import static io.ebbfs.namenode.namespace.ServedNamespace.written;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.NOT_READY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.BlockId;
import io.ebbfs.proto.CheckBlockRequest;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.CheckedFile;
import io.ebbfs.proto.CheckedFiles;
import io.ebbfs.proto.TreeSummary;
import io.grpc.Context;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TreeReadsTest extends NamespaceFixture {
  private static final int FAR_PAST_THE_WINDOW = 4000;

  @Test
  void walksATreeOfManySlices() {
    ns.mkdirs(1500, i -> "/t/" + (i % 3) + "/" + i);
    ns.fill(ns.create("/t/0/f"), 10, 5);
    assertThat(ns.files.summarize(path("/t")))
        .isEqualTo(
            TreeSummary.newBuilder()
                .setDirectories(1504)
                .setFiles(1)
                .setBytes(15)
                .setReplicatedBytes(45)
                .build());
    assertThat(ns.files.summarize(path("/t/0/f")).getFiles()).isEqualTo(1);
    assertThat(ns.checkTree("/t"))
        .extracting(file -> file.getStatus().getPath())
        .hasSize(1505)
        .isSorted()
        .doesNotHaveDuplicates();
    refused(NOT_FOUND, () -> ns.files.summarize(path("/none")));
    refused(NOT_FOUND, () -> ns.checkTree("/none"));
    refused(INVALID_ARGUMENT, () -> ns.checkTree("none"));
  }

  @Test
  void checksEachBlockOfALongFileOnce() {
    long file = ns.create("/f");
    long block = ns.addBlock(file);
    for (int i = 0; i < 256; i++) {
      block = ns.addBlock(file, written(block, 1));
    }
    assertThat(ns.checkTree("/f"))
        .hasSizeGreaterThan(1)
        .flatExtracting(CheckedFile::getBlocksList)
        .extracting(CheckedBlock::getId)
        .isEqualTo(LongStream.rangeClosed(1, block).boxed().toList());
    assertThat(ns.locate("/f", 0).getBlocksCount()).isLessThan(256);
  }

  @Test
  void findsTheFileOfABlock() {
    ns.fill(ns.create("/d/f"), 1, 2);
    CheckBlockRequest second = CheckBlockRequest.newBuilder().setBlockId(2).build();
    CheckedFile found = ns.fsck.checkBlock(second);
    assertThat(found.getStatus()).isEqualTo(ns.status("/d/f"));
    assertThat(found.getBlocksList()).extracting(CheckedBlock::getId).containsExactly(2L);
    ns.delete("/d", true);
    assertThat(failure(() -> ns.fsck.checkBlock(second))).hasMessage("blk_2 belongs to no file.");
  }

  @Test
  void callsNoBlockMissingThatIsUnreportedOrJustDeleted() {
    ns.fill(ns.create("/f"), 1);
    ns.blocks.unreported = true;
    ns.blocks.starting = true;
    refused(NOT_READY, () -> ns.checkTree("/f"));
    ns.blocks.starting = false;
    assertThat(ns.checkTree("/f").get(0).getBlocks(0).getMissing()).isTrue();
    ns.blocks.onCheck =
        block -> {
          ns.blocks.onCheck = again -> {};
          ns.delete("/f", false);
        };
    assertThat(ns.checkTree("/f").get(0).getBlocksList()).isEmpty();
  }

  @Test
  void aStalledClientHoldsNoThreadAndIsServedWhenItReadsOn() {
    String top = ("/" + "n".repeat(1000)).repeat(12);
    ns.mkdirs(FAR_PAST_THE_WINDOW, i -> top + "/" + i);
    ns.fill(ns.create(top + "/last"), 1);
    AtomicBoolean reachedTheEnd = new AtomicBoolean();
    ns.blocks.onCheck = block -> reachedTheEnd.set(true);

    Iterator<CheckedFiles> messages = ns.fsck.checkTree(path(top));
    int seen = messages.next().getFilesCount();
    eventually(() -> ns.slicesQueued.get() == 0);
    assertThat(ns.files.summarize(path(top)).getFiles()).isEqualTo(1);
    assertThat(reachedTheEnd).isFalse();
    while (messages.hasNext()) {
      seen += messages.next().getFilesCount();
    }
    assertThat(seen).isEqualTo(FAR_PAST_THE_WINDOW + 2);
  }

  @Test
  void stopsWhenTheClientCancels() {
    ns.fill(ns.create("/t/a"), 1);
    ns.mkdirs(2000, i -> "/t/m" + i);
    ns.fill(ns.create("/t/z"), 1);
    List<BlockId> checked = new CopyOnWriteArrayList<>();
    Context.CancellableContext context = Context.current().withCancellation();
    ns.blocks.onCheck =
        block -> {
          checked.add(block);
          context.cancel(null);
          // On the same connection, so the server has seen the cancel when this returns.
          ns.status("/");
        };
    assertThatThrownBy(() -> context.run(() -> ns.checkTree("/t")))
        .hasMessageContaining("CANCELLED");
    eventually(() -> ns.slicesQueued.get() == 0);
    assertThat(checked).containsExactly(new BlockId(1));
  }
}
