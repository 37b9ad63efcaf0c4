package io.ebbfs.testcluster;

import com.google.common.base.Joiner;
import com.google.common.hash.Hashing;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.Listing;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.BucketStatus;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.MirrorStatus;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.VersionMetadata;
import io.ebbfs.proto.VersionStatus;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** All that users have stored in a cluster, as lines of text. Every byte is read. */
final class Holdings {
  private final EbbClient client;
  private final List<String> lines = new ArrayList<>();

  private Holdings(EbbClient client) {
    this.client = client;
  }

  static List<String> of(MiniCluster cluster) throws IOException {
    Holdings holdings = new Holdings(cluster.client());
    holdings.addTree(EbbPath.ROOT);
    for (BucketStatus bucket : cluster.client().buckets().list()) {
      holdings.add(
          "bucket",
          bucket.getSite().getBucket(),
          bucket.getLifecycle().getExpireNoncurrentMillis(),
          bucket.getLifecycle().getKeep());
      cluster
          .client()
          .buckets()
          .versions(EbbPath.of(bucket.getSite().getBucket()), holdings::addVersion);
    }
    for (MirrorStatus mirror : cluster.admin().mirrors().status("", "").getMirrorsList()) {
      holdings.add(
          "mirror",
          mirror.getRule().getName(),
          mirror.getRule().getTarget().getBucket(),
          mirror.getPending());
    }
    return holdings.lines;
  }

  private void addTree(EbbPath directory) throws IOException {
    for (Listing listing = client.list(directory); listing.hasNext(); ) {
      FileStatus entry = listing.next();
      EbbPath path = EbbPath.of(entry.getPath());
      String rights = "%s:%s %o".formatted(entry.getOwner(), entry.getGroup(), entry.getMode());
      if (entry.getDirectory()) {
        add("directory", path, rights, entry.getModifiedMillis());
        addTree(path);
      } else {
        // An open file is closed once its lease has run out, and that changes its time.
        add(
            "file",
            path,
            rights,
            entry.getReplication(),
            digest(client.open(path)),
            path.name().equals("open") ? "-" : entry.getModifiedMillis());
      }
    }
  }

  private void addVersion(VersionStatus status) throws IOException {
    Version version = status.getVersion();
    VersionMetadata metadata = version.getMetadata();
    add(
        "version",
        status.getPath(),
        version.getId(),
        version.getKind() == Version.Kind.FILE
            ? digest(client.open(EbbPath.of(status.getPath()), version.getId()))
            : version.getKind(),
        status.getState(),
        metadata.getModifiedMillis(),
        new TreeMap<>(metadata.getTagsMap()),
        metadata.getLegalHold(),
        metadata.getRetainUntilMillis());
  }

  private static String digest(InputStream stream) throws IOException {
    try (stream) {
      byte[] bytes = stream.readAllBytes();
      return bytes.length + " B " + Hashing.sha256().hashBytes(bytes).toString().substring(0, 16);
    }
  }

  private void add(Object... fields) {
    lines.add(Joiner.on(" | ").join(fields));
  }
}
