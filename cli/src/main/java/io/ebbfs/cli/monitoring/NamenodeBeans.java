package io.ebbfs.cli.monitoring;

import static io.ebbfs.proto.AdminState.DECOMMISSIONED;
import static io.ebbfs.proto.AdminState.DECOMMISSION_INPROGRESS;
import static io.ebbfs.proto.AdminState.ENTERING_MAINTENANCE;
import static io.ebbfs.proto.AdminState.IN_MAINTENANCE;
import static io.ebbfs.proto.AdminState.NORMAL;
import static io.ebbfs.proto.AdminState.READ_ONLY;

import com.google.common.collect.ImmutableMap;
import com.google.common.net.HostAndPort;
import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.replication.SafeMode;
import io.ebbfs.namenode.replication.Vitals;
import io.ebbfs.namenode.status.Observatory;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.Capacity;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.Liveness;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A namenode in the beans of HDFS's, for one request. */
final class NamenodeBeans {
  private static final String NAME = "Hadoop:service=NameNode,name=";
  private static final String PACKAGE = "org.apache.hadoop.hdfs.server.namenode.";
  private static final String NAMESYSTEM = PACKAGE + "FSNamesystem";

  /** To HDFS, a stale node is still a live one. */
  private static final Set<Liveness> LIVE = Set.of(Liveness.LIVE, Liveness.STALE);

  private static final Set<Liveness> DEAD = Set.of(Liveness.DEAD);
  private static final Set<Liveness> EITHER = Set.of(Liveness.values());

  private final HostAndPort address;
  private final Observatory namenode;
  private final Lazy<Vitals> vitals;

  NamenodeBeans(HostAndPort address, Observatory namenode) {
    this.address = address;
    this.namenode = namenode;
    this.vitals = Lazy.once(namenode::vitals);
  }

  List<Bean> all() {
    return List.of(info(), namesystemState(), namesystem(), status(), replicatedBlocks());
  }

  private Bean info() {
    NodeLists lists = new NodeLists(Lazy.once(namenode::nodes), vitals, namenode.startedMillis());
    return new Bean(NAME + "NameNodeInfo", NAMESYSTEM)
        .with("LiveNodes", lists::live)
        .with("DeadNodes", lists::dead)
        .with("DecomNodes", lists::decommissioning)
        .with("EnteringMaintenanceNodes", lists::enteringMaintenance)
        .with("Safemode", this::safeMode)
        .with("Total", () -> capacity().getCapacityBytes())
        .with("Used", () -> capacity().getUsedBytes())
        .with("Free", () -> capacity().getRemainingBytes())
        .with("TotalBlocks", () -> totals().getBlocks())
        .with("NumberOfMissingBlocks", () -> totals().getMissingBlocks())
        .with("CorruptFiles", this::corruptFiles)
        .with("NameDirStatuses", this::nameDirStatuses)
        .with("JournalTransactionInfo", this::transactionInfo);
  }

  private Bean namesystemState() {
    return new Bean(NAME + "FSNamesystemState", NAMESYSTEM)
        .with("FSState", () -> safeMode().isEmpty() ? "Operational" : "safeMode")
        .with("NumLiveDataNodes", () -> nodes(LIVE, AdminState.values()))
        .with("NumDeadDataNodes", () -> nodes(DEAD, AdminState.values()))
        .with("NumStaleDataNodes", () -> nodes(Set.of(Liveness.STALE), AdminState.values()))
        .with("NumDecommissioningDataNodes", () -> nodes(EITHER, DECOMMISSION_INPROGRESS))
        .with("NumDecomLiveDataNodes", () -> nodes(LIVE, DECOMMISSIONED))
        .with("NumDecomDeadDataNodes", () -> nodes(DEAD, DECOMMISSIONED))
        .with("NumInServiceLiveDataNodes", () -> nodes(LIVE, NORMAL, READ_ONLY))
        .with("NumEnteringMaintenanceDataNodes", () -> nodes(EITHER, ENTERING_MAINTENANCE))
        .with("NumInMaintenanceLiveDataNodes", () -> nodes(LIVE, IN_MAINTENANCE))
        .with("NumInMaintenanceDeadDataNodes", () -> nodes(DEAD, IN_MAINTENANCE))
        .with("UnderReplicatedBlocks", () -> vitals.get().lacking())
        .with("LowRedundancyBlocks", () -> vitals.get().lacking())
        .with("PendingReplicationBlocks", () -> totals().getPendingReplications())
        .with("PendingReconstructionBlocks", () -> totals().getPendingReplications())
        .with("ScheduledReplicationBlocks", () -> totals().getPendingReplications())
        .with("PendingDeletionBlocks", () -> totals().getPendingDeletions())
        .with("NumStaleStorages", () -> vitals.get().unreportedDisks())
        .with("VolumeFailuresTotal", () -> vitals.get().failedDisks())
        .with("CapacityTotal", () -> capacity().getCapacityBytes())
        .with("CapacityUsed", () -> capacity().getUsedBytes())
        .with("CapacityRemaining", () -> capacity().getRemainingBytes());
  }

