package io.ebbfs.testcluster;

import com.google.common.io.MoreFiles;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.config.Settings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * What a small cluster has stored, as an archive to check in. Its second namenode stopped early, so
 * that it must read the rest from the journal.
 */
final class StoredSample {
  static final String BACKUP = "backup.gz";

  /**
   * Of the secrets, only the one that ZooKeeper's data is tied to. RocksDB's logs name paths, and
   * ballast is only noise.
   */
  private static final Pattern KEPT =
      Pattern.compile(
          "(?!.*/(LOG[^/]*|ballast)$)((nn|dn|jn|zk)\\d.*|conf/secrets/ha.secret|" + BACKUP + ")");

  private StoredSample() {}

  /** Returns what it holds. */
  static List<String> write(Path dir, Path archive) throws IOException {
    List<String> holdings;
    try (MiniJournal journal = MiniJournal.start(dir);
        MiniPair pair = new MiniPair(dir, journal, Map.of(Settings.REPLICATION.key(), "1"))) {
      pair.begin();
      MiniCluster cluster = pair.cluster;
      cluster.addDatanode("/r1", Map.of());
      writeFiles(cluster.client());
      MiniPair.until("nn2 is hot", () -> pair.nn2.status().getHot());
      pair.nn2.stop();
      writeVersions(cluster.client(), new Operator(dir, cluster.confDir()));
      holdings = Holdings.of(cluster);
      try (OutputStream backup = Files.newOutputStream(dir.resolve(BACKUP))) {
        cluster.admin().backUp(backup);
      }
    }

    try (FileSystem zip = FileSystems.newFileSystem(archive, Map.of("create", true))) {
      copy(dir, zip.getPath("/"));
    }
    return holdings;
  }

  static void unpack(Path archive, Path dir) throws IOException {
    try (FileSystem zip = FileSystems.newFileSystem(archive)) {
      copy(zip.getPath("/"), dir);
    }
  }

  private static void copy(Path from, Path to) throws IOException {
    for (Path source : MoreFiles.fileTraverser().depthFirstPreOrder(from)) {
      String name = from.relativize(source).toString();
      if (KEPT.matcher(name).matches()) {
        MoreFiles.createParentDirectories(to.resolve(name));
        Files.copy(source, to.resolve(name));
      }
    }
  }

  private static void writeFiles(EbbClient client) throws IOException {
    put(client, "/files/empty", 0);
    put(client, "/files/in a segment", 5000);
    put(client, "/files/in a replica file", (1 << 20) + 17);
    put(client, "/files/日本語/🌊", 100);
    client.mkdir(path("/files/sticky"), 01777);
    client.setOwner(path("/files/empty"), "ann", "staff");

    put(client, "/files/deleted", 700);
    client.delete(path("/files/deleted"), false);
    put(client, "/files/appended", 300);
    append(client, "/files/appended", 400);
    put(client, "/files/truncated", 9000);
    client.truncate(path("/files/truncated"), 4097);
    put(client, "/files/joined", 10);
    put(client, "/files/part", 20);
    client.concat(path("/files/joined"), List.of(path("/files/part")));
  }

  private static void writeVersions(EbbClient client, Operator operator) throws IOException {
    put(client, "/bucket/older than the bucket", 50);
    operator.run("bucket create /bucket");
    operator.run("bucket create /mirror");
    operator.run("bucket lifecycle /bucket --expire-noncurrent 30d --keep 10");
    // No worker runs, so all that follows stays in the outbox.
    operator.run(
        "mirror add /bucket --target far --target-bucket /mirror --target-conf " + operator.conf());

    put(client, "/bucket/table", 1000);
    put(client, "/bucket/table", 2000);
    append(client, "/bucket/table", 3000);
    put(client, "/bucket/old/moved", 60);
    client.rename(path("/bucket/old"), path("/bucket/new"), false);
    put(client, "/bucket/deleted", 70);
    client.delete(path("/bucket/deleted"), false);

    List<String> ids = new ArrayList<>();
    client
        .buckets()
        .versions(path("/bucket/table"), version -> ids.add(version.getVersion().getId()));
    operator.run("version tag /bucket/table " + ids.get(0) + " owner=finance");
    operator.run("version hold /bucket/table " + ids.get(1) + " on");
    operator.run("version retain /bucket/table " + ids.get(2) + " --until 2099-01-01");

    EbbOutputStream neverClosed = client.create(path("/files/open"));
    neverClosed.write(bytes(800));
    neverClosed.hsync();
  }

  private static void put(EbbClient client, String file, int length) throws IOException {
    client.write(
        path(file),
        CreateOptions.DEFAULT.withOverwrite(true),
        new ByteArrayInputStream(bytes(length)));
  }

  private static void append(EbbClient client, String file, int length) throws IOException {
    try (OutputStream out = client.append(path(file))) {
      out.write(bytes(length));
    }
  }

  /** They repeat, so that the archive is small, but not in step with the chunks of checksums. */
  private static byte[] bytes(int length) {
    byte[] period = MiniSite.bytes(251 + length % 97);
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = period[i % period.length];
    }
    return bytes;
  }

  private static EbbPath path(String text) {
    return EbbPath.ofStored(text);
  }
}
