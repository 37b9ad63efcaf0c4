package io.ebbfs.hadoop;

import io.ebbfs.client.EbbClient;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FileSystem;

/** A client whose operations count in Hadoop's statistics. */
final class CountedClient {
  private final EbbClient client;

  /** FileContext gives a file system other statistics after it has been initialized. */
  private final Supplier<FileSystem.Statistics> statistics;

  CountedClient(EbbClient client, Supplier<FileSystem.Statistics> statistics) {
    this.client = client;
    this.statistics = statistics;
  }

  EbbClient forRead() {
    statistics().incrementReadOps(1);
    return client;
  }

  EbbClient forChange() {
    statistics().incrementWriteOps(1);
    return client;
  }

  FileSystem.Statistics statistics() {
    return statistics.get();
  }
}
