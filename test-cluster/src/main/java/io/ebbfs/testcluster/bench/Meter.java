package io.ebbfs.testcluster.bench;

import io.ebbfs.testcluster.bench.report.Usage;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Measures what a phase costs, in the same way for every side. */
final class Meter {
  interface Phase {
    void run() throws IOException, InterruptedException;
  }

  /** The JVMs that do the work, by name. A phase may add to them, but must not end any. */
  interface Workers {
    Map<String, ProcessHandle> now() throws IOException;
  }

  private record Reading(Map<String, Double> cpu, double busy, long syncs, long written) {}

  private final Workers workers;
  private final @Nullable Profiler profiler;

  /** With a {@code profiler}, each phase leaves a directory of recordings. */
  Meter(Workers workers, @Nullable Profiler profiler) {
    this.workers = workers;
    this.profiler = profiler;
  }

  Usage measure(String name, Phase phase) throws IOException, InterruptedException {
    if (profiler == null) {
      return measure(phase);
    }
    Map<String, ProcessHandle> recorded = workers.now();
    for (ProcessHandle jvm : recorded.values()) {
      profiler.start(jvm);
    }
    Usage usage = measure(phase);
    for (Map.Entry<String, ProcessHandle> jvm : recorded.entrySet()) {
      profiler.in(name).stop(jvm.getValue(), jvm.getKey());
    }
    return usage;
  }

  private Usage measure(Phase phase) throws IOException, InterruptedException {
    // What earlier work left in memory must not be written out in this phase's time.
    Commands.sync();
    Reading before = read();
    long began = System.nanoTime();
    phase.run();
    double seconds = secondsSince(began);
    Reading after = read();

    Map<String, Double> cpu = new LinkedHashMap<>();
    after.cpu().forEach((name, used) -> cpu.put(name, used - before.cpu().getOrDefault(name, 0.0)));
    double counted = cpu.values().stream().mapToDouble(each -> each).sum();
    return new Usage(
        seconds,
        cpu,
        Math.max(0, after.busy() - before.busy() - counted),
        after.syncs() - before.syncs(),
        after.written() - before.written());
  }

  private Reading read() throws IOException {
    Map<String, Double> cpu = new LinkedHashMap<>();
    for (Map.Entry<String, ProcessHandle> jvm : workers.now().entrySet()) {
      cpu.put(
          jvm.getKey(),
          jvm.getValue()
                  .info()
                  .totalCpuDuration()
                  .orElseThrow(() -> new IOException(jvm.getKey() + " has exited."))
                  .toMillis()
              / 1e3);
    }
    cpu.put("commands", Kernel.endedCommandsSeconds());
    return new Reading(cpu, Kernel.busySeconds(), Kernel.diskFlushes(), Kernel.diskBytesWritten());
  }

  static double secondsSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e9;
  }
}
