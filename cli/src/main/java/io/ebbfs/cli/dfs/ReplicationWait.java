package io.ebbfs.cli.dfs;

import static io.ebbfs.proto.ErrorCode.MISSING_BLOCK;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.ProgressBar;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.CheckedFile;
import io.ebbfs.proto.FileStatus;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Waits until every sealed block of a tree has as many copies as its file asks for. */
final class ReplicationWait {
  private static final Duration LEAST_PAUSE = Duration.ofMillis(50);
  private static final Duration STALL = Duration.ofSeconds(15);

  private final EbbAdmin admin;
  private final Console console;
  private final EbbPath root;

  ReplicationWait(EbbAdmin admin, Console console, EbbPath root) {
    this.admin = admin;
    this.console = console;
    this.root = root;
  }

  void run() throws EbbException {
    Stopwatch stalled = Stopwatch.createStarted();
    long leastLeft = Long.MAX_VALUE;
    try (ProgressBar bar = console.progressBar("Replicating")) {
      while (true) {
        Stopwatch checking = Stopwatch.createStarted();
        Tally tally = new Tally();
        admin.checkTree(root, tally::add);
        if (tally.left == 0) {
          tally.checkComplete();
          return;
        }
        bar.update(
            tally.blocks - tally.left, tally.blocks, Units.count(tally.left, "block") + " left");
        if (tally.left < leastLeft) {
          leastLeft = tally.left;
          stalled.reset().start();
        } else if (stalled.elapsed().compareTo(STALL) > 0) {
          console.note(
              "Still waiting for %s, the first in %s; 'ebb dfsadmin -report' shows whether datanodes are down or full."
                  .formatted(Units.count(tally.left, "block"), tally.waitingFor));
          stalled.reset().start();
        }
        // A large tree takes long to check, and must not keep the namenode busy.
        Uninterruptibles.sleepUninterruptibly(LEAST_PAUSE.plus(checking.elapsed().multipliedBy(4)));
      }
    }
  }

  /** One look at the tree. */
  private static final class Tally {
    long blocks;
    long left;
    @Nullable String waitingFor;
    @Nullable EbbException unattainable;

    void add(CheckedFile file) {
      FileStatus status = file.getStatus();
      for (CheckedBlock block : file.getBlocksList()) {
        if (block.getOpen()) {
          continue;
        }
        blocks++;
        if (block.getMissing()) {
          unattainable =
              new EbbException(
                  MISSING_BLOCK,
                  "%s has a block with no readable copy; see 'ebb fsck'.",
                  status.getPath());
        } else if (block.getKeptForOthers()) {
          unattainable =
              new EbbException(
                  REFUSED,
                  "%s has a block that keeps %d copies, for a version or another file that shares"
                      + " it.",
                  status.getPath(),
                  block.getReplication());
        } else if (block.getReplication() != status.getReplication()
            || block.getStayingCopies() < block.getRequiredCopies()
            || block.getStayingCopies() > status.getReplication()) {
          left++;
          waitingFor = Objects.requireNonNullElse(waitingFor, status.getPath());
        } else if (block.getStayingCopies() < status.getReplication()) {
          unattainable =
              new EbbException(
                  REFUSED,
                  "%s has %d of its %d copies, as there are no more datanodes; the rest are made"
                      + " when some are added.",
                  status.getPath(),
                  block.getStayingCopies(),
                  status.getReplication());
        }
      }
    }

    void checkComplete() throws EbbException {
      if (unattainable != null) {
        throw unattainable;
      }
    }
  }
}
