package io.ebbfs.namenode.blocks;

import io.ebbfs.namenode.nodes.Datanode;
import java.util.List;

/**
 * A number of copies, and of the racks that they are on.
 *
 * @param racks counted up to 2, as no block needs more
 */
public record Spread(int copies, int racks) {
  public static Spread over(List<Datanode> nodes) {
    for (int i = 1; i < nodes.size(); i++) {
      if (!nodes.get(i).rack().equals(nodes.get(0).rack())) {
        return new Spread(nodes.size(), 2);
      }
    }
    return new Spread(nodes.size(), Math.min(1, nodes.size()));
  }

  public boolean meets(Spread wanted) {
    return copies >= wanted.copies && racks >= wanted.racks;
  }
}
