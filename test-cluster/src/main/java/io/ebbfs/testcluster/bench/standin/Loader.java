package io.ebbfs.testcluster.bench.standin;

import static java.lang.Integer.parseInt;

import com.google.common.math.IntMath;
import io.ebbfs.testcluster.bench.driver.Layout;
import io.ebbfs.testcluster.bench.driver.Orders;
import io.ebbfs.testcluster.bench.driver.Threads;
import java.io.IOException;
import java.math.RoundingMode;
import java.util.List;
import java.util.stream.IntStream;

/** Writes files of one block as a client and its datanodes would, but moves no bytes. */
interface Loader {
  long FILE_BYTES = 64 << 10;
  long DISK_BYTES = 1L << 50;

  void write(List<String> paths) throws IOException;

  /** The one order is to write the files from one number up to another. */
  static void serve(Loader loader, int threads, int filesAtOnce)
      throws IOException, InterruptedException {
    Orders.serve(
        (order, words) -> {
          int from = parseInt(words.get(0));
          int to = parseInt(words.get(1));
          Threads.forEach(
              threads,
              IntMath.divide(to - from, filesAtOnce, RoundingMode.CEILING),
              group -> {
                int first = from + group * filesAtOnce;
                IntStream files = IntStream.range(first, Math.min(to, first + filesAtOnce));
                loader.write(files.mapToObj(Layout::nameOf).toList());
              });
          return List.of();
        });
  }
}
