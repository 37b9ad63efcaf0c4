package io.ebbfs.testcluster.bench.standin;

import static java.util.Objects.requireNonNull;

import io.ebbfs.testcluster.bench.driver.Layout;
import java.io.IOException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.CryptoProtocolVersion;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.protocol.ClientProtocol;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.ExtendedBlock;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.io.EnumSetWritable;

/** Stand-ins for HDFS's datanodes, run with its server's class path. Arguments: their addresses. */
public final class HdfsStandIns implements Loader {
  private static final int THREADS = 128;

  private static final String CLIENT = "stand-ins";

  private final Map<String, HdfsStandIn> nodes = new HashMap<>();
  private final ClientProtocol namenode;

  private HdfsStandIns(String[] addresses) throws IOException {
    Configuration settings = new HdfsConfiguration();
    namenode = ((DistributedFileSystem) FileSystem.get(settings)).getClient().getNamenode();
    for (String address : addresses) {
      HdfsStandIn node = new HdfsStandIn(settings, address);
      nodes.put(address, node);
      new Thread(node, address).start();
    }
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Loader.serve(new HdfsStandIns(arguments), THREADS, 1);
  }

  @Override
  public void write(List<String> paths) throws IOException {
    for (String path : paths) {
      write(path);
    }
  }

  private void write(String path) throws IOException {
    long file =
        namenode
            .create(
                path,
                FsPermission.getFileDefault(),
                CLIENT,
                new EnumSetWritable<>(EnumSet.of(CreateFlag.CREATE)),
                true,
                Layout.REPLICATION,
                Layout.BLOCK_BYTES,
                CryptoProtocolVersion.supported(),
                null,
                null)
            .getFileId();
    LocatedBlock located = namenode.addBlock(path, CLIENT, null, null, file, null, null);
    ExtendedBlock block = located.getBlock();
    block.setNumBytes(FILE_BYTES);
    for (DatanodeInfo member : located.getLocations()) {
      requireNonNull(nodes.get(member.getXferAddr())).store(block.getLocalBlock());
    }
    // As it is tuned, HDFS closes a file without waiting for the reports of its last block.
    if (!namenode.complete(path, CLIENT, block, file)) {
      throw new IOException("HDFS did not close " + path + ".");
    }
  }
}
