package io.ebbfs.testcluster.bench.driver;

import static java.lang.Integer.parseInt;
import static java.lang.Long.parseLong;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.jspecify.annotations.Nullable;

/** Follows the harness's orders, and does not know which file system it has been given. */
public final class Driver {
  private @Nullable FileSystem fs;
  private @Nullable DataSet data;
  private Threads.@Nullable Task call;
  private @Nullable Probe probe;

  private Driver() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    // With Ebb's own jars here, their classes could be measured in place of the shaded jar's.
    if (ClassLoader.getSystemResource("io/grpc/Channel.class") != null) {
      throw new IllegalStateException("The driver's class path has gRPC outside the shaded jar.");
    }
    Orders.serve(new Driver()::follow);
  }

  private List<Double> follow(String order, List<String> words)
      throws IOException, InterruptedException {
    switch (order) {
      case "connect" -> connect(words);
      case "data" ->
          data =
              new DataSet(
                  fs(), parseInt(words.get(0)), parseLong(words.get(1)), parseInt(words.get(2)));
      case "write" -> data().write(parseInt(words.get(0)), parseInt(words.get(1)));
      case "scan" -> data().scan();
      case "verify" -> data().verify();
      case "meta" -> new Metadata(fs()).repeat(words.get(0), words.get(1), parseInt(words.get(2)));
      case "fill-wide" -> new Metadata(fs()).fillWide(parseInt(words.get(0)));
      case "list-wide" -> new Metadata(fs()).listWide(parseInt(words.get(0)));
      case "delete-wide" -> new Metadata(fs()).deleteWide();
      case "choose-whole-reads" -> call = data().wholeReads();
      case "choose-page-reads" -> call = data().pageReads();
      case "choose-namenode-calls" -> call = data().namenodeCalls();
      case "call" -> {
        return callInTurn(parseInt(words.get(0))).summary();
      }
      case "start-probe" -> probe = new Probe(requireNonNull(call));
      case "stop-probe" -> {
        return requireNonNull(probe).stop().summary();
      }
      default -> throw new IllegalArgumentException(order);
    }
    return List.of();
  }

  private void connect(List<String> keysAndValues) throws IOException {
    Configuration settings = new Configuration();
    for (int i = 0; i < keysAndValues.size(); i += 2) {
      settings.set(keysAndValues.get(i), keysAndValues.get(i + 1));
    }
    fs = FileSystem.get(settings);
  }

  private Latencies callInTurn(int count) throws IOException {
    Latencies latencies = new Latencies();
    for (int number = 0; number < count; number++) {
      latencies.time(requireNonNull(call), number);
    }
    return latencies;
  }

  private FileSystem fs() {
    return requireNonNull(fs);
  }

  private DataSet data() {
    return requireNonNull(data);
  }
}
