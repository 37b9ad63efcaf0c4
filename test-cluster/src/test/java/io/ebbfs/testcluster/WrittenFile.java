package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbInputStream;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.CheckedBlock;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A file that is being written, and all that it has been given. */
final class WrittenFile {
  final EbbPath path;
  final EbbOutputStream out;
  private final EbbClient client;
  private final ByteArrayOutputStream given = new ByteArrayOutputStream();
  private final Random random;

  WrittenFile(EbbClient client, String name, int replication) throws IOException {
    this.client = client;
    this.path = EbbPath.of(name);
    this.out = client.create(path, CreateOptions.DEFAULT.withReplication(replication));
    this.random = new Random(name.hashCode());
  }

  WrittenFile write(int count) throws IOException {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    given.write(bytes);
    out.write(bytes);
    return this;
  }

  WrittenFile flush(int count) throws IOException {
    write(count).out.hflush();
    return this;
  }

  byte[] given() {
    return given.toByteArray();
  }

  byte[] stored() throws IOException {
    try (EbbInputStream in = client.open(path)) {
      return in.readAllBytes();
    }
  }

  void assertIntact() throws IOException {
    assertThat(stored()).as(path.toString()).isEqualTo(given());
  }

  /** The names of the last block's nodes, in the order of its pipeline. */
  List<String> pipeline(EbbAdmin admin) throws IOException {
    // A block that has only just been added lists none.
    MiniPair.until("its nodes are known", () -> lastBlock(admin).getReplicasCount() > 0);
    return lastBlock(admin).getReplicasList().stream()
        .map(replica -> replica.getNode().getName())
        .toList();
  }

  private CheckedBlock lastBlock(EbbAdmin admin) throws IOException {
    List<CheckedBlock> blocks = new ArrayList<>();
    admin.checkTree(path, file -> blocks.addAll(file.getBlocksList()));
    return Iterables.getLast(blocks);
  }
}
