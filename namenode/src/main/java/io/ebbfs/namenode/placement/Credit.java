package io.ebbfs.namenode.placement;

import io.ebbfs.namenode.nodes.Datanode;
import io.ebbfs.namenode.nodes.Disk;
import io.ebbfs.namenode.nodes.Pool;
import java.util.List;

/** Says which disks may begin to take a replica now. */
@FunctionalInterface
public interface Credit {
  boolean isOn(Disk disk);

  /** The pool's targets in their order, less any that are known to have no credit. */
  default List<Datanode> worthAsking(Pool pool) {
    return pool.targets();
  }
}
