package io.ebbfs.hadoop;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.contract.AbstractFSContract;
import org.apache.hadoop.fs.contract.ContractOptions;

/** Ebb, declaring all that HDFS declares to the contract suite. */
final class EbbContract extends AbstractFSContract implements ContractOptions {
  private static final List<String> DECLARED =
      List.of(
          IS_CASE_SENSITIVE,
          REJECTS_SEEK_PAST_EOF,
          RENAME_RETURNS_FALSE_IF_DEST_EXISTS,
          RENAME_RETURNS_FALSE_IF_SOURCE_MISSING,
          SUPPORTS_APPEND,
          SUPPORTS_ATOMIC_DIRECTORY_DELETE,
          SUPPORTS_ATOMIC_RENAME,
          SUPPORTS_BLOCK_LOCALITY,
          SUPPORTS_CONCAT,
          SUPPORTS_CONTENT_CHECK,
          SUPPORTS_FILE_REFERENCE,
          SUPPORTS_GETFILESTATUS,
          SUPPORTS_HFLUSH,
          SUPPORTS_HSYNC,
          SUPPORTS_POSITIONED_READABLE,
          SUPPORTS_SEEK,
          SUPPORTS_SETTIMES,
          SUPPORTS_STRICT_EXCEPTIONS,
          SUPPORTS_UNBUFFER,
          SUPPORTS_UNIX_PERMISSIONS,
          TEST_ROOT_TESTS_ENABLED);

  EbbContract(Configuration conf) {
    super(conf);
    DECLARED.forEach(option -> conf.setBoolean(getConfKey(option), true));
    conf.setInt(getConfKey(TEST_RANDOM_SEEK_COUNT), 500);
    conf.set("fs.ebb.conf.dir", LocalCluster.alone().confDir());
  }

  @Override
  public FileSystem getTestFileSystem() throws IOException {
    return FileSystem.get(LocalCluster.alone().uri(), getConf());
  }

  @Override
  public String getScheme() {
    return "ebb";
  }

  @Override
  public Path getTestPath() {
    return new Path("/contract");
  }
}
