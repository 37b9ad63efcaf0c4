package io.ebbfs.cli.admin;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import io.ebbfs.cli.shell.Labels;
import io.ebbfs.cli.shell.Replicas;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.BlockId;
import io.ebbfs.common.text.Printable;
import io.ebbfs.proto.BacklogEntry;
import io.ebbfs.proto.BacklogEntry.Kind;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.ClusterReport;
import io.ebbfs.proto.DatanodeReport;
import java.io.IOException;
import java.io.Writer;

/** The file that {@code -metasave} writes: a line for each block and node, and the totals. */
final class MetasaveText {
  private final Writer out;
  private final Multiset<Kind> counts = EnumMultiset.create(Kind.class);

  MetasaveText(Writer out) {
    this.out = out;
  }

  /** Returns how many entries of each kind it wrote. */
  Multiset<Kind> write(EbbAdmin admin) throws IOException {
    admin.listBacklog(this::writeEntry);
    ClusterReport report = admin.report();
    line("Metasave: Number of datanodes: " + report.getDatanodesCount());
    for (DatanodeReport node : report.getDatanodesList()) {
      line(
          "%s %s %s %s %s blocks=%d used=%d remaining=%d transfers=%d"
              .formatted(
                  node.getAddress().getName(),
                  Labels.address(node.getAddress()),
                  node.getAddress().getRack(),
                  node.getLiveness(),
                  node.getAdminState(),
                  node.getBlocks(),
                  node.getCapacity().getUsedBytes(),
                  node.getCapacity().getRemainingBytes(),
                  node.getTransfers()));
    }
    line("Metasave: Blocks waiting for reconstruction: " + counts.count(Kind.NEEDED));
    line("Metasave: Blocks currently missing: " + counts.count(Kind.MISSING));
    line("Metasave: Blocks being reconstructed: " + counts.count(Kind.PENDING));
    line("Metasave: Blocks waiting deletion: " + counts.count(Kind.DELETING));
    line("Metasave: Total blocks: " + report.getBlocks());
    return counts;
  }

  private void writeEntry(BacklogEntry entry) throws IOException {
    counts.add(entry.getKind());
    CheckedBlock block = entry.getBlock();
    String detail =
        switch (entry.getKind()) {
          case NEEDED ->
              " queue="
                  + entry.getPriority()
                  + (entry.hasBlocked() ? " blocked=" + entry.getBlocked() : "");
          case PENDING -> " from=" + entry.getSource() + " to=" + entry.getTarget();
          case DELETING -> " on=" + entry.getTarget();
          case MISSING, UNRECOGNIZED -> "";
        };
    String file =
        entry.getPath().isEmpty()
            ? "(no file)"
            : "len=%d copies=%d/%d %s %s"
                .formatted(
                    block.getLength(),
                    block.getStayingCopies(),
                    block.getRequiredCopies(),
                    block.getReplicasList().stream()
                        .map(replica -> Replicas.text(replica, false))
                        .collect(joining(", ", "[", "]")),
                    entry.getPath());
    line(entry.getKind() + " " + new BlockId(block.getId()) + detail + " " + file);
  }

  private void line(String text) throws IOException {
    out.write(Printable.of(text) + "\n");
  }
}
