package io.ebbfs.namenode.namespace;

import static com.google.common.collect.Iterables.concat;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.LEASE_LOST;
import static io.ebbfs.proto.ErrorCode.NOT_EMPTY;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.REFUSED;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.rpc.RpcErrors;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.proto.CheckedFile;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.VersionStatus;
import io.ebbfs.proto.WrittenBlock;
import io.grpc.StatusRuntimeException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random changes in two buckets and outside them. Whatever is done, no version's bytes change, each
 * file has the bytes that it should, and every block is one that something has.
 */
class SharingModelTest extends BucketFixture {
  private static final List<String> DIRECTORIES = List.of("/b/d", "/b/e", "/c/d", "/out/d");
  private static final List<String> FILES =
      DIRECTORIES.stream()
          .flatMap(directory -> Stream.of(directory + "/x", directory + "/y"))
          .toList();

  private record Named(String path, String id) {}

  private final Map<Named, List<Piece>> known = new HashMap<>();
  private final Map<Long, WrittenBlock> writers = new TreeMap<>();
  private Random random;

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("ebb.seeds", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void nothingIsLostOrLeaked(long seed) {
    random = new Random(seed);
    bucket("/c");
    ns.mkdir("/out", false);
    for (int step = 0; step < 150; step++) {
      try {
        change();
      } catch (StatusRuntimeException e) {
        EbbException refusal = RpcErrors.fromStatus(e, "the namenode");
        assertThat(refusal.code())
            .as(refusal.getMessage())
            .isIn(NOT_FOUND, REFUSED, NOT_EMPTY, LEASE_LOST, INVALID_ARGUMENT);
      }
      check();
    }

    ns.pass(ServedNamespace.PAST_HARD_LIMIT);
    writers.values().forEach(open -> ns.sealRecovered(open.getId(), open.getLength()));
    ServedNamespace.eventually(() -> ns.count(Schema.LEASES) == 0);
    assertNothingRemainsOf("/b", "/c", "/out");
  }

  private void change() {
    String file = pick(FILES);
    String other = pick(FILES);
    switch (random.nextInt(13)) {
      case 0, 1 ->
          ns.fill(
              ns.create(
                  file,
                  request -> request.setOverwrite(true).setPublishOnClose(random.nextBoolean())),
              random.longs(random.nextInt(5), 1, 9).toArray());
      case 2, 3 -> openToAppend(file);
      case 4 -> closeOne();
      case 5 -> {
        List<Piece> before = pieces(file, "");
        long length = random.nextLong(ns.status(file).getLength() + 1);
        ns.truncate(file, length);
        assertThat(pieces(file, "")).isEqualTo(cut(before, length));
      }
      case 6 -> {
        List<Piece> both =
            Stream.concat(pieces(file, "").stream(), pieces(other, "").stream()).toList();
        concat(file, other);
        assertThat(pieces(file, "")).isEqualTo(both);
      }
      case 7 -> {
        List<Piece> before = pieces(file, "");
        ns.rename(file, other, true);
        assertThat(pieces(other, "")).isEqualTo(before);
      }
      case 8 -> ns.rename(pick(DIRECTORIES), pick(DIRECTORIES), true);
      case 9 -> ns.delete(random.nextBoolean() ? file : pick(DIRECTORIES), true);
      case 10 ->
          anyVersion()
              .ifPresent(
                  version -> {
                    restore(version.path(), version.id());
                    assertThat(pieces(version.path(), "")).isEqualTo(known.get(version));
                  });
      default ->
          anyVersion()
              .ifPresent(
                  version -> {
                    purge(version.path(), version.id());
                    known.remove(version);
                  });
    }
  }

  private void openToAppend(String file) {
    List<Piece> before = pieces(file, "");
    long inode = ns.append(file);
    WrittenBlock block = ServedNamespace.written(ns.addBlock(inode), 1 + random.nextInt(8));
    if (random.nextBoolean()) {
      writers.put(inode, block);
    } else {
      ns.complete(inode, block);
      assertThat(pieces(file, ""))
          .isEqualTo(
              Stream.concat(before.stream(), Stream.of(new Piece(block.getId(), block.getLength())))
                  .toList());
    }
  }

  private void closeOne() {
    if (!writers.isEmpty()) {
      long inode = pick(List.copyOf(writers.keySet()));
      ns.complete(inode, writers.remove(inode));
    }
  }

  private Optional<Named> anyVersion() {
    List<VersionStatus> all = versions(pick(List.of("/b", "/c")));
    return all.isEmpty() ? Optional.empty() : Optional.of(pick(all)).map(SharingModelTest::named);
  }

  private static Named named(VersionStatus version) {
    return new Named(version.getPath(), version.getVersion().getId());
  }

  private void check() {
    Map<Named, List<Piece>> found = new HashMap<>();
    Map<String, VersionStatus> newest = new HashMap<>();
    for (VersionStatus version : Iterables.concat(versions("/b"), versions("/c"))) {
      newest.putIfAbsent(version.getPath(), version);
      if (!isMarker(version)) {
        found.put(named(version), pieces(version.getPath(), version.getVersion().getId()));
      }
    }
    assertThat(found.entrySet()).containsAll(known.entrySet());
    known.putAll(found);

    Set<Long> needed = new HashSet<>();
    found.values().forEach(pieces -> pieces.forEach(piece -> needed.add(piece.block())));
    for (CheckedFile file : ns.checkTree("/")) {
      FileStatus status = file.getStatus();
      file.getBlocksList().forEach(block -> needed.add(block.getId()));
      VersionStatus version = newest.remove(status.getPath());
      if (!status.getDirectory() && !status.getOpen() && !status.getPath().startsWith("/out")) {
        assertThat(pieces(status.getPath(), "")).isEqualTo(found.get(named(version)));
      }
    }
    assertThat(newest.values()).as("not shown").allMatch(BucketFixture::isMarker);

    List<Long> stored =
        ns.edit(tx -> tx.page(Schema.BLOCKS, null, null, Integer.MAX_VALUE)).stream()
            .map(row -> row.getKey().value())
            .toList();
    assertThat(stored).containsExactlyInAnyOrderElementsOf(needed);
  }

  private static List<Piece> cut(List<Piece> pieces, long length) {
    List<Piece> kept = new ArrayList<>();
    long left = length;
    for (Piece piece : pieces) {
      if (left > 0) {
        kept.add(new Piece(piece.block(), Math.min(left, piece.length())));
      }
      left -= piece.length();
    }
    return kept;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
