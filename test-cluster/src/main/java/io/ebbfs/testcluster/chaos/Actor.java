package io.ebbfs.testcluster.chaos;

import java.io.IOException;
import java.util.List;
import java.util.Random;

/** Something that a campaign repeats on a thread of its own. */
interface Actor {
  void step() throws IOException, InterruptedException;

  /** After its last step. */
  default void finish() throws IOException, InterruptedException {}

  static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
