package io.ebbfs.namenode.placement;

import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.proto.Blocked;

/** Where a replica should go, or why it goes nowhere now. */
public sealed interface Placement {
  /** It goes here. */
  record Chosen(Disk disk) implements Placement {}

  /** A disk would take it once a copy in flight has ended. */
  record Busy() implements Placement {}

  /** No disk will take it until the cluster changes. */
  record Impossible(Blocked.Reason reason) implements Placement {}
}
