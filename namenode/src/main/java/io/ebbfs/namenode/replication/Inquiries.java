package io.ebbfs.namenode.replication;

import io.ebbfs.namenode.blocks.Block;
import java.util.ArrayList;
import java.util.List;

/** The inquiries that are open. They follow every change to a block until they are answered. */
final class Inquiries {
  private final List<Inquiry> open = new ArrayList<>();

  List<Inquiry> open() {
    return open;
  }

  void note(Block block) {
    for (int i = 0; i < open.size(); i++) {
      open.get(i).note(block);
    }
  }

  void forget(Block block) {
    open.forEach(inquiry -> inquiry.forget(block));
  }
}
