package io.ebbfs.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.zip.CRC32C;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileRange;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LeaseRecoverable;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Options.CreateOpts;
import org.apache.hadoop.fs.Options.Rename;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What programs rely on in HDFS, and the contract suite does not check. */
class FilesIT {
  private static final int BLOCK = 4096;

  private final Configuration conf = LocalCluster.alone().conf();
  private final Path dir = new Path(LocalCluster.alone().uri() + "a b:%20é/" + UUID.randomUUID());
  private final Path file = new Path(dir, "file");
  private FileSystem fs;

  @BeforeEach
  void connect() throws IOException {
    fs = FileSystem.newInstance(URI.create("ebb:///"), conf);
  }

  @AfterEach
  void disconnect() throws IOException {
    fs.close();
  }

  private byte[] write(Path path, int length, long blockSize) throws IOException {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    try (FSDataOutputStream out = fs.create(path, true, 0, (short) 3, blockSize)) {
      out.write(bytes);
    }
    return bytes;
  }

  @Test
  void aBucketShowsItsNewestStateAndKeepsTheRest() throws IOException {
    String bucket = "/bucket-" + UUID.randomUUID();
    LocalCluster.alone().ebb("bucket", "create", bucket);
    Path staged = new Path(bucket + "/_temporary/part");
    Path committed = new Path(bucket + "/table/part");
    write(staged, 10, BLOCK);
    byte[] newest = write(staged, 20, BLOCK);

    assertThat(fs.rename(staged.getParent(), committed.getParent())).isTrue();

    assertThat(fs.listStatus(new Path(bucket)))
        .extracting(each -> each.getPath().getName())
        .containsExactly("table");
    try (FSDataInputStream in = fs.open(committed)) {
      assertThat(in.readAllBytes()).isEqualTo(newest);
    }
    assertThat(LocalCluster.alone().ebb("version", "list", bucket + "/_temporary"))
        .containsSubsequence("deleted", "20 B", "10 B");
    // The contract's tests empty the root.
    LocalCluster.alone().ebb("version", "purge", bucket, "--all");
  }

  @Test
  void namesThatUrisEscapeAreListedAsHadoopSpellsThem() throws IOException {
    for (String name : List.of("a b", "50%", "%41", "a#b?c", "x:y", "[\u00e9]", "a\\b", "line\n")) {
      Path path = fs.makeQualified(new Path(dir + "/" + name));
      fs.mkdirs(path);
      assertThat(fs.listStatus(dir))
          .extracting(FileStatus::getPath)
          .containsExactly(path)
          .extracting(Path::toString)
          .containsExactly(path.toString());
      fs.delete(path, false);
    }
  }

  @Test
  void everyBlockIsLocated() throws IOException {
    write(file, 130 * BLOCK, BLOCK);

    LocatedFileStatus listed = fs.listLocatedStatus(dir).next();
    assertThat(listed.getPath()).isEqualTo(file);
    assertThat(listed.getBlockLocations()).hasSize(130);
    BlockLocation[] two = fs.getFileBlockLocations(file, BLOCK + 1, BLOCK);
    assertThat(two).extracting(BlockLocation::getOffset).containsExactly(4096L, 8192L);
    assertThat(two[0].getHosts()).containsOnly("127.0.0.1");
    assertThat(two[0].getTopologyPaths())
        .hasSizeGreaterThan(1)
        .allMatch(path -> path.matches("/r\\d/127.0.0.1:\\d+"));
  }

