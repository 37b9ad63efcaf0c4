package io.ebbfs.namenode.placement;

import io.ebbfs.common.BlockId;
import io.ebbfs.namenode.blocks.Spread;
import io.ebbfs.namenode.blocks.Terms;
import io.ebbfs.namenode.nodes.Datanode;
import java.util.List;
import java.util.function.Predicate;

/**
 * One more replica for a block.
 *
 * @param keepers the nodes whose copies will stay, with those on their way; a leaving copy must not
 *     decide the rack of its own replacement
 * @param allowed whether a node that is no keeper may take the replica
 * @param maxFill the share of its space past which the replica must not fill a disk
 */
public record Request(
    BlockId block,
    Terms terms,
    long bytes,
    Spread required,
    List<Datanode> keepers,
    Predicate<Datanode> allowed,
    Credit credit,
    double maxFill) {

  /** No limit but the disk's size. */
  public static final double FULL = 1;

  public Request only(Predicate<Datanode> nodes) {
    return new Request(block, terms, bytes, required, keepers, allowed.and(nodes), credit, maxFill);
  }

  public Request filling(double share) {
    return new Request(block, terms, bytes, required, keepers, allowed, credit, share);
  }

  /** For a replica that takes the place of one keeper's, and so must not cost the block a rack. */
  public Request replacing(Datanode keeper) {
    List<Datanode> rest = keepers.stream().filter(node -> !node.equals(keeper)).toList();
    return new Request(
        block,
        terms,
        bytes,
        new Spread(rest.size(), required.racks()),
        rest,
        allowed.and(node -> !node.equals(keeper)),
        credit,
        maxFill);
  }
}
