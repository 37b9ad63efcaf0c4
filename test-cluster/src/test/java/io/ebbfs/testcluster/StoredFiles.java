package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.CheckedBlock;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Random files in a cluster, remembered so that they can be checked. */
final class StoredFiles {
  private final MiniCluster cluster;
  private final Map<String, byte[]> contents = new LinkedHashMap<>();
  private final Random random = new Random(1);

  StoredFiles(MiniCluster cluster) {
    this.cluster = cluster;
  }

  StoredFiles write(String path, int bytes, CreateOptions options) throws IOException {
    byte[] content = new byte[bytes];
    random.nextBytes(content);
    cluster.client().write(EbbPath.of(path), options, new ByteArrayInputStream(content));
    contents.put(path, content);
    return this;
  }

  /** Files that datanodes pack into segments. */
  StoredFiles small(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      write("/small/" + contents.size(), 1 + random.nextInt(40_000), CreateOptions.DEFAULT);
    }
    return this;
  }

  /** Files of several blocks, each of which gets a file of its own. */
  StoredFiles large(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      int bytes = (5 << 20) + random.nextInt(9999);
      write("/large/" + contents.size(), bytes, CreateOptions.DEFAULT.withBlockSize(2 << 20));
    }
    return this;
  }

  void concat(String target, List<String> sources) throws IOException {
    List<EbbPath> paths = new ArrayList<>();
    for (String source : sources) {
      paths.add(EbbPath.of(source));
      contents.merge(target, contents.remove(source), Bytes::concat);
    }
    cluster.client().concat(EbbPath.of(target), paths);
  }

  void assertIntact() throws IOException {
    for (Map.Entry<String, byte[]> file : contents.entrySet()) {
      try (InputStream in = cluster.client().open(EbbPath.of(file.getKey()))) {
        assertThat(in.readAllBytes()).as(file.getKey()).isEqualTo(file.getValue());
      }
    }
  }

  List<CheckedBlock> blocks() throws IOException {
    List<CheckedBlock> blocks = new ArrayList<>();
    cluster.admin().checkTree(EbbPath.ROOT, file -> blocks.addAll(file.getBlocksList()));
    return blocks;
  }

  /** Every block has exactly so many good copies on nodes that are in service. */
  void assertCopies(int copies) throws IOException {
    assertThat(blocks())
        .isNotEmpty()
        .allSatisfy(
            block ->
                assertThat(block.getReplicasList())
                    .filteredOn(each -> each.getAdminState() == AdminState.NORMAL && !each.getBad())
                    .as("copies of blk_%d", block.getId())
                    .hasSize(copies));
  }
}
