package io.ebbfs.cli.admin;

import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.Capacity;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.NodeAddress;
import java.util.List;

/** {@code dfsadmin -report} under HDFS's labels, with Ebb's own lines after them. */
final class ReportText {
  private final Console console;

  ReportText(Console console) {
    this.console = console;
  }

  void printCluster(ClusterReport report) {
    if (report.getSafeMode().getOn()) {
      console.print("Safe mode is ON");
      console.note(report.getSafeMode().getReason());
    }
    Capacity space = report.getCapacity();
    long present = space.getUsedBytes() + space.getRemainingBytes();
    printSize("Configured Capacity", space.getCapacityBytes());
    printSize("Present Capacity", present);
    printSize("DFS Remaining", space.getRemainingBytes());
    printSize("DFS Used", space.getUsedBytes());
    console.print("DFS Used%: " + Labels.percent(space.getUsedBytes(), present));
    console.print("Replicated Blocks:");
    printCount("Under replicated blocks", report.getNeededReplications());
    printCount("Blocks with corrupt replicas", report.getBlocksWithCorruptReplicas());
    printCount("Missing blocks", report.getMissingBlocks());
    printCount(
        "Missing blocks (with replication factor 1)", report.getMissingBlocksWithOneReplica());
    printCount("Badly Distributed Blocks", report.getMisplacedBlocks());
    printCount(
        "Low redundancy blocks with highest priority to recover",
        report.getHighestPriorityBlocks());
    printCount("Pending deletion blocks", report.getPendingDeletions());
    printCount("Copies in flight", report.getPendingReplications());
    printCount("Total blocks", report.getBlocks());
    console.print("");
    console.print("-".repeat(49));
  }

  void printNodes(String title, List<DatanodeReport> nodes) {
    console.printf("%s datanodes (%d):", title, nodes.size());
    console.print("");
    nodes.forEach(this::printNode);
  }

  private void printNode(DatanodeReport node) {
    NodeAddress address = node.getAddress();
    Capacity space = node.getCapacity();
    long capacity = space.getCapacityBytes();
    console.printf("Name: %s (%s)", Labels.address(address), address.getName());
    console.print("Hostname: " + node.getHostname());
    console.print("Rack: " + address.getRack());
    console.print("Decommission Status : " + Labels.state(node.getAdminState()));
    printSize("Configured Capacity", capacity);
    printSize("DFS Used", space.getUsedBytes());
    printSize(
        "Non DFS Used", Math.max(0, capacity - space.getUsedBytes() - space.getRemainingBytes()));
    printSize("DFS Remaining", space.getRemainingBytes());
    console.print("DFS Used%: " + Labels.percent(space.getUsedBytes(), capacity));
    console.print("DFS Remaining%: " + Labels.percent(space.getRemainingBytes(), capacity));
    console.print("Xceivers: " + node.getTransfers());
    printTime("Last contact", node.getLastContactMillis());
    printTime("Last Block Report", node.getLastReportMillis());
    console.print("Num of Blocks: " + node.getBlocks());
    console.print("Failed disks: " + node.getFailedDisks());
    console.print("Pool: " + address.getPool());
    if (node.getMaintenanceEndsMillis() > 0) {
      printTime("Maintenance ends", node.getMaintenanceEndsMillis());
    }
    console.print("Liveness: " + node.getLiveness());
    console.print("Id: " + address.getId());
    console.print("");
  }

  private void printSize(String label, long bytes) {
    console.printf("%s: %d (%s)", label, bytes, Units.size(bytes));
  }

  private void printCount(String label, long count) {
    console.printFields("", label + ": " + count);
  }

  private void printTime(String label, long millis) {
    console.print(label + ": " + (millis == 0 ? "Never" : Labels.time(millis)));
  }
}
