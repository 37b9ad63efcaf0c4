package io.ebbfs.cli.admin;

import static java.util.stream.Collectors.joining;

import io.ebbfs.cli.admin.FsckCommand.Detail;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.cli.shell.Replicas;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.CheckedFile;
import io.ebbfs.proto.FileStatus;
import java.util.Locale;

/** {@code fsck}'s findings under HDFS's labels. */
final class FsckText {
  private final Console console;
  private final FsckTally tally;
  private final Detail detail;
  private final boolean listOpen;
  private int blockIndex;

  FsckText(Console console, FsckTally tally, Detail detail, boolean listOpen) {
    this.console = console;
    this.tally = tally;
    this.detail = detail;
    this.listOpen = listOpen;
  }

  void printEntry(CheckedFile entry) {
    FileStatus file = entry.getStatus();
    if (tally.add(entry)) {
      blockIndex = 0;
      if (detail.includes(Detail.FILES) || (listOpen && file.getOpen())) {
        console.print(heading(file));
      }
    }
    for (CheckedBlock block : entry.getBlocksList()) {
      if (detail.includes(Detail.BLOCKS)) {
        console.printf(
            "%d. %s len=%d Live_repl=%d%s%s",
            blockIndex++,
            id(block),
            block.getLength(),
            block.getStayingCopies(),
            block.getOpen() ? " OPEN" : "",
            detail.includes(Detail.LOCATIONS) ? " " + holders(block) : "");
      }
      printProblems(file.getPath(), block);
    }
  }

  private static String heading(FileStatus file) {
    if (file.getDirectory()) {
      return file.getPath() + " <dir>";
    }
    return file.getPath()
        + " "
        + file.getLength()
        + " bytes, replicated: replication="
        + file.getReplication()
        + (file.getOpen() ? ", OPENFORWRITE" : "");
  }

  private String holders(CheckedBlock block) {
    return block.getReplicasList().stream()
        .map(replica -> Replicas.text(replica, detail.includes(Detail.RACKS)))
        .collect(joining(", ", "[", "]"));
  }

  private void printProblems(String path, CheckedBlock block) {
    if (block.getMissing()) {
      console.printf(
          "%s: %s %s of %d B has no readable copy.",
          path, block.getCorrupt() ? "CORRUPT" : "MISSING", id(block), block.getLength());
    } else if (block.getUnderReplicated()) {
      console.printf(
          "%s: Under replicated %s. It has %d of %d copies on nodes that are staying.",
          path, id(block), block.getStayingCopies(), block.getRequiredCopies());
    }
    if (block.getMisReplicated()) {
      console.printf(
          "%s: Mis-replicated %s. Its copies are on too few racks, or outside the pools of its"
              + " strict policy.",
          path, id(block));
    }
  }

  void printSummary(EbbPath root) {
    double average = tally.blocks == 0 ? 0 : (double) tally.stayingReplicas / tally.blocks;
    console.print("");
    console.print("Status: " + tally.status());
    printTotal("Total size", tally.bytes + " B (" + Units.size(tally.bytes) + ")");
    printTotal("Total dirs", tally.directories);
    printTotal("Total files", tally.files);
    printTotal("Files being written", tally.openFiles);
    printTotal("Total blocks (validated)", tally.blocks);
    printShare("Minimally replicated blocks", tally.blocks - tally.missing);
    printShare("Over-replicated blocks", tally.overReplicated);
    printShare("Under-replicated blocks", tally.underReplicated);
    printShare("Mis-replicated blocks", tally.misReplicated);
    printTotal("Average block replication", String.format(Locale.ROOT, "%.2f", average));
    printTotal("Missing blocks", tally.missing);
    printTotal("Corrupt blocks", tally.corrupt);
    printTotal("Missing replicas", tally.missingReplicas);
    printTotal("DecommissionedReplicas", tally.decommissionedReplicas);
    printTotal("DecommissioningReplicas", tally.decommissioningReplicas);
    printTotal("EnteringMaintenanceReplicas", tally.enteringMaintenanceReplicas);
    printTotal("InMaintenanceReplicas", tally.inMaintenanceReplicas);
    console.print("");
    console.printf("The filesystem under path '%s' is %s", root, tally.status());
  }

  private void printShare(String label, long blocks) {
    printTotal(label, blocks + " (" + Labels.percent(blocks, tally.blocks) + ")");
  }

  private void printTotal(String label, Object value) {
    console.printFields(" " + label + ":", value.toString());
  }

  void printUnreadableBlocks(CheckedFile entry) {
    tally.add(entry);
    entry.getBlocksList().stream()
        .filter(CheckedBlock::getMissing)
        .forEach(block -> console.printFields(id(block), entry.getStatus().getPath()));
  }

  void printUnreadableTotal(EbbPath root) {
    console.printf(
        "The filesystem under path '%s' has %d CORRUPT files", root, tally.unreadableFiles);
  }

  void printBlockInFull(CheckedFile entry) {
    tally.add(entry);
    for (CheckedBlock block : entry.getBlocksList()) {
      console.print("Block Id: " + id(block));
      console.print("Block belongs to: " + entry.getStatus().getPath());
      console.print("Length: " + block.getLength() + (block.getOpen() ? " (being written)" : ""));
      console.print("No. of Expected Replica: " + block.getRequiredCopies());
      console.print("No. of live Replica: " + block.getStayingCopies());
      block
          .getReplicasList()
          .forEach(each -> console.print("Replica: " + Replicas.text(each, true)));
      console.printf("The block %s is %s", id(block), tally.status());
    }
  }

  private static String id(CheckedBlock block) {
    return new BlockId(block.getId()).toString();
  }
}
