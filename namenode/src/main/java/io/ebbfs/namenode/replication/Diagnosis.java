package io.ebbfs.namenode.replication;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.blocks.Spread;
import io.ebbfs.namenode.blocks.Terms;
import io.ebbfs.proto.Blocked;
import io.ebbfs.proto.NodeAddress;
import io.ebbfs.proto.rows.NodeRow;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that the monitor knows of why one block waits, or does not.
 *
 * @param counted the copies that count towards {@code required}
 * @param holdersDown the nodes that may have a good copy, and are not live
 * @param drains the nodes that wait for it, to leave or to enter maintenance
 * @param limit bytes a second for its copies; 0 for no limit
 * @param candidates empty for an open block
 */
public record Diagnosis(
    Status status,
    Terms terms,
    Purpose purpose,
    Spread required,
    Spread counted,
    List<Transfer> inFlight,
    List<NodeRow> holdersDown,
    List<NodeRow> drains,
    long limit,
    List<Candidate> candidates) {

  /** The reason is there if the stage is {@link Stage#BLOCKED}. */
  public record Status(Stage stage, Blocked.@Nullable Reason reason) {}

  /** A block and no more than its status, which is cheap to find. */
  public record Brief(BlockId block, Status status) {}

  /** What its next copy is for. */
  public enum Purpose {
    NONE,
    COPIES,
    RACKS,
    MAINTENANCE,
    STRICT_POLICY,
    WEIGHTS,
    BALANCE
  }

  /** A copy on its way. */
  public record Transfer(String source, String target) {}

  /** A node, and whether it could take the next copy. */
  public record Candidate(NodeAddress node, Candidacy candidacy) {}
}