  private Bean namesystem() {
    return new Bean(NAME + "FSNamesystem", "FSNamesystem")
        .with("tag.HAState", this::role)
        .with("MissingBlocks", () -> totals().getMissingBlocks())
        .with("MissingReplOneBlocks", () -> totals().getMissingBlocksWithOneReplica())
        .with("CorruptBlocks", () -> totals().getBlocksWithCorruptReplicas())
        .with("UnderReplicatedBlocks", () -> vitals.get().lacking())
        .with("PendingDeletionBlocks", () -> totals().getPendingDeletions())
        .with("ExcessBlocks", () -> vitals.get().surplus())
        .with("PostponedMisreplicatedBlocks", () -> vitals.get().awaitingReport())
        .with("NumTimedOutPendingReconstructions", namenode.tally().copiesTimedOut::sum)
        .with("PendingDataNodeMessageCount", () -> vitals.get().earlyReplicas())
        .with("BlocksTotal", () -> totals().getBlocks())
        .with("FilesTotal", () -> namenode.counter(Counter.INODES))
        .with("LastCheckpointTime", () -> namenode.checkpoint().millis());
  }

  private Bean status() {
    return new Bean(NAME + "NameNodeStatus", PACKAGE + "NameNode")
        .with("State", this::role)
        .with("HostAndPort", address::toString)
        .with("LastHATransitionTime", namenode::roleChangedMillis);
  }

  private Bean replicatedBlocks() {
    return new Bean(NAME + "ReplicatedBlocksState", NAMESYSTEM)
        .with("LowRedundancyReplicatedBlocks", () -> vitals.get().lacking())
        .with("CorruptReplicatedBlocks", () -> totals().getBlocksWithCorruptReplicas())
        .with("MissingReplicatedBlocks", () -> totals().getMissingBlocks())
        .with("BadlyDistributedBlocks", () -> totals().getMisplacedBlocks());
  }

  private ClusterReport totals() throws EbbException {
    return vitals.get().totals();
  }

  private Capacity capacity() throws EbbException {
    return totals().getCapacity();
  }

  private long nodes(Set<Liveness> livenesses, AdminState... states) throws EbbException {
    List<AdminState> wanted = List.of(states);
    return vitals.get().nodes().stream()
        .filter(node -> livenesses.contains(node.liveness()) && wanted.contains(node.state()))
        .count();
  }

  private String role() {
    return namenode.isActive() ? "active" : "standby";
  }

  /** To HDFS, being the standby is no safe mode. */
  private String safeMode() {
    SafeMode mode = namenode.safeMode();
    if (mode.isHeld()) {
      return "Safe mode is ON. " + mode.status().getReason();
    }
    return mode.isStarting() ? "Safe mode is ON. " + SafeMode.STARTING_REASON : "";
  }

  private String corruptFiles() throws EbbException {
    return JmxJson.nested(
        namenode.missingBlocks().entrySet().stream()
            .map(block -> block.getKey() + "\t" + block.getValue())
            .toList());
  }

  /** A namenode whose directory fails stops, so none is ever listed as failed. */
  private String nameDirStatuses() {
    return JmxJson.nested(
        ImmutableMap.of(
            "active",
            Map.of(namenode.directory().toString(), "IMAGE_AND_EDITS"),
            "failed",
            Map.of()));
  }

  private String transactionInfo() throws EbbException {
    return JmxJson.nested(
        ImmutableMap.of(
            "MostRecentCheckpointTxId", Long.toString(namenode.checkpoint().txid()),
            "LastAppliedOrWrittenTxId", Long.toString(namenode.counter(Counter.TXID))));
  }
}
