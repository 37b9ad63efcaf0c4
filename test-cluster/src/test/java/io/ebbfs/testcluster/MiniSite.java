package io.ebbfs.testcluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.Listing;
import io.ebbfs.common.Checksums;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Settings;
import io.ebbfs.mirror.MirrorWorker;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.MirrorStatus;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.VersionMetadata;
import io.ebbfs.proto.VersionStatus;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;

/** A cluster in this process with the bucket /b and a mirror worker. */
final class MiniSite implements AutoCloseable {
  final String name;
  final MiniCluster cluster;
  final Operator operator;
  private final Deque<MirrorWorker> workers = new ArrayDeque<>();

  /** The cluster is running, and is closed with this. */
  MiniSite(String name, Path dir, MiniCluster cluster) throws IOException {
    this.name = name;
    this.cluster = cluster;
    this.operator = new Operator(dir, cluster.confDir());
    operator.run("bucket create /b");
    startWorker();
  }

  /** With one datanode. */
  static MiniSite start(Path parent, String name, Map<String, String> settings) throws IOException {
    Map<String, String> all = new HashMap<>(Map.of(Settings.REPLICATION.key(), "1"));
    all.putAll(settings);
    Path dir = parent.resolve(name);
    return new MiniSite(name, dir, MiniCluster.start(dir, 1, 1, all));
  }

  static EbbPath path(String text) {
    return EbbPath.ofStored(text);
  }

  static byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    return bytes;
  }

  MirrorWorker startWorker() throws EbbException {
    workers.push(MirrorWorker.start(cluster.config()));
    return workers.element();
  }

  /** The last to be started, if any runs. */
  void stopWorker() {
    Optional.ofNullable(workers.poll()).ifPresent(MirrorWorker::close);
  }

  String addCommand(MiniSite target, String options) {
    return "mirror add /b --target %s --target-conf %s --target-bucket /b %s"
        .formatted(target.name, target.cluster.confDir(), options)
        .strip();
  }

  /** Returns the warnings. */
  String mirrorTo(MiniSite target, String options) {
    Operator.Result result = operator.attempt(addCommand(target, options));
    assertThat(result.exitCode()).as(result.err()).isZero();
    return result.err();
  }

  String run(String line) {
    return operator.run(line);
  }

  void awaitShipped() {
    run("mirror wait /b --timeout 60s");
  }

  EbbClient client() {
    return cluster.client();
  }

  /** Returns the id of the version. */
  String put(String path, byte[] bytes) throws IOException {
    client()
        .write(
            path(path), CreateOptions.DEFAULT.withOverwrite(true), new ByteArrayInputStream(bytes));
    return newest(path).getVersion().getId();
  }

  String put(String path, String text) throws IOException {
    return put(path, text.getBytes(UTF_8));
  }

  void append(String path, byte[] bytes) throws IOException {
    try (OutputStream out = client().append(path(path))) {
      out.write(bytes);
    }
  }

  byte[] read(VersionStatus version) throws IOException {
    try (InputStream in = client().open(path(version.getPath()), version.getVersion().getId())) {
      return in.readAllBytes();
    }
  }

  boolean has(String path) throws EbbException {
    return client().find(path(path)).isPresent();
  }

  List<VersionStatus> versions(String path) throws IOException {
    List<VersionStatus> all = new ArrayList<>();
    client().buckets().versions(path(path), all::add);
    return all;
  }

  VersionStatus newest(String path) throws IOException {
    return versions(path).get(0);
  }

  MirrorStatus status(String target) throws EbbException {
    return cluster.admin().mirrors().status("/b", target).getMirrors(0);
  }

  /** All that sites must agree on: each version in order with its bytes, and what clients see. */
  List<String> state() throws IOException {
    List<String> lines = new ArrayList<>();
    for (VersionStatus status : versions("/b")) {
      Version version = status.getVersion();
      VersionMetadata metadata = version.getMetadata();
      HashCode bytes =
          Hashing.crc32c()
              .hashBytes(version.getKind() == Version.Kind.FILE ? read(status) : new byte[0]);
      if (version.hasChecksum()) {
        assertThat(version.getChecksum())
            .as("the checksum of %s", version)
            .isEqualTo(bytes.asInt());
      }
      lines.add(
          List.of(
                  status.getPath(),
                  version.getId(),
                  version.getKind(),
                  version.getLength(),
                  bytes,
                  metadata.getOwner(),
                  metadata.getMode(),
                  metadata.getModifiedMillis(),
                  new TreeMap<>(metadata.getTagsMap()),
                  metadata.getLegalHold(),
                  metadata.getRetainUntilMillis())
              .toString());
    }
    addTree(path("/b"), lines);
    return lines;
  }

  private void addTree(EbbPath directory, List<String> lines) throws IOException {
    for (Listing listing = client().list(directory); listing.hasNext(); ) {
      FileStatus entry = listing.next();
      String line = "%s %s %o".formatted(entry.getPath(), entry.getOwner(), entry.getMode());
      if (entry.getDirectory()) {
        lines.add(line);
        addTree(path(entry.getPath()), lines);
      } else {
        try (InputStream in = client().reopen(entry)) {
          lines.add(line + " " + entry.getModifiedMillis() + " " + Checksums.of(in));
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    workers.forEach(MirrorWorker::close);
    cluster.close();
  }
}
