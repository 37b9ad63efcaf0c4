package io.ebbfs.namenode.namespace;

import static io.ebbfs.namenode.namespace.ServedNamespace.PAST_SOFT_LIMIT;
import static io.ebbfs.namenode.namespace.ServedNamespace.eventually;
import static io.ebbfs.namenode.namespace.ServedNamespace.refused;
import static io.ebbfs.namenode.namespace.ServedNamespace.written;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.IN_PROGRESS;
import static io.ebbfs.proto.ErrorCode.IS_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.PERMISSION_DENIED;
import static io.ebbfs.proto.ErrorCode.REFUSED;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.Limits;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.proto.ConcatRequest;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.LocatedBlock;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ConcatTest extends NamespaceFixture {
  private ConcatRequest request(String target, String... sources) {
    return ConcatRequest.newBuilder()
        .setCall(ns.call())
        .setTarget(target)
        .addAllSources(List.of(sources))
        .build();
  }

  private void concat(String target, String... sources) {
    ns.files.concat(request(target, sources));
  }

  private void closeWithManyBlocks(String path, int count) {
    long id = ns.create(path);
    ns.fill(id);
    ns.edit(
        tx -> {
          for (int i = 0; i < count; i++) {
            BlockId block = new BlockId(tx.next(Schema.Counter.LAST_BLOCK_ID));
            Contents.append(tx, id, new Contents.Extent(block, i, 1));
          }
          Inode file = Inode.withId(tx, id);
          return file.update(tx, file.row().toBuilder().setLength(count));
        });
  }

  @Test
  void blocksChangeHandsOnceAndGoWithTheirNewFile() {
    ns.fill(ns.create("/a", file -> file.setReplication(3)), 10);
    ns.fill(ns.create("/d/b", file -> file.setReplication(1)), 5, 7, 9);
    ns.fill(ns.create("/empty"));
    ns.fill(ns.create("/c"), 4);
    ns.truncate("/d/b", 8);
    long barrier = ns.edit(tx -> tx.get(Schema.Counter.PROOF_BARRIER_TXID));

    ConcatRequest request = request("/a", "/d/b", "/empty", "/c");
    ns.files.concat(request);
    ns.files.concat(request);
    ns.housekeeper.start();
    eventually(ns.housekeeper::isIdle);

    FileStatus joined = ns.status("/a");
    List<LocatedBlock> blocks = ns.locate("/a", 0).getBlocksList();
    assertThat(joined.getLength()).isEqualTo(22);
    assertThat(blocks).extracting(LocatedBlock::getOffset).containsExactly(0L, 10L, 15L, 18L);
    assertThat(blocks.get(1).getJoinedIn()).isPositive().isEqualTo(joined.getGeneration());
    assertThat(ns.blockRow(blocks.get(2).getId()).getLength()).as("as it was sealed").isEqualTo(7);
    for (LocatedBlock block : blocks) {
      assertThat(ns.ownerOf(block.getId())).contains("/a");
      assertThat(ns.blockRow(block.getId()).getReplication()).isEqualTo(3);
    }
    long after = ns.edit(tx -> tx.get(Schema.Counter.PROOF_BARRIER_TXID));
    assertThat(after).as("a drain's proof starts again").isGreaterThan(barrier);
    ns.delete("/a", false);
    ns.delete("/d", false);
    ns.assertOnlyTheRootRemains();
  }

  @Test
  void aRefusalChangesNothing() {
    ns.fill(ns.create("/a"), 1);
    ns.fill(ns.create("/b"), 2);
    ns.create("/d/open");
    closeWithManyBlocks("/long", Limits.MAX_BLOCKS_PER_EDIT);
    String[] tooMany =
        IntStream.rangeClosed(0, Limits.MAX_CONCAT_SOURCES)
            .mapToObj(i -> "/" + i)
            .toArray(String[]::new);

    refused(INVALID_ARGUMENT, () -> concat("/a"));
    refused(INVALID_ARGUMENT, () -> concat("/a", tooMany));
    refused(INVALID_ARGUMENT, () -> concat("/a", "/b", "/long"));
    refused(INVALID_ARGUMENT, () -> concat("/a", "/b", "/b"));
    refused(INVALID_ARGUMENT, () -> concat("/a", "/b", "/a"));
    refused(NOT_FOUND, () -> concat("/a", "/b", "/none"));
    refused(IS_A_DIRECTORY, () -> concat("/a", "/b", "/d"));
    refused(REFUSED, () -> concat("/a", "/b", "/d/open"));
    refused(REFUSED, () -> concat("/d/open", "/b"));
    ns.truncate("/long", 1);
    refused(IN_PROGRESS, () -> concat("/a", "/long"));
    refused(IN_PROGRESS, () -> concat("/long", "/b"));

    assertThat(ns.status("/a").getLength()).isEqualTo(1);
    assertThat(ns.status("/b").getLength()).isEqualTo(2);
  }

  @Test
  void pathsWithTooManyLevelsAreRefusedBeforeAnyIsFollowed() {
    ns.fill(ns.create("/a"), 1);
    String[] deep =
        IntStream.rangeClosed(0, Limits.MAX_CONCAT_LEVELS / Limits.MAX_PATH_DEPTH)
            .mapToObj(i -> ("/" + i).repeat(Limits.MAX_PATH_DEPTH))
            .toArray(String[]::new);

    refused(INVALID_ARGUMENT, () -> concat("/a", deep));
    refused(NOT_FOUND, () -> concat("/a", Arrays.copyOf(deep, deep.length - 1)));
  }

  @Test
  void filesAreTakenFromASilentWriter() {
    long target = ns.create("/a");
    ns.seal(target, written(ns.addBlock(target), 1));
    long source = ns.create("/b");
    ns.seal(source, written(ns.addBlock(source), 2));
    refused(REFUSED, () -> concat("/a", "/b"));

    ns.pass(PAST_SOFT_LIMIT);
    concat("/a", "/b");

    assertThat(ns.status("/a").getLength()).isEqualTo(3);
  }

  @Test
  void needsTheRightsToReadDeleteAndWrite() {
    for (String path : List.of("/shared/target", "/shared/secret", "/shared/free", "/kept")) {
      ns.fill(ns.create(path), 1);
    }
    ns.chmod("/shared", 0777);
    ns.chmod("/shared/target", 0666);
    ns.chmod("/shared/secret", 0622);
    ServedNamespace alice = ns.as("alice");

    refused(
        PERMISSION_DENIED, () -> alice.files.concat(request("/shared/target", "/shared/secret")));
    refused(PERMISSION_DENIED, () -> alice.files.concat(request("/shared/target", "/kept")));
    refused(PERMISSION_DENIED, () -> alice.files.concat(request("/kept", "/shared/free")));
    alice.files.concat(request("/shared/target", "/shared/free"));

    assertThat(alice.status("/shared/target").getLength()).isEqualTo(2);
  }
}
