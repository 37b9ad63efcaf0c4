package io.ebbfs.namenode.decommission;

import io.ebbfs.common.BlockId;
import io.ebbfs.common.EbbException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the file that a block belongs to, as operators know files and not blocks. */
@FunctionalInterface
public interface FileNames {
  /** Empty if the file has been deleted. */
  Optional<String> of(BlockId block) throws EbbException;

  default List<String> ofAll(List<BlockId> blocks) throws EbbException {
    return ofAll(blocks, blocks.size());
  }

  /** Each file once, and no more than so many. */
  default List<String> ofAll(List<BlockId> blocks, int most) throws EbbException {
    Set<String> names = new LinkedHashSet<>();
    for (int i = 0; i < blocks.size() && names.size() < most; i++) {
      of(blocks.get(i)).ifPresent(names::add);
    }
    return List.copyOf(names);
  }
}
