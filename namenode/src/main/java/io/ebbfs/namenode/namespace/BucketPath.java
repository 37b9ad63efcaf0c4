package io.ebbfs.namenode.namespace;

import io.ebbfs.common.EbbPath;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.VersionKey;
import io.ebbfs.namenode.editlog.View;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A path at or in a bucket.
 *
 * @param root the bucket's own path
 * @param path from the bucket down, as "/a/b"; empty for the bucket itself
 */
public record BucketPath(long bucket, String root, String path) {
  static Optional<BucketPath> at(Trail trail) {
    for (int depth = 1; depth <= trail.reached(); depth++) {
      if (trail.at(depth).row().getBucket()) {
        String root = trail.pathAt(depth);
        return Optional.of(
            new BucketPath(
                trail.at(depth).id(), root, trail.path().toString().substring(root.length())));
      }
    }
    return Optional.empty();
  }

  /** As {@link #at}, but empty for the bucket itself. */
  static Optional<BucketPath> within(Trail trail) {
    return at(trail).filter(place -> !place.isBucket());
  }

  /** Empty outside buckets, and in a deleted tree. For an unpublished file, where it will be. */
  static Optional<BucketPath> ofInode(View view, long id) {
    return view.get(Counter.BUCKETS) == 0
        ? Optional.empty()
        : Inode.pathOf(view, id).flatMap(path -> at(Trail.asFarAsItGoes(view, path)));
  }

  /** The bucket must exist. */
  public static BucketPath of(View view, long bucket, String path) {
    return new BucketPath(bucket, Inode.pathOf(view, bucket).orElseThrow(), path);
  }

  boolean isBucket() {
    return path.isEmpty();
  }

  BucketPath with(String other) {
    return new BucketPath(bucket, root, other);
  }

  int rootDepth() {
    return EbbPath.ofStored(root).names().size();
  }

  /** The path at one depth of a trail that leads into this bucket. */
  BucketPath along(Trail trail, int depth) {
    return with(trail.pathAt(depth).substring(root.length()));
  }

  BucketPath child(String name) {
    return with(path + "/" + name);
  }

  BucketPath parent() {
    return with(path.substring(0, path.lastIndexOf('/')));
  }

  /** The directories between the bucket and this, from the top. */
  List<BucketPath> parents() {
    List<BucketPath> parents = new ArrayList<>();
    for (int end = path.indexOf('/', 1); end > 0; end = path.indexOf('/', end + 1)) {
      parents.add(with(path.substring(0, end)));
    }
    return parents;
  }

  VersionKey key(String id) {
    return new VersionKey(bucket, path, id);
  }

  Trail trail(View view) {
    return Trail.asFarAsItGoes(view, toString());
  }

  /** From the root of the namespace. */
  @Override
  public String toString() {
    return root + path;
  }
}
