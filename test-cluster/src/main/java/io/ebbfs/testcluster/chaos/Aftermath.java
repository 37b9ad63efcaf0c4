package io.ebbfs.testcluster.chaos;

import com.google.common.base.Ascii;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Sets;
import com.google.common.io.MoreFiles;
import com.google.protobuf.TextFormat;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.Listing;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.CheckedFile;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.FileStatus;
import io.ebbfs.proto.Liveness;
import io.ebbfs.proto.LocatedBlock;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.ReplicaLocation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The checks of a cluster whose faults have stopped, and whose clients have finished. */
record Aftermath(Lab lab, EbbClient client, EbbAdmin admin, Findings findings) {
  private static final Duration PATIENCE = Duration.ofSeconds(90);
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(500);

  /**
   * What Ebb logs only for a bug, the frames that it keeps only of one, and a daemon that lacks a
   * right.
   */
  private static final Pattern BUG =
      Pattern.compile(
          "Bug: | ERROR .* \\| at |Exception in thread|LEAK: |Read invalid entry length| has the"
              + " role ");

  /** BookKeeper frees its buffers under a read when a full disk stops it. The read just fails. */
  private static final Pattern READ_AT_EXIT =
      Pattern.compile(
          "SingleThreadExecutor: .*IllegalReferenceCountException.* at"
              + " org.apache.bookkeeper.bookie.BufferedChannel.read");

  /** Says what is still wrong. */
  interface Look {
    List<String> complaints() throws IOException, InterruptedException;
  }

  void awaitNone(Findings.Check check, Look look) throws IOException, InterruptedException {
    Stopwatch waiting = Stopwatch.createStarted();
    for (List<String> complaints = look.complaints();
        !complaints.isEmpty();
        complaints = look.complaints()) {
      if (waiting.elapsed().compareTo(PATIENCE) > 0) {
        complaints.stream().limit(10).forEach(complaint -> findings.broke(check, "%s", complaint));
        return;
      }
      Thread.sleep(BETWEEN_LOOKS.toMillis());
    }
    findings.did("checks passed", check + " after " + Units.time(waiting.elapsed()));
  }

  void checkFiles(Promises promises) throws IOException {
    for (Map.Entry<EbbPath, Long> file : promises.all().entrySet()) {
      try {
        promises.check(client, file.getKey(), file.getValue(), findings);
      } catch (EbbException e) {
        findings.broke(Findings.Check.ACKNOWLEDGED_IS_KEPT, "%s", e.getMessage());
      }
    }
  }

  List<String> queued() throws IOException {
    List<String> queued = new ArrayList<>();
    ClusterReport report = admin.report();
    if (!report.getSettled()
        || report.getNeededReplications()
                + report.getPendingReplications()
                + report.getPendingDeletions()
            > 0) {
      queued.add(
          TextFormat.printer()
              .emittingSingleLine(true)
              .printToString(report.toBuilder().clearDatanodes()));
    }
    admin.listOpenFiles(EbbPath.ROOT, false, open -> queued.add(open.getPath() + " is open"));
    admin.mirrors().status("", "").getMirrorsList().stream()
        .filter(mirror -> !mirror.getCaughtUp())
        .forEach(
            mirror ->
                queued.add(
                    mirror.getPending()
                        + " wait to be mirrored: "
                        + mirror.getOutage()
                        + mirror.getFailuresList()));
    return queued;
  }

  List<String> mirrorDifferences() throws EbbException {
    Set<String> source = filesIn(Campaign.BUCKET);
    Set<String> target = filesIn(Campaign.MIRROR);
    return Sets.symmetricDifference(source, target).stream()
        .map(
            file ->
                file + " is only in " + (source.contains(file) ? Campaign.BUCKET : Campaign.MIRROR))
        .toList();
  }

  private Set<String> filesIn(EbbPath directory) throws EbbException {
    Set<String> files = new HashSet<>();
    for (Listing listing = client.list(directory); listing.hasNext(); ) {
      FileStatus file = listing.next();
      files.add(EbbPath.of(file.getPath()).name() + " of " + file.getLength() + " bytes");
    }
    return files;
  }

  /**
   * Asks every datanode for every block, and reads the bytes from the disks, whatever the namenode
   * believes.
   */
  List<String> wrongCopies() throws IOException {
    List<NodeAddress> nodes =
        admin.report().getDatanodesList().stream()
            .filter(node -> node.getLiveness() == Liveness.LIVE)
            .map(DatanodeReport::getAddress)
            .toList();
    List<CheckedFile> files = new ArrayList<>();
    admin.checkTree(EbbPath.ROOT, files::add);

    List<String> wrong = new ArrayList<>();
    for (CheckedFile file : files) {
      EbbPath path = EbbPath.of(file.getStatus().getPath());
      for (LocatedBlock block :
          file.getBlocksCount() == 0
              ? List.<LocatedBlock>of()
              : client.locate(path, 0, Long.MAX_VALUE)) {
        List<Boolean> sound = new ArrayList<>();
        for (NodeAddress node : nodes) {
          bytesOn(node, block)
              .ifPresent(
                  bytes ->
                      sound.add(
                          bytes.length == block.getLength()
                              && Content.of(path).firstWrong(block.getOffset(), bytes).isEmpty()));
        }
        if (!sound.equals(Collections.nCopies(Campaign.REPLICATION, true))) {
          wrong.add(
              "%s of %s has %d sound copies and %d others"
                  .formatted(
                      new BlockId(block.getId()),
                      path,
                      Collections.frequency(sound, true),
                      Collections.frequency(sound, false)));
        }
      }
    }
    return wrong;
  }

  /** A replica may be longer than its block was sealed at. */
  private Optional<byte[]> bytesOn(NodeAddress node, LocatedBlock block) throws IOException {
    try {
      ReplicaLocation at = admin.locateReplica(new BlockId(block.getId()), node);
      return Optional.of(
          MoreFiles.asByteSource(Path.of(at.getFile()))
              .slice(at.getOffset(), Math.min(at.getLength(), block.getLength()))
              .read());
    } catch (EbbException | NoSuchFileException absentOrMoved) {
      return Optional.empty();
    }
  }

  void checkLogs() throws IOException {
    for (Member member : lab.members()) {
      try (Stream<String> lines = Files.lines(member.log)) {
        lines
            .filter(BUG.asPredicate().and(READ_AT_EXIT.asPredicate().negate()))
            .limit(3)
            .forEach(
                line ->
                    findings.broke(
                        Findings.Check.NO_BUG_LOGGED,
                        "%s: %s",
                        member,
                        Ascii.truncate(line, 1500, "...")));
      }
    }
  }
}
