package io.ebbfs.cli.admin;

import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.CheckedFile;
import io.ebbfs.proto.CheckedReplica;
import io.ebbfs.proto.FileStatus;

/** Adds up the namenode's verdicts. The sealed blocks of open files count like any others. */
final class FsckTally {
  long directories;
  long files;
  long openFiles;
  long bytes;
  long blocks;
  long missing;
  long corrupt;
  long underReplicated;
  long overReplicated;
  long misReplicated;
  long stayingReplicas;
  long missingReplicas;
  long decommissioningReplicas;
  long decommissionedReplicas;
  long enteringMaintenanceReplicas;
  long inMaintenanceReplicas;
  long unreadableFiles;

  private String path = "";
  private boolean pathIsUnreadable;

  /** Returns false if the entry only continues the last one, as those of a long file do. */
  boolean add(CheckedFile entry) {
    FileStatus status = entry.getStatus();
    boolean isNew = !status.getPath().equals(path);
    if (isNew) {
      path = status.getPath();
      pathIsUnreadable = false;
      directories += status.getDirectory() ? 1 : 0;
      files += status.getDirectory() ? 0 : 1;
      openFiles += status.getOpen() ? 1 : 0;
      bytes += status.getDirectory() ? 0 : status.getLength();
    }
    entry.getBlocksList().stream().filter(block -> !block.getOpen()).forEach(this::add);
    return isNew;
  }

  private void add(CheckedBlock block) {
    blocks++;
    if (block.getMissing()) {
      missing++;
      unreadableFiles += pathIsUnreadable ? 0 : 1;
      pathIsUnreadable = true;
    }
    corrupt += block.getCorrupt() ? 1 : 0;
    underReplicated += block.getUnderReplicated() ? 1 : 0;
    overReplicated += block.getOverReplicated() ? 1 : 0;
    misReplicated += block.getMisReplicated() ? 1 : 0;
    stayingReplicas += block.getStayingCopies();
    int present = block.getStayingCopies() + block.getMaintenanceCopies();
    missingReplicas += Math.max(0, block.getRequiredCopies() - present);
    for (CheckedReplica replica : block.getReplicasList()) {
      AdminState state = replica.getAdminState();
      decommissioningReplicas += state == AdminState.DECOMMISSION_INPROGRESS ? 1 : 0;
      decommissionedReplicas += state == AdminState.DECOMMISSIONED ? 1 : 0;
      enteringMaintenanceReplicas += state == AdminState.ENTERING_MAINTENANCE ? 1 : 0;
      inMaintenanceReplicas += state == AdminState.IN_MAINTENANCE ? 1 : 0;
    }
  }

  boolean isHealthy() {
    return missing == 0;
  }

  String status() {
    return isHealthy() ? "HEALTHY" : "CORRUPT";
  }
}
