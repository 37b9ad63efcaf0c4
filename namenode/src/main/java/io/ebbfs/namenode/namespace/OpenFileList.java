package io.ebbfs.namenode.namespace;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.NodeId;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.proto.AdminState;
import io.ebbfs.proto.OpenFilesPage;
import io.ebbfs.proto.OpenFilesRequest;
import io.ebbfs.proto.rows.LeaseRow;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Lists the files that have a lease. */
public final class OpenFileList implements SlicedRead<OpenFilesPage> {
  private static final int SLICE = 256;

  private final EbbPath root;
  private final boolean onlyBlocking;
  private long nextInode;
  private boolean done;

  public OpenFileList(OpenFilesRequest request) throws EbbException {
    this.root = EbbPath.of(request.getPath());
    this.onlyBlocking = request.getBlockingDecommission();
  }

  @Override
  public Optional<OpenFilesPage> advance(View view) throws EbbException {
    List<Map.Entry<Long, LeaseRow>> leases = view.page(Schema.LEASES, nextInode, null, SLICE);
    OpenFilesPage.Builder page = OpenFilesPage.newBuilder();
    for (Map.Entry<Long, LeaseRow> row : leases) {
      nextInode = row.getKey() + 1;
      LeaseRow lease = row.getValue();
      Optional<String> path = Inode.pathOf(view, row.getKey());
      if (path.isPresent()
          && isBelowRoot(path.get())
          && (!onlyBlocking || holdsUpADrain(view, lease))) {
        page.addFilesBuilder()
            .setPath(path.get())
            .setClient(lease.getClient())
            .setHost(lease.getHost())
            .setUnpublished(lease.hasTarget())
            .setRecovering(lease.getEnded());
      }
    }
    done = leases.size() < SLICE;
    return Optional.of(page.build());
  }

  private boolean isBelowRoot(String path) {
    return root.isRoot() || (path + "/").startsWith(root + "/");
  }

  /** Sealed blocks move whether or not their file is open. */
  private static boolean holdsUpADrain(View view, LeaseRow lease) {
    return OpenFile.openBlock(lease).stream()
        .flatMap(block -> view.require(Schema.BLOCKS, block).getMembersList().stream())
        .map(member -> view.require(Schema.NODES, new NodeId(member)))
        .anyMatch(node -> node.getAdminState() == AdminState.DECOMMISSION_INPROGRESS);
  }

  @Override
  public boolean isDone() {
    return done;
  }
}
