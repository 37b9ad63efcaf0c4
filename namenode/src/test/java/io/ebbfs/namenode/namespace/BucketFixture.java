package io.ebbfs.namenode.namespace;

import io.ebbfs.common.config.Config;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.proto.BucketStatus;
import io.ebbfs.proto.ConcatRequest;
import io.ebbfs.proto.CreateBucketRequest;
import io.ebbfs.proto.CreateRequest;
import io.ebbfs.proto.Empty;
import io.ebbfs.proto.LabelVersionRequest;
import io.ebbfs.proto.LocateRequest;
import io.ebbfs.proto.PurgeRequest;
import io.ebbfs.proto.RestoreRequest;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.VersionMetadata;
import io.ebbfs.proto.VersionStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test the bucket /b, with short forms of the calls on versions. */
abstract class BucketFixture extends NamespaceFixture {
  /** A block, and how much of it a file has. */
  record Piece(long block, long length) {}

  @BeforeEach
  void makeBucket() {
    ns.housekeeper.start();
    bucket("/b");
  }

  void bucket(String path) {
    ns.buckets.createBucket(
        CreateBucketRequest.newBuilder().setCall(ns.call()).setPath(path).build());
  }

  /** Writes blocks of these lengths in place of any file, and returns the id of the version. */
  String put(String path, long... lengths) {
    ns.fill(ns.create(path, request -> request.setOverwrite(true)), lengths);
    return newest(path);
  }

  String append(String path, long... lengths) {
    ns.fill(ns.append(path), lengths);
    return newest(path);
  }

  String newest(String path) {
    return ids(path).get(0);
  }

  List<String> ids(String path) {
    return versions(path).stream().map(each -> each.getVersion().getId()).toList();
  }

  List<VersionStatus> versions(String path) {
    if (!ns.housekeeper.isIdle()) {
      ServedNamespace.eventually(ns.housekeeper::isIdle);
    }
    List<VersionStatus> all = new ArrayList<>();
    ns.buckets
        .listVersions(ServedNamespace.path(path))
        .forEachRemaining(page -> all.addAll(page.getVersionsList()));
    return all;
  }

  /** Each version as its path and its length, or "gone" for a marker. */
  List<String> history(String path) {
    return versions(path).stream()
        .map(
            each ->
                each.getPath() + " " + (isMarker(each) ? "gone" : each.getVersion().getLength()))
        .toList();
  }

  static boolean isMarker(VersionStatus version) {
    return version.getVersion().getKind() == Version.Kind.DELETE_MARKER;
  }

  /** An empty id stands for the file itself. */
  List<Piece> pieces(String path, String id) {
    return ns
        .files
        .locate(LocateRequest.newBuilder().setPath(path).setVersionId(id).build())
        .getBlocksList()
        .stream()
        .map(block -> new Piece(block.getId(), block.getLength()))
        .toList();
  }

  VersionStatus restore(String path, String id) {
    return ns.buckets.restoreVersion(
        RestoreRequest.newBuilder().setCall(ns.call()).setPath(path).setId(id).build());
  }

  void purge(String path, String id) {
    ns.buckets.purgeVersion(
        PurgeRequest.newBuilder().setCall(ns.call()).setPath(path).setId(id).build());
  }

  VersionMetadata label(String path, String id, UnaryOperator<LabelVersionRequest.Builder> change) {
    return ns.buckets
        .labelVersion(
            change
                .apply(LabelVersionRequest.newBuilder().setCall(ns.call()).setPath(path).setId(id))
                .build())
        .getVersion()
        .getMetadata();
  }

  void concat(String target, String... sources) {
    ns.files.concat(
        ConcatRequest.newBuilder()
            .setCall(ns.call())
            .setTarget(target)
            .addAllSources(List.of(sources))
            .build());
  }

  /** Makes closed, empty files in one edit, which is quicker than calls for each. */
  void makeFiles(int count, IntFunction<String> path) {
    FileWrites writes =
        new FileWrites(ns.blocks, new Leases(Config.defaults(), () -> 0), Config.defaults());
    ns.edit(
        tx -> {
          for (int i = 0; i < count; i++) {
            CreateRequest request =
                CreateRequest.newBuilder()
                    .setCall(ns.call())
                    .setPath(path.apply(i))
                    .setOverwrite(true)
                    .build();
            long inode = writes.create(tx, request, User.SYSTEM, "host").getInode();
            new OpenFile(tx, inode, tx.require(Schema.LEASES, inode)).endLease();
          }
          return count;
        });
  }

  void assertNothingRemainsOf(String... trees) {
    for (BucketStatus bucket :
        ns.buckets.listBuckets(Empty.getDefaultInstance()).getBucketsList()) {
      versions(bucket.getSite().getBucket())
          .forEach(each -> purge(each.getPath(), each.getVersion().getId()));
    }
    for (String tree : trees) {
      ns.delete(tree, true);
    }
    ns.assertOnlyTheRootRemains();
  }
}
