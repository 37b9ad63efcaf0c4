package io.ebbfs.testcluster.bench;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** The fastest settings and JVM flags that we know for HDFS, for each kind of work. */
enum HdfsTuning {
  SMALL_DRAIN(Jvm.SHORT_RUN, "tuned", "drains"),
  LARGE_DRAIN(Jvm.LONG_RUN, "tuned", "drains", "buffers", "synced"),
  STREAMS(Jvm.LONG_RUN, "tuned", "buffers"),
  CALLS(Jvm.LONG_RUN, "tuned"),
  NAMESPACE(Jvm.LONG_RUN, "tuned", "drains"),
  START(Jvm.SHORT_RUN, "tuned", "drains");

  private enum Jvm {
    /** On few cores, the optimising compiler would cost more than it gains. */
    SHORT_RUN,
    LONG_RUN
  }

  private final Jvm jvm;
  private final ImmutableList<String> files;

  HdfsTuning(Jvm jvm, String... files) {
    this.jvm = jvm;
    this.files = ImmutableList.copyOf(files);
  }

  List<String> jvmFlags() {
    return jvm == Jvm.SHORT_RUN
        ? List.of("-XX:+UseParallelGC", "-XX:TieredStopAtLevel=1")
        : List.of("-XX:+UseParallelGC");
  }

  Map<String, String> settings() throws IOException {
    Properties all = new Properties();
    for (String file : files) {
      try (Reader in =
          Files.newBufferedReader(Checkout.HDFS_SETTINGS.resolve(file + ".properties"))) {
        all.load(in);
      }
    }
    return new TreeMap<>(Maps.fromProperties(all));
  }
}
