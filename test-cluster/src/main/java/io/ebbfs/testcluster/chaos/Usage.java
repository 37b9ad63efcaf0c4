package io.ebbfs.testcluster.chaos;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableTable;
import com.google.common.collect.Streams;
import io.ebbfs.common.text.Units;
import io.ebbfs.testcluster.bench.Commands;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What each daemon holds at one moment, after a full collection. */
record Usage(ImmutableTable<String, Usage.Resource, Long> held) {
  /**
   * With how far it may end above where it began: pools of threads and buffers fill up with use.
   */
  enum Resource {
    THREADS("ebb_jvm_threads", 25),
    DESCRIPTORS("ebb_process_open_files", 40),
    HEAP("ebb_jvm_heap_used_bytes", 16 << 20),
    DIRECT_MEMORY("ebb_jvm_direct_used_bytes", 32 << 20),
    DISK("", 32 << 20);

    private final String metric;
    private final long slack;

    Resource(String metric, long slack) {
      this.metric = metric;
      this.slack = slack;
    }

    String format(long amount) {
      return this == THREADS || this == DESCRIPTORS ? Long.toString(amount) : Units.size(amount);
    }
  }

  static Usage of(List<Member> members, Pages pages) throws IOException, InterruptedException {
    ImmutableTable.Builder<String, Resource, Long> held = ImmutableTable.builder();
    for (Member member : members) {
      Commands.jcmd(member.handle(), "GC.run");
      Map<String, Double> metrics = pages.metrics(member);
      for (Resource resource : Resource.values()) {
        held.put(
            member.name,
            resource,
            resource == Resource.DISK
                ? bytesUnder(member.disk)
                : requireNonNull(metrics.get(resource.metric)).longValue());
      }
    }
    return new Usage(held.buildOrThrow());
  }

  private static long bytesUnder(Path dir) {
    return Streams.stream(com.google.common.io.Files.fileTraverser().breadthFirst(dir.toFile()))
        .filter(File::isFile)
        .mapToLong(File::length)
        .sum();
  }

  List<String> growthOver(Usage start) {
    List<String> grown = new ArrayList<>();
    for (String member : held.rowKeySet()) {
      for (Resource resource : Resource.values()) {
        if (amount(member, resource) > start.amount(member, resource) + resource.slack) {
          grown.add(member + " " + change(start, member, resource));
        }
      }
    }
    return grown;
  }

  /** A line for each daemon. */
  List<String> describeSince(Usage start) {
    return held.rowKeySet().stream()
        .map(
            member ->
                member
                    + ": "
                    + Stream.of(Resource.values())
                        .map(resource -> change(start, member, resource))
                        .collect(joining(", ")))
        .toList();
  }

  private String change(Usage start, String member, Resource resource) {
    return "%s %s to %s"
        .formatted(
            Ascii.toLowerCase(resource.name()).replace('_', ' '),
            resource.format(start.amount(member, resource)),
            resource.format(amount(member, resource)));
  }

  private long amount(String member, Resource resource) {
    return requireNonNull(held.get(member, resource));
  }
}
