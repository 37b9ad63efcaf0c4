package io.ebbfs.namenode.decommission;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds the file that a block belongs to, as operators know files and not blocks. */
@FunctionalInterface
public interface FileNames {
  /** Empty if the file has been deleted. */
  Optional<String> of(BlockId block) throws EbbException;

  default List<String> ofAll(List<BlockId> blocks) throws EbbException {
    List<String> names = new ArrayList<>();
    for (BlockId block : blocks) {
      of(block).filter(name -> !names.contains(name)).ifPresent(names::add);
    }
    return names;
  }
}
