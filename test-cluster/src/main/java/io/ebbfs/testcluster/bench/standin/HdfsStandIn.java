package io.ebbfs.testcluster.bench.standin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.apache.hadoop.hdfs.server.protocol.ReceivedDeletedBlockInfo.BlockStatus.RECEIVED_BLOCK;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.protocol.Block;
import org.apache.hadoop.hdfs.protocol.BlockListAsLongs;
import org.apache.hadoop.hdfs.protocol.BlockListAsLongs.BlockReportReplica;
import org.apache.hadoop.hdfs.protocol.DatanodeID;
import org.apache.hadoop.hdfs.protocolPB.DatanodeProtocolClientSideTranslatorPB;
import org.apache.hadoop.hdfs.security.token.block.ExportedBlockKeys;
import org.apache.hadoop.hdfs.server.common.HdfsServerConstants.NodeType;
import org.apache.hadoop.hdfs.server.common.StorageInfo;
import org.apache.hadoop.hdfs.server.datanode.DataNodeLayoutVersion;
import org.apache.hadoop.hdfs.server.protocol.BlockCommand;
import org.apache.hadoop.hdfs.server.protocol.BlockReportContext;
import org.apache.hadoop.hdfs.server.protocol.DatanodeCommand;
import org.apache.hadoop.hdfs.server.protocol.DatanodeProtocol;
import org.apache.hadoop.hdfs.server.protocol.DatanodeRegistration;
import org.apache.hadoop.hdfs.server.protocol.DatanodeStorage;
import org.apache.hadoop.hdfs.server.protocol.HeartbeatResponse;
import org.apache.hadoop.hdfs.server.protocol.NamespaceInfo;
import org.apache.hadoop.hdfs.server.protocol.ReceivedDeletedBlockInfo;
import org.apache.hadoop.hdfs.server.protocol.SlowDiskReports;
import org.apache.hadoop.hdfs.server.protocol.SlowPeerReports;
import org.apache.hadoop.hdfs.server.protocol.StorageBlockReport;
import org.apache.hadoop.hdfs.server.protocol.StorageReceivedDeletedBlocks;
import org.apache.hadoop.hdfs.server.protocol.StorageReport;
import org.apache.hadoop.net.NetUtils;

/** One of HDFS's datanodes, as the namenode sees it. The copies that it is asked for never end. */
final class HdfsStandIn implements Runnable {
  private static final long RECONNECT_MILLIS = 100;

  private final DatanodeProtocol namenode;
  private final DatanodeID id;
  private final long intervalMillis;
  private final DatanodeStorage disk = new DatanodeStorage(DatanodeStorage.generateUuid());
  private final BlockingQueue<Block> arrived = new LinkedBlockingQueue<>();
  private final List<BlockReportReplica> blocks = new ArrayList<>();

  HdfsStandIn(Configuration settings, String address) throws IOException {
    InetSocketAddress own = NetUtils.createSocketAddr(address);
    int port = own.getPort();
    String ip = own.getAddress().getHostAddress();
    id = new DatanodeID(ip, "localhost", UUID.randomUUID().toString(), port, port, 0, port);
    intervalMillis = settings.getTimeDuration("dfs.heartbeat.interval", 3000, MILLISECONDS);
    namenode =
        new DatanodeProtocolClientSideTranslatorPB(
            NetUtils.createSocketAddr(FileSystem.getDefaultUri(settings).getAuthority()), settings);
  }

  void store(Block block) {
    arrived.add(block);
  }

  @Override
  public void run() {
    try {
      while (true) {
        try {
          runSession();
        } catch (IOException e) {
          System.err.println("A session ended: " + e);
          Thread.sleep(RECONNECT_MILLIS);
        }
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns when the namenode asks for a new registration. */
  private void runSession() throws IOException, InterruptedException {
    NamespaceInfo namespace = namenode.versionRequest();
    String pool = namespace.getBlockPoolID();
    DatanodeRegistration self = register(namespace);
    self.setNamespaceInfo(namespace);
    boolean reported = false;
    int copies = 0;
    while (true) {
      HeartbeatResponse reply = beat(self, copies, !reported);
      for (DatanodeCommand command : reply.getCommands()) {
        if (command.getAction() == DatanodeProtocol.DNA_REGISTER) {
          return;
        }
        if (command.getAction() == DatanodeProtocol.DNA_TRANSFER) {
          copies += ((BlockCommand) command).getBlocks().length;
        }
      }
      if (reply.getFullBlockReportLeaseId() != 0) {
        reportAll(self, pool, reply.getFullBlockReportLeaseId());
        reported = true;
      }
      reportArrivals(self, pool);
      Thread.sleep(intervalMillis);
    }
  }

  private DatanodeRegistration register(NamespaceInfo namespace) throws IOException {
    StorageInfo storage =
        new StorageInfo(
            DataNodeLayoutVersion.getCurrentLayoutVersion(),
            namespace.getNamespaceID(),
            namespace.getClusterID(),
            namespace.getCTime(),
            NodeType.DATA_NODE);
    return namenode.registerDatanode(
        new DatanodeRegistration(
            id, storage, new ExportedBlockKeys(), namespace.getSoftwareVersion()));
  }

  private HeartbeatResponse beat(DatanodeRegistration self, int copies, boolean wantsToReport)
      throws IOException {
    long used = blocks.size() * Loader.FILE_BYTES;
    StorageReport[] disks = {
      new StorageReport(disk, false, Loader.DISK_BYTES, used, Loader.DISK_BYTES - used, used, 0)
    };
    return namenode.sendHeartbeat(
        self,
        disks,
        0,
        0,
        copies,
        copies,
        0,
        null,
        wantsToReport,
        SlowPeerReports.EMPTY_REPORT,
        SlowDiskReports.EMPTY_REPORT);
  }

  private void reportAll(DatanodeRegistration self, String pool, long lease) throws IOException {
    StorageBlockReport[] report = {new StorageBlockReport(disk, BlockListAsLongs.encode(blocks))};
    namenode.blockReport(self, pool, report, new BlockReportContext(1, 0, lease, lease));
  }

  private void reportArrivals(DatanodeRegistration self, String pool) throws IOException {
    List<Block> news = new ArrayList<>();
    if (arrived.drainTo(news) > 0) {
      news.forEach(block -> blocks.add(new BlockReportReplica(block)));
      ReceivedDeletedBlockInfo[] received =
          news.stream()
              .map(block -> new ReceivedDeletedBlockInfo(block, RECEIVED_BLOCK, null))
              .toArray(ReceivedDeletedBlockInfo[]::new);
      StorageReceivedDeletedBlocks[] report = {new StorageReceivedDeletedBlocks(disk, received)};
      namenode.blockReceivedAndDeleted(self, pool, report);
    }
  }
}
