package io.ebbfs.datanode.heartbeat;

import io.ebbfs.datanode.store.Disks;
import io.ebbfs.proto.ReplicaChange;
import io.ebbfs.proto.ReportChunk;
import io.ebbfs.proto.ReportPermit;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/** One session's full reports: a chunk for each permit, read from the index when it is sent. */
final class FullReports {
  private static final int CHUNK_REPLICAS = 10_000;

  private record Progress(long reportId, long lastBlock) {}

  private final Disks disks;
  private final Queue<ReportPermit> permits = new ArrayDeque<>();
  private final Map<String, Progress> progressByDisk = new HashMap<>();

  FullReports(Disks disks) {
    this.disks = disks;
  }

  void permit(ReportPermit permit) {
    permits.add(permit);
  }

  boolean hasPermit() {
    return !permits.isEmpty();
  }

  ReportChunk nextChunk() throws IOException {
    ReportPermit permit = permits.remove();
    long reportId = permit.getReportId();
    Progress progress = progressByDisk.get(permit.getDiskId());
    long after = progress != null && progress.reportId() == reportId ? progress.lastBlock() : 0;
    List<ReplicaChange> replicas = disks.list(permit.getDiskId(), after, CHUNK_REPLICAS);
    long lastBlock = replicas.isEmpty() ? after : replicas.get(replicas.size() - 1).getBlockId();
    progressByDisk.put(permit.getDiskId(), new Progress(reportId, lastBlock));
    return ReportChunk.newBuilder()
        .setReportId(reportId)
        .addAllReplicas(replicas)
        .setLast(replicas.size() < CHUNK_REPLICAS)
        .build();
  }
}