  @Test
  void buffersAreFilledAcrossBlocksAndCounted() throws Exception {
    byte[] bytes = write(file, 200_000, 8 * BLOCK);
    List<FileRange> ranges =
        List.of(
            FileRange.createFileRange(190_000, 10_000),
            FileRange.createFileRange(10, 40_000),
            FileRange.createFileRange(50_000, 20_000));
    ByteBuffer buffer = ByteBuffer.allocateDirect(50_000);

    try (FSDataInputStream in = fs.open(file)) {
      long before = fs.getStorageStatistics().getLong("bytesRead");
      in.readFully(7, buffer);
      assertThat(buffer.flip()).isEqualTo(ByteBuffer.wrap(bytes, 7, 50_000));
      assertThat(in.read(buffer.limit(5))).isEqualTo(5);
      assertThat(buffer.flip()).isEqualTo(ByteBuffer.wrap(bytes, 0, 5));
      in.readVectored(ranges, ByteBuffer::allocate);
      for (FileRange range : ranges) {
        assertThat(range.getData().get())
            .isEqualTo(ByteBuffer.wrap(bytes, (int) range.getOffset(), range.getLength()));
      }
      assertThat(fs.getStorageStatistics().getLong("bytesRead") - before).isEqualTo(120_005);
    }
  }

  @Test
  void aChecksumIsTheCrcOfTheBytes() throws IOException {
    CRC32C crc = new CRC32C();
    crc.update(write(file, 10_000, BLOCK));

    assertThat(fs.getFileChecksum(file))
        .hasToString("COMPOSITE-CRC32C:0x%08x".formatted(crc.getValue()));
  }

  @Test
  void aReaderIsNeverGivenBytesThatWereJoinedInPlaceOfItsOwn() throws IOException {
    Path other = new Path(dir, "other");
    write(other, 3 * BLOCK, BLOCK);
    write(file, 129 * BLOCK, BLOCK);
    try (FSDataInputStream in = fs.open(file)) {
      fs.truncate(file, 128 * BLOCK);
      fs.concat(file, new Path[] {other});

      assertThatThrownBy(() -> in.readFully(128 * BLOCK, new byte[1]))
          .hasMessageContaining("cut short");
    }
  }

  @Test
  void recoveryKeepsWhatWasFlushedAndEndsTheWriter() throws IOException {
    FSDataOutputStream out = fs.create(file);
    out.write(new byte[10]);
    out.hflush();
    LeaseRecoverable leases = (LeaseRecoverable) fs;
    assertThat(leases.isFileClosed(file)).isFalse();

    await().atMost(Duration.ofMinutes(1)).until(() -> leases.recoverLease(file));

    assertThat(fs.getFileStatus(file).getLen()).isEqualTo(10);
    assertThatThrownBy(out::close).isInstanceOf(IOException.class);
  }

  @Test
  void closingTheFileSystemCompletesItsFiles() throws IOException {
    try (FileSystem other = FileSystem.newInstance(fs.getUri(), conf)) {
      other.create(file).write(new byte[10]);
    }
    assertThat(fs.getFileStatus(file).getLen()).isEqualTo(10);
  }

  @Test
  void onlyHadoopsUmaskApplies() throws IOException {
    conf.set("fs.permissions.umask-mode", "002");
    fs.mkdirs(dir);
    fs.create(file).close();

    assertThat(fs.getFileStatus(dir).getPermission()).hasToString("rwxrwxr-x");
    assertThat(fs.getFileStatus(file).getPermission()).hasToString("rw-rw-r--");
  }

  @Test
  void fileContextNeedsOneSetting() throws IOException {
    conf.set("fs.AbstractFileSystem.ebb.impl", "io.ebbfs.hadoop.EbbFs");
    FileContext files = FileContext.getFileContext(URI.create("ebb:///"), conf);
    Path next = new Path(dir, "next");
    EnumSet<CreateFlag> create = EnumSet.of(CreateFlag.CREATE);

    assertThatThrownBy(() -> files.create(next, create)).isInstanceOf(FileNotFoundException.class);
    files.setUMask(new FsPermission((short) 0));
    files.create(next, create, CreateOpts.createParent()).close();
    write(file, 5, BLOCK);
    assertThatThrownBy(() -> files.rename(next, file))
        .isInstanceOf(FileAlreadyExistsException.class);
    files.rename(next, file, Rename.OVERWRITE);

    assertThat(files.util().listStatus(dir)).extracting(FileStatus::getLen).containsExactly(0L);
    assertThat(files.getFileStatus(file).getPermission()).hasToString("rw-rw-rw-");
  }
}
