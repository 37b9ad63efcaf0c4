package io.ebbfs.namenode.namespace;

import static io.ebbfs.namenode.namespace.ServedNamespace.failure;
import static io.ebbfs.namenode.namespace.ServedNamespace.refused;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.IN_PROGRESS;
import static io.ebbfs.proto.ErrorCode.NOT_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.REFUSED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.Limits;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.history.VersionIds;
import io.ebbfs.proto.CheckedFile;
import io.ebbfs.proto.Policy;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.WrittenBlock;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class VersionsTest extends BucketFixture {
  @Test
  void eachCloseMakesAVersionAndADeleteAMarker() {
    String first = put("/b/f", 10);
    List<Piece> bytes = pieces("/b/f", "");
    long open = ns.create("/b/f", request -> request.setOverwrite(true));
    assertThat(history("/b")).containsExactly("/b/f 10");
    ns.fill(open, 20);
    ns.fill(ns.create("/b/f", request -> request.setOverwrite(true).setPublishOnClose(true)), 30);
    ns.delete("/b/f", false);

    assertThat(history("/b")).containsExactly("/b/f gone", "/b/f 30", "/b/f 20", "/b/f 10");
    assertThat(ns.list("/b")).isEmpty();
    assertThat(pieces("/b/f", first)).isEqualTo(bytes);
    refused(INVALID_ARGUMENT, () -> pieces("/b/f", newest("/b/f")));
    assertNothingRemainsOf("/b");
  }

  @Test
  void anAppendSharesTheEarlierBlocksAndItsPurgeFreesOnlyItsOwn() {
    String first = put("/b/f", 10, 10);
    String second = append("/b/f", 5);
    assertThat(pieces("/b/f", second))
        .hasSize(3)
        .startsWith(pieces("/b/f", first).toArray(Piece[]::new));
    assertThat(ns.count(Schema.BLOCKS)).isEqualTo(3);

    purge("/b/f", second);
    assertThat(ns.status("/b/f").getLength()).isEqualTo(20);
    assertThat(ns.count(Schema.BLOCKS)).isEqualTo(2);
  }

  @Test
  void anAppendAfterATruncationLeavesTheLongerVersionWhole() {
    String whole = put("/b/f", 10, 10);
    List<Piece> bytes = pieces("/b/f", whole);
    ns.truncate("/b/f", 4);
    append("/b/f", 7);

    assertThat(history("/b/f")).containsExactly("/b/f 11", "/b/f 4", "/b/f 20");
    assertThat(pieces("/b/f", whole)).isEqualTo(bytes);
    assertThat(pieces("/b/f", "")).first().isEqualTo(new Piece(bytes.get(0).block(), 4));
    purge("/b/f", whole);
    assertThat(ns.blockRow(bytes.get(1).block())).isNull();
    assertNothingRemainsOf("/b");
  }

  @Test
  void checksumsOfAppendsAddUp() {
    for (String part : List.of("first", "second")) {
      long inode = part.equals("first") ? ns.create("/b/f") : ns.append("/b/f");
      WrittenBlock block = ServedNamespace.written(ns.addBlock(inode), part.length());
      ns.files.complete(
          ns.completeRequest(inode, block).toBuilder().setChecksum(crc(part)).build());
    }
    assertThat(versions("/b/f"))
        .map(each -> each.getVersion().getChecksum())
        .containsExactly(crc("firstsecond"), crc("first"));

    ns.truncate("/b/f", 3);
    assertThat(versions("/b/f").get(0).getVersion().hasChecksum()).isFalse();
  }

  @Test
  void aRestoreIsANewVersionAndBringsItsDirectoriesBackAsTheyWere() {
    String old = put("/b/d/f", 10);
    ns.chmod("/b/d", 0700);
    label("/b/d/f", old, change -> change.putTags("k", "v").setRetainUntilMillis(1));
    ns.delete("/b/d", true);

    Version restored = restore("/b/d/f", old).getVersion();
    assertThat(history("/b")).containsExactly("/b/d/f 10", "/b/d/f gone", "/b/d/f 10");
    assertThat(pieces("/b/d/f", "")).isEqualTo(pieces("/b/d/f", old));
    assertThat(restored.getMetadata().getTagsMap()).containsEntry("k", "v");
    assertThat(restored.getMetadata().getRetainUntilMillis()).isZero();
    assertThat(ns.status("/b/d").getMode()).isEqualTo(0700);

    ns.append("/b/d/f");
    assertThat(failure(() -> restore("/b/d/f", old))).hasMessageContaining("Is being written");
  }

  @Test
  void purgingAMarkerBringsTheFileBack() {
    put("/b/d/f", 10);
    ns.delete("/b/d", true);
    purge("/b/d/f", newest("/b/d/f"));
    assertThat(ns.status("/b/d/f").getLength()).isEqualTo(10);
  }

  @Test
  void aRenameLeavesHistoryWithThePath() {
    put("/b/d/f", 10);
    put("/b/d/e/g", 20);
    long inode = ns.status("/b/d/f").getInode();
    long open = ns.create("/b/d/open");
    ns.rename("/b/d", "/b/x", false);
    ns.fill(open, 30);

    assertThat(history("/b"))
        .containsExactly(
            "/b/d/e/g gone",
            "/b/d/e/g 20",
            "/b/d/f gone",
            "/b/d/f 10",
            "/b/x/e/g 20",
            "/b/x/f 10",
            "/b/x/open 30");
    assertThat(ns.status("/b/x/f").getInode()).isEqualTo(inode);
    assertThat(ns.count(Schema.BLOCKS)).isEqualTo(3);
  }

  @Test
  void aFileThatLeavesABucketCannotHarmItsVersions() {
    String id = put("/b/f", 10, 10);
    List<Piece> bytes = pieces("/b/f", id);
    ns.rename("/b/f", "/out", false);
    ns.set("/out", change -> change.setReplication(1));
    assertThat(ns.blockRow(bytes.get(0).block()).getReplication()).isEqualTo(3);
    ns.truncate("/out", 3);
    assertThat(pieces("/b/f", id)).isEqualTo(bytes);

    purge("/b/f", id);
    assertThat(ns.blockRow(bytes.get(0).block()).getReplication()).isOne();
    assertThat(ns.ownerOf(bytes.get(0).block())).hasValue("/out");
    assertNothingRemainsOf("/b", "/out");
  }

  @Test
  void aRenameOfTooManyIsRefusedWhole() {
    makeFiles(Limits.MAX_BUCKET_RENAME_ENTRIES + 1, i -> "/big/" + i);
    assertThat(failure(() -> ns.rename("/big", "/b/big", false)))
        .hasMessageContaining("at most 5,000");
    assertThat(versions("/b")).isEmpty();

    ns.delete("/big/0", false);
    ns.rename("/big", "/b/big", false);
    assertThat(versions("/b")).hasSize(Limits.MAX_BUCKET_RENAME_ENTRIES);
  }

  @Test
  void aLargeTreeIsMarkedInSlicesAndWhatIsMadeMeanwhileIsNewer() throws Exception {
    makeFiles(600, i -> "/b/t/" + i % 2 + "/" + i);
    ns.restart();
    ns.largestEdit.set(0);
    ns.delete("/b/t", true);
    ns.fill(ns.create("/b/t/0/598"), 7);
    ns.mkdir("/b/t/1", false);
    refused(IN_PROGRESS, () -> ns.buckets.listVersions(ServedNamespace.path("/b")).next());

    ns.restart();
    ns.housekeeper.start();
    assertThat(history("/b/t/0/598"))
        .containsExactly("/b/t/0/598 7", "/b/t/0/598 gone", "/b/t/0/598 0");
    assertThat(ids("/b")).hasSize(1201).doesNotHaveDuplicates();
    assertThat(ns.list("/b/t")).hasSize(2);
    assertThat(ns.list("/b/t/0")).hasSize(1);
    assertThat(ns.largestEdit).hasValueLessThan(3000);
  }

  @Test
  void aDirectoryBecomesABucketWhileItIsInUse() throws Exception {
    makeFiles(600, i -> "/old/d/" + i);
    for (String name : List.of("over", "gone", "moved", "longer", "shorter", "left")) {
      ns.fill(ns.create("/old/z/" + name), 10);
    }
    long open = ns.create("/old/z/open");
    ns.restart();
    bucket("/old");

    ns.fill(ns.create("/old/z/over", request -> request.setOverwrite(true)), 1);
    ns.delete("/old/z/gone", false);
    ns.rename("/old/z/moved", "/old/z/new", false);
    ns.rename("/old/z/left", "/left", false);
    ns.fill(ns.append("/old/z/longer"), 2);
    ns.truncate("/old/z/shorter", 3);
    ns.fill(open, 4);
    ns.delete("/old/d", true);

    ns.housekeeper.start();
    assertThat(history("/old/z"))
        .map(line -> line.substring("/old/z/".length()))
        .containsExactly(
            "gone gone",
            "gone 10",
            "left gone",
            "left 10",
            "longer 12",
            "longer 10",
            "moved gone",
            "moved 10",
            "new 10",
            "open 4",
            "over 1",
            "over 10",
            "shorter 3",
            "shorter 10");
    assertThat(history("/old/d/599")).containsExactly("/old/d/599 gone", "/old/d/599 0");
    assertThat(versions("/old/d")).hasSize(1200);
  }

  @Test
  void aListingOfAPathLeavesOutItsNamesakes() {
    for (String name : List.of("a/x", "a-b", "a.txt", "a\1", "ab", "é")) {
      put("/b/" + name);
    }
    assertThat(history("/b/a")).containsExactly("/b/a/x 0");
    assertThat(history("/b/a\1")).containsExactly("/b/a\1 0");
    assertThat(versions("/b")).hasSize(6);
    assertThat(failure(() -> versions("/elsewhere"))).hasMessageContaining("Is not a bucket");
  }

  @Test
  void aHoldOrARetentionBlocksAPurgeAndARecursiveDelete() {
    String id = put("/b/d/f", 10);
    put("/b/d/f", 20);
    put("/b/other/f", 30);
    label("/b/d/f", id, change -> change.setLegalHold(true));
    for (Runnable harm :
        List.<Runnable>of(
            () -> purge("/b/d/f", id),
            () -> ns.delete("/b/d", true),
            () -> ns.delete("/b", true))) {
      assertThat(failure(harm)).hasMessageContaining("legal hold").hasMessageContaining(id);
    }
    ns.delete("/b/other", true);
    ns.delete("/b/d/f", true);

    label("/b/d/f", id, change -> change.setLegalHold(false).setRetainUntilMillis(5000));
    assertThat(failure(() -> purge("/b/d/f", id)))
        .hasMessageContaining("retained until 1970-01-01T00:00:05Z");
    refused(REFUSED, () -> ns.delete("/b/d", true));
    ns.millis.set(5000);
    ns.delete("/b/d", true);
    assertNothingRemainsOf("/b");
  }

  @Test
  void whatHoldsVersionsCannotBeDeletedWhereverItIsMoved() {
    ns.mkdir("/top/a", true);
    ns.mkdir("/top/z", true);
    ns.rename("/b", "/top/a/b", false);
    put("/top/a/b/f", 10);
    ns.delete("/top/a/b/f", false);
    ns.rename("/top/a/b", "/top/z/b", false);
    ns.delete("/top/a", true);
    ns.mkdir("/empty", false);

    for (String path : List.of("/top", "/top/z", "/top/z/b")) {
      assertThat(failure(() -> ns.delete(path, true)))
          .hasMessageContaining("the bucket /top/z/b holds versions");
    }
    refused(REFUSED, () -> ns.delete("/top/z/b", false));
    refused(REFUSED, () -> ns.rename("/empty", "/top/z/b", true));
    assertNothingRemainsOf("/top", "/empty");
  }

  @Test
  void bucketsDoNotNest() {
    bucket("/b");
    bucket("/p/c");
    put("/b/f");
    refused(REFUSED, () -> bucket("/b/inner"));
    refused(REFUSED, () -> bucket("/p"));
    refused(REFUSED, () -> bucket("/"));
    refused(REFUSED, () -> ns.rename("/p", "/b/p", false));
    ns.fill(ns.create("/file"));
    refused(NOT_A_DIRECTORY, () -> bucket("/file"));
  }

  @Test
  void fsckAndDrainsNameAnOldVersion() {
    String old = put("/b/f", 10);
    long block = pieces("/b/f", old).get(0).block();
    put("/b/f");
    assertThat(ns.ownerOf(block)).hasValue("/b/f (version " + old + ")");
    assertThat(ns.checkTree("/")).flatMap(CheckedFile::getBlocksList).isEmpty();

    ns.blocks.unreported = true;
    for (String root : List.of("/", "/b", "/b/f")) {
      assertThat(ns.checkTree(root))
          .filteredOn(file -> file.getBlocksCount() > 0)
          .map(file -> file.getStatus().getPath())
          .containsExactly("/b/f (version " + old + ")");
    }
  }

  @Test
  void badIdsAndTagsAreNamed() {
    String id = put("/b/f");
    refused(INVALID_ARGUMENT, () -> purge("/b/f", "latest"));
    refused(NOT_FOUND, () -> purge("/b/g", id));
    ns.mkdir("/b/d", false);
    refused(NOT_FOUND, () -> purge("/b/d", VersionIds.DIRECTORY));
    refused(
        INVALID_ARGUMENT, () -> label("/b/f", id, change -> change.putTags("k", "v".repeat(257))));
    label("/b/f", id, change -> change.putTags("a", "1").putTags("b", "2"));
    assertThat(label("/b/f", id, change -> change.putTags("a", "").putTags("c", "3")).getTagsMap())
        .isEqualTo(Map.of("b", "2", "c", "3"));
  }

  private static int crc(String text) {
    return Hashing.crc32c().hashString(text, UTF_8).asInt();
  }

  @Test
  void whatAFileHeldBeforeItsWriterIsAVersionOnceItIsInABucket() {
    for (String path : List.of("/old/log", "/log")) {
      ns.fill(ns.create(path), 10);
      ns.addBlock(ns.append(path));
    }
    bucket("/old");
    ns.rename("/log", "/old/moved", false);
    ns.delete("/old/log", false);
    ns.delete("/old/moved", false);
    assertThat(history("/old"))
        .containsExactly("/old/log gone", "/old/log 10", "/old/moved gone", "/old/moved 10");
    assertNothingRemainsOf("/b", "/old");
  }

  @Test
  void aRestoreBeforeTheWalkKeepsItsDirectoriesAsTheyAre() throws Exception {
    long inode = ns.create("/old/x/y/f");
    ns.chmod("/old/x/y", 0750);
    ns.restart();
    bucket("/old");
    restore(
        "/old/x/y/f",
        ns.files
            .complete(ns.completeRequest(inode, WrittenBlock.getDefaultInstance()))
            .getVersionId());
    ns.delete("/old/x/y/f", false);
    assertThat(ns.status("/old/x/y").getMode()).isEqualTo(0750);
  }

  @Test
  void aFileWhoseLeaseEndsInADeletedTreeIsNoVersion() throws Exception {
    makeFiles(300, i -> "/b/t/" + i);
    long inode = ns.create("/b/t/open");
    ns.restart();
    ns.delete("/b/t", true);
    ns.abort(inode);
    ns.housekeeper.start();
    assertThat(versions("/b/t/open")).isEmpty();
  }

  @Test
  void aDeepTreeComesBackInOneSmallEdit() {
    String path = "/b" + "/d".repeat(900) + "/f";
    put(path, 10);
    ns.delete("/b/d", true);
    String marker = newest(path);
    ns.largestEdit.set(0);
    purge(path, marker);
    assertThat(ns.status(path).getLength()).isEqualTo(10);
    // A few bytes for each level, where a path for each would take a megabyte.
    assertThat(ns.largestEdit).hasValueLessThan(6 * 900);
  }

  @Test
  void aPolicyReachesAFileThatSharesItsBlocks() {
    put("/b/f", 10, 10, 10, 10, 10);
    ns.truncate("/b/f", 45);
    append("/b/f", 10);
    ns.edit(
        tx -> {
          Policies.set(tx, EbbPath.of("/b"), Policy.newBuilder().setStrict(true).build());
          return true;
        });
    ServedNamespace.eventually(ns.housekeeper::isIdle);
    assertThat(pieces("/b/f", ""))
        .hasSize(6)
        .allMatch(piece -> ns.blockRow(piece.block()).getPolicy() == 1);
    assertNothingRemainsOf("/b");
  }

  @Test
  void aRenameOfTooManyTagsIsRefusedForGood() {
    makeFiles(700, i -> "/b/d/" + i);
    Map<String, String> tags =
        IntStream.range(0, 50)
            .boxed()
            .collect(toMap(i -> i + "語".repeat(250), i -> "語".repeat(250)));
    versions("/b")
        .forEach(
            each ->
                label(
                    each.getPath(), each.getVersion().getId(), change -> change.putAllTags(tags)));
    assertThat(failure(() -> ns.rename("/b/d", "/b/e", false)))
        .hasMessageContaining("do it in parts");
    assertThat(ns.list("/b/d")).hasSize(700);
  }
}
