package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.NOT_FOUND;

import io.ebbfs.common.EbbException;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.VersionKey;
import io.ebbfs.namenode.editlog.View;
import io.ebbfs.namenode.history.Deliveries;
import io.ebbfs.namenode.history.Rules;
import io.ebbfs.namenode.history.Stacks;
import io.ebbfs.proto.VersionPage;
import io.ebbfs.proto.VersionStatus;
import io.ebbfs.proto.rows.RuleRow;
import io.ebbfs.proto.rows.VersionRow;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Lists the versions at and below a path. Its place stays here, as it may be a name that the user
 * must not see.
 */
public final class VersionList implements SlicedRead<VersionPage> {
  private static final int PAGE_ROWS = 1000;
  private static final int PAGE_BYTES = 1 << 20;

  private final String path;
  private final User user;
  private @Nullable VersionKey next;
  private boolean done;

  public VersionList(String path, User user) {
    this.path = path;
    this.user = user;
  }

  @Override
  public Optional<VersionPage> advance(View view) throws EbbException {
    VersionAccess access = new VersionAccess(view, user);
    BucketPath listed = access.reach(path);
    VersionKey from = next;
    if (from == null) {
      Buckets.checkCaughtUp(view, listed);
      from = VersionKey.before(listed.bucket(), listed.path());
    } else if (from.bucket() != listed.bucket()) {
      throw new EbbException(
          NOT_FOUND, "%s: Its bucket was moved during the listing; ask again.", path);
    }

    List<RuleRow> rules = Rules.of(view, listed.bucket());
    Iterator<Map.Entry<VersionKey, VersionRow>> rows =
        view.page(
                Schema.VERSIONS,
                from,
                VersionKey.afterTree(listed.bucket(), listed.path()),
                PAGE_ROWS + 1)
            .iterator();
    VersionPage.Builder page = VersionPage.newBuilder();
    for (int taken = 0, bytes = 0;
        taken < PAGE_ROWS && bytes < PAGE_BYTES && rows.hasNext();
        taken++) {
      VersionRow row = rows.next().getValue();
      if (!Stacks.isDirectory(row) && access.maySee(listed, row)) {
        VersionStatus status = Deliveries.status(view, listed.root(), rules, row);
        page.addVersions(status);
        bytes += status.getSerializedSize();
      }
    }

    done = !rows.hasNext();
    next = done ? null : rows.next().getKey();
    return Optional.of(page.build());
  }

  @Override
  public boolean isDone() {
    return done;
  }
}
