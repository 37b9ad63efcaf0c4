package io.ebbfs.namenode.ha;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import com.google.common.base.Strings;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EditLog;
import io.ebbfs.common.EditLog.Identity;
import io.ebbfs.common.config.Settings;
import io.ebbfs.namenode.editlog.Epochs;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.namenode.editlog.Schema.Fact;
import io.ebbfs.namenode.editlog.Snapshot;
import java.nio.file.Path;
import java.util.Optional;
import java.util.UUID;

/** Ties a namenode's directory to the shared log, and checks that the two belong together. */
public final class PairedDirectory {
  private PairedDirectory() {}

  /** Makes the rows the base of a new log. Repeating it after a failure is safe. */
  public static void initialize(Path dir, EditLog log) throws EbbException {
    Optional<Identity> existing = log.identity();
    try (RowStore store = RowStore.open(dir)) {
      if (existing.isPresent()) {
        requireSame(dir, identityOf(store), existing.get());
        return;
      }
      store.commit(
          tx -> {
            if (tx.get(Schema.FACTS, Fact.LOG_ID) != null && tx.get(Counter.LOG_POSITION) > 0) {
              Epochs.markOutOfDate(tx, "This namespace has lost its shared log");
            }
            tx.put(Schema.FACTS, Fact.LOG_ID, UUID.randomUUID().toString());
            tx.put(Schema.COUNTERS, Counter.LOG_POSITION, 0L);
          });
      log.create(identityOf(store));
    }
  }

  /** A second format would begin a second cluster. */
  public static void requireNoLog(EditLog log) throws EbbException {
    if (log.identity().isPresent()) {
      throw new EbbException(
          ALREADY_EXISTS,
          "Will not format, as ZooKeeper already has a cluster's shared log. Start this namenode"
              + " as it is, and it copies the namespace from the active one.");
    }
  }

  public static Identity requireLog(EditLog log) throws EbbException {
    return log.identity()
        .orElseThrow(
            () ->
                new EbbException(
                    NOT_FOUND,
                    "ZooKeeper has no shared log. On one namenode, run 'ebb namenode -format' to"
                        + " begin a new cluster, or 'ebb namenode -initializeSharedEdits' to go on"
                        + " from the namespace that it has."));
  }

  public static void requireOf(Identity log, Path dir, RowStore store) throws EbbException {
    requireSame(dir, identityOf(store), log);
  }

  /** Its rows may lack edits that only the log has. */
  public static void requireAlone(Path dir, RowStore store) throws EbbException {
    if (!identityOf(store).logId().isEmpty()) {
      throw new EbbException(
          REFUSED,
          "%s belongs to a pair of namenodes, and may lack edits that their shared log has; set"
              + " %s and %s.",
          dir,
          Settings.HA_NAMENODES.key(),
          Settings.ZOOKEEPER_QUORUM.key());
    }
  }

  private static void requireSame(Path dir, Identity own, Identity log) throws EbbException {
    if (!own.clusterId().equals(log.clusterId())) {
      throw new EbbException(
          REFUSED,
          "%s belongs to the cluster %s, and the shared log in ZooKeeper to the cluster %s; check"
              + " %s and %s, or give this namenode an empty %s.",
          dir,
          own.clusterId(),
          log.clusterId(),
          Settings.ZOOKEEPER_QUORUM.key(),
          Settings.ZOOKEEPER_PARENT.key(),
          Settings.NAME_DIR.key());
    }
    if (!own.logId().equals(log.logId())) {
      throw new EbbException(
          REFUSED,
          "%s holds another copy of this cluster's namespace than the one that the shared log goes"
              + " on from; move it away, and this namenode copies the namespace from the active"
              + " one.",
          dir);
    }
  }

  static Identity identityOf(RowStore store) throws EbbException {
    try (Snapshot rows = store.snapshot()) {
      return new Identity(
          rows.require(Schema.FACTS, Fact.CLUSTER_ID),
          Strings.nullToEmpty(rows.get(Schema.FACTS, Fact.LOG_ID)));
    }
  }
}
