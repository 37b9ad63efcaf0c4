package io.ebbfs.testcluster.bench.standin;

import static java.lang.Integer.parseInt;

import io.ebbfs.testcluster.bench.driver.Layout;
import io.ebbfs.testcluster.bench.driver.Orders;
import io.ebbfs.testcluster.bench.driver.Threads;
import java.io.IOException;
import java.util.List;

/** Writes files of one block as a client and its datanodes would, but moves no bytes. */
interface Loader {
  int THREADS = 128;
  long FILE_BYTES = 64 << 10;
  long DISK_BYTES = 1L << 50;

  void write(String path) throws IOException;

  /** The one order is to write the files from one number up to another. */
  static void serve(Loader loader) throws IOException, InterruptedException {
    Orders.serve(
        (order, words) -> {
          int from = parseInt(words.get(0));
          int count = parseInt(words.get(1)) - from;
          Threads.forEach(THREADS, count, each -> loader.write(Layout.nameOf(from + each)));
          return List.of();
        });
  }
}
